// The GPU kernels of a blind rotation. A team takes one accumulator through all steps.
#pragma once

#include "polynomial/device/rotation_steps.hpp"
#include "polynomial/multiplication.hpp"
#include "polynomial/roots.hpp"

namespace karyon::detail::polynomial_kernels {

template <class Word, int LogSize>
struct PrepareKey {
  using Fft = ScrambledFft<LogSize>;
  using Point = ComplexPoint<double>;
  static constexpr int team_size = larger(Fft::threads, 64);
  static constexpr int groups = team_size / Fft::threads;

  Rotation rotation;
  const Point* roots;
  Strided<const Word, 4> key;
  Point* prepared;
  Index spectra;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Fft fft(team, roots, team_scratch<double>(team));
    const Index spectrum = Index{team.league_rank()} * groups + fft.group();
    const typename RotationWords<Word>::KeyLimb limb(rotation, key, smaller(spectrum, spectra - 1));
    const auto word = [&](int k) {
      return limb.coefficients[(fft.rank() + k * Fft::threads) * key.stride[3]];
    };
    Point x[radix];
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) x[k] = limb({word(k), word(k + radix)});
    fft.forward(x);
    if (spectrum >= spectra) return;
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k)
      prepared[(spectrum << LogSize) + fft.rank() + k * Fft::threads] = x[k];
  }
};

template <class Word, class Steps>
struct RotateInTeams {
  RotationJob<Word> job;
  Strided<const int, 2> exponents;
  Strided<Word, 3> accumulators;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Steps steps(team, job);
    for (Index item = team.league_rank(); item < accumulators.extent[0];
         item += team.league_size()) {
      for_each_word(team, item, [&](int k, Word& word) { steps.accumulator[k] = word; });
      const int* next = &exponents(item, 0);
      int exponent = *next;
      plain_barrier(team);
      for (int step = 0; step < job.rotation.steps; ++step) {
        if (step + 1 < job.rotation.steps) {
          next += exponents.stride[1];
          ask_for_key(team, step + 1);
        }
        const int next_exponent = read_constant(next);
        steps.take_step(team, job.rotation, step, exponent);
        exponent = next_exponent;
      }
      for_each_word(team, item, [&](int k, Word& word) { word = steps.accumulator[k]; });
    }
  }

 private:
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_word(const Team& team, Index item,
                                                 const Visit& visit) const {
    for (int k = team.team_rank(); k < job.rotation.parts * Steps::length; k += job.shape.size)
      visit(k, accumulators(item, k / Steps::length, k % Steps::length));
  }

  /// The teams keep roughly in step, so each warp asks for its share of the spectra.
  KOKKOS_FORCEINLINE_FUNCTION void ask_for_key(const Team& team, int step) const {
    constexpr int size = Steps::length / 2;
    const int spectra = job.rotation.spectra_per_step();
    const int warps = job.shape.size / 32;
    KARYON_NO_UNROLL
    for (int k = team.league_rank() * warps + team.team_rank() / 32; k < spectra;
         k += team.league_size() * warps) {
      prefetch_by_warp(team.team_rank() % 32, job.key + (Index{step} * spectra + k) * size, size);
    }
  }
};

template <class Word>
class RotatorByTeams final : public Rotator<Word> {
  template <class Function>
  static void with_size(const Rotation& rotation, const Function& function) {
    with_constant<min_rotation_log_length - 1, max_rotation_log_length - 1>(rotation.log_length - 1,
                                                                            function);
  }

  /// A group of the shortest polynomials is half a warp, and one of the longest is all of a team.
  template <int LogSize, class Function>
  static void with_steps(const RotationTeam& team, const Function& function) {
    constexpr bool is_shortest = LogSize + 1 == min_rotation_log_length;
    constexpr bool is_longest = LogSize + 1 == max_rotation_log_length;
    if constexpr (LogSize + 1 <= max_log_length_in_scratch) {
      if (team.groups > 1 && team.accumulator_in_scratch)
        return function(std::type_identity<SeveralGroups<Word, LogSize, true>>());
    }
    if constexpr (!is_shortest && !is_longest) {
      if (team.groups > 1)
        return function(std::type_identity<SeveralGroups<Word, LogSize, false>>());
      if (team.held_rows == max_held_rows)
        return function(std::type_identity<OneGroup<Word, LogSize, max_held_rows>>());
    }
    if constexpr (!is_shortest)
      function(std::type_identity<OneGroup<Word, LogSize, min_rotation_parts>>());
  }

  [[nodiscard]] Index workspace_bytes(Executor exec, const Rotation& rotation) const override {
    return rotation_workspace_bytes(rotation, sizeof(Word), device_limits(exec));
  }

  void prepare(const RotationCall& call, Strided<const Word, 4> key) const override {
    const RotationSetup& setup = call.setup;
    const Rotation& rotation = setup.rotation;
    fill_scrambled_roots(call.exec, fill_label, rotation.log_length - 1,
                         setup.roots.in(call.memory));
    with_size(rotation, [&](auto log_size) {
      using Functor = PrepareKey<Word, log_size>;
      const Index spectra = Index{rotation.steps} * rotation.spectra_per_step();
      for_each_team<Functor::team_size, 512 / Functor::team_size>(
          call.exec, "karyon::polynomial::prepare_key",
          {ceil_div(spectra, Functor::groups), Functor::team_size,
           sizeof(double) * scrambled_cells(log_size, Functor::team_size)},
          Functor{rotation, setup.roots.in(call.memory), key, setup.key.in(call.memory), spectra});
    });
  }

  void rotate(const RotationCall& call, Strided<const int, 2> exponents,
              Strided<Word, 3> accumulators) const override {
    const RotationSetup& setup = call.setup;
    const Index batch = accumulators.extent[0];
    const RotationTeam team =
        choose_rotation_team(setup.rotation, sizeof(Word), batch, device_limits(call.exec));
    Index teams = smaller<Index>(batch, team.resident);
    if (team.workspace_bytes > 0)
      teams = smaller(teams, setup.workspace.count / team.workspace_bytes);
    const RotationJob<Word> job{setup.rotation, team, setup.roots.in(call.memory),
                                setup.key.in(call.memory), setup.workspace.in(call.memory)};
    with_size(setup.rotation, [&](auto log_size) {
      with_steps<log_size>(team, [&]<class Steps>(std::type_identity<Steps>) {
        for_each_team<Steps::resident_threads, 1>(
            call.exec, Steps::label,
            {teams, team.size, static_cast<std::size_t>(team.scratch_bytes)},
            RotateInTeams<Word, Steps>{job, exponents, accumulators});
      });
    });
  }
};

template <class Word>
const Rotator<Word>& rotator_by_teams() {
  return instance_of<RotatorByTeams<Word>>();
}

}  // namespace karyon::detail::polynomial_kernels
