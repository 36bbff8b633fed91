// The loops of fill_with, which are compiled in the user's file around the user's function.
#pragma once

#include <karyon/detail/arguments.hpp>
#include <karyon/detail/light_weight.hpp>
#include <karyon/histogram/detail/adders.hpp>

#include <algorithm>

namespace karyon::detail {

template <int Rank, class Space, class Function>
struct CountInLoop {
  static constexpr auto type = HistogramType::plain;
  static constexpr int team_size = 256;
  /// So many indices on each thread, and as many further samples, cannot overflow a counter.
  static constexpr int thread_samples = (1 << 23) - 1;

  using Policy = Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<team_size>, LightWeight>;

  Grid grid;
  Totals totals;
  Index count;
  Function function;

  KOKKOS_FUNCTION void operator()(const typename Policy::member_type& team) const {
    auto* const counters =
        known_as_scratch<std::uint32_t>(team.team_shmem().get_shmem_aligned(0, sizeof(Cell)));
    const int rank = team.team_rank();
    for (Cell cell = rank; cell < totals.kept; cell += team_size) counters[cell] = 0;
    team.team_barrier();

    using Adder = DeviceAdder<type, Rank>;
    SampleSink<type, Rank> sink{grid, totals, false, thread_samples, true, counters, {}};
    const Index step = Index{team.league_size()} * team_size;
    Index i = Index{team.league_rank()} * team_size + rank;
    KARYON_NO_UNROLL
    for (; i + 3 * step < count; i += 4 * step) {
      const Adder adders[4] = {{sink}, {sink}, {sink}, {sink}};
      KARYON_UNROLL_WHOLE
      for (int k = 0; k < 4; ++k) function(i + k * step, adders[k]);
      KARYON_UNROLL_WHOLE
      for (const Adder& adder : adders) adder.finish();
    }
    KARYON_NO_UNROLL
    for (; i < count; i += step) {
      const Adder adder(sink);
      function(i, adder);
      adder.finish();
    }
    team.team_barrier();

    for (Cell cell = rank; cell < totals.kept; cell += team_size) {
      if (counters[cell] != 0) add_to<true>(totals.shown<std::uint64_t>(0, cell), counters[cell]);
    }
  }

  /// Returns whether the counters fit in scratch.
  [[nodiscard]] bool launch(const Space& exec) const {
    const std::size_t bytes = (std::size_t{totals.kept} + 4) * sizeof(Cell);
    static const std::size_t most_bytes = Policy::scratch_size_max(0);
    if (bytes > most_bytes) return false;
    // A team must repay the merging of its counters.
    const Index repaid = count / std::max<Index>(totals.kept, 4 * team_size);
    const Index fewest = count / team_size / thread_samples + 1;
    const auto teams =
        static_cast<int>(std::max(std::min<Index>(repaid, exec.concurrency() / team_size), fewest));
    Kokkos::parallel_for("karyon::histogram::count_in_loop",
                         Policy(exec, teams, team_size).set_scratch_size(0, Kokkos::PerTeam(bytes)),
                         *this);
    return true;
  }
};

template <HistogramType Type, int Rank, class Function>
struct FillSlots {
  Grid grid;
  Totals totals;
  bool exact;
  SampleSlots slots;
  Function function;

  KOKKOS_FUNCTION void operator()(Index i) const {
    SampleSink<Type, Rank> sink{grid, totals, exact, slots.slots, false, nullptr, slots};
    sink.slots.cells += i;
    if constexpr (Type != HistogramType::plain) sink.slots.weights += i;
    if constexpr (Type == HistogramType::profile) sink.slots.values += i;
    const DeviceAdder<Type, Rank> adder(sink);
    function(slots.first + i, adder);
    adder.finish();
    for (int slot = 0; slot < sink.room; ++slot) {
      const Index place = slot * slots.count;
      sink.slots.cells[place] = no_cell;
      if constexpr (Type != HistogramType::plain) sink.slots.weights[place] = 0;
      if constexpr (Type == HistogramType::profile) sink.slots.values[place] = 0;
    }
  }
};

template <HistogramType Type, int Rank, class Space, class Function>
void loop_on_device(const Space& exec, const HistogramSteps& steps, Index count,
                    LoopOptions options, const Function& function) {
  const Grid grid = steps.grid("fill_with");
  const Totals totals = steps.totals();
  if constexpr (Type == HistogramType::plain) {
    if (CountInLoop<Rank, Space, Function>{grid, totals, count, function}.launch(exec)) return;
  }
  steps.fill_from_slots(executor(exec), count, options, [&](const SampleSlots& slots) {
    Kokkos::parallel_for(
        "karyon::histogram::fill_slots",
        Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>, LightWeight>(exec, 0, slots.count),
        FillSlots<Type, Rank, Function>{grid, totals, steps.is_exact(), slots, function});
  });
}

template <HistogramType Type, int Rank, class Function>
void loop_on_host(Executor exec, const HistogramSteps& steps, Index count,
                  const Function& function) {
  const Grid grid = steps.grid("fill_with");
  steps.fill_from_buffers(exec, count, [&](Index begin, Index end, LoopBuffer& buffer) {
    const HostAdder<Type, Rank> adder(grid, buffer);
    for (Index i = begin; i < end; ++i) function(i, adder);
    adder.flush();
  });
}

}  // namespace karyon::detail
