// A GPU team's steps of a blind rotation. A group of N / 16 threads takes each transform.
#pragma once

#include "math/device/scrambled_fft.hpp"
#include "polynomial/rotation_dispatch.hpp"

namespace karyon::detail::polynomial_kernels {

/// What all teams of a launch are given.
template <class Word>
struct RotationJob {
  Rotation rotation;
  RotationTeam shape;
  const ComplexPoint<double>* roots;
  const ComplexPoint<double>* key;
  std::byte* workspace;
  Word digit_offset = RotationWords<Word>::digit_offset(rotation);
  Divisor pieces{rotation.pieces.count};
  Divisor levels{rotation.levels};
  Divisor parts{rotation.parts};
};

/// One thread's part in the steps. Each array lies in scratch as far as it fits.
template <class Word, int LogSize>
class RotationThread {
 public:
  using Fft = ScrambledFft<LogSize>;
  using Point = ComplexPoint<double>;
  using Group = Point[radix];
  static constexpr int length = 2 << LogSize;

  KOKKOS_FORCEINLINE_FUNCTION RotationThread(const Team& team, const RotationJob<Word>& job,
                                             bool accumulator_in_scratch)
      : fft(team, job.roots, team_scratch<double>(team)), job_(job) {
    void* near = team_scratch<double>(team) + scrambled_cells(LogSize, job.shape.size);
    void* far = job.workspace + team.league_rank() * job.shape.workspace_bytes;
    accumulator = static_cast<Word*>(accumulator_in_scratch ? near : far);
    void* const rest = accumulator + job.rotation.parts * length;
    near_rows_ = static_cast<Point*>(accumulator_in_scratch ? rest : near) + fft.rank();
    far_rows_ = static_cast<Point*>(accumulator_in_scratch ? far : rest) + fft.rank();
  }

  /// The spectrum of one row of the digits of (X^exponent - 1) acc.
  KOKKOS_FORCEINLINE_FUNCTION void transform_row(int row, int exponent, Group& x) const {
    const int piece = job_.pieces.pop_digit(row);
    const int level = job_.levels.pop_digit(row);
    const Word* const words = accumulator + row * length;
    const auto difference = [&](int k) -> Word {
      const int place = fft.rank() + k * Fft::threads;
      const unsigned from = place - static_cast<unsigned>(exponent);
      const Word turned = words[from % length];
      return ((from & length) == 0 ? turned : 0 - turned) - words[place] + job_.digit_offset;
    };
    const typename RotationWords<Word>::Digits digits(job_.rotation, level, piece);
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) x[k] = digits({difference(k), difference(k + radix)});
    fft.forward(x);
  }

  KOKKOS_FORCEINLINE_FUNCTION void keep(int row, const Group& x) const {
    Point* const points = kept(row);
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) points[k * Fft::threads] = x[k];
  }

  KOKKOS_FORCEINLINE_FUNCTION void recall(int row, Group& x) const {
    const Point* const points = kept(row);
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) x[k] = points[k * Fft::threads];
  }

  /// Those of an output's first row. The other rows follow.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const Point* entries(int step, int output) const {
    const Index outputs = Index{step} * job_.rotation.outputs() + output;
    return job_.key + (outputs * job_.rotation.rows() << LogSize) + fft.rank();
  }

  KOKKOS_FORCEINLINE_FUNCTION static void load_key(const Point* entries, int row, Group& x) {
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k)
      x[k] = read_constant(entries + (row << LogSize) + k * Fft::threads);
  }

  /// The first product starts the sums.
  KOKKOS_FORCEINLINE_FUNCTION static void add_product(bool is_first, const Group& a, const Group& b,
                                                      Group& sums) {
    using Ring = ComplexRing<double>;
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k)
      sums[k] = is_first ? Ring::multiply(a[k], b[k]) : Ring::multiply_add(sums[k], a[k], b[k]);
  }

  /// From an output's points, after its inverse transform.
  KOKKOS_FORCEINLINE_FUNCTION void accumulate(int output, Group& y) const {
    Word* const words = accumulator + job_.parts.pop_digit(output) * length + fft.rank();
    RotationWords<Word>::add_products(job_.rotation, output, y,
                                      [&](int k, Word term) { words[k * Fft::threads] += term; });
  }

  Fft fft;
  Word* accumulator;

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Point* kept(int row) const {
    const RotationTeam& shape = job_.shape;
    return row < shape.first_far_row ? near_rows_ + ((row - shape.held_rows) << LogSize)
                                     : far_rows_ + ((row - shape.first_far_row) << LogSize);
  }

  const RotationJob<Word>& job_;
  Point* near_rows_;
  Point* far_rows_;
};

/// A team of one group, which holds the spectra of its first rows in registers.
template <class Word, int LogSize, int HeldRows>
class OneGroup : public RotationThread<Word, LogSize> {
  using Thread = RotationThread<Word, LogSize>;
  using typename Thread::Group;

 public:
  static constexpr const char* label = "karyon::polynomial::rotate_by_one_group";
  static constexpr int resident_threads = rotation_threads(LogSize + 1, HeldRows);

  KOKKOS_FORCEINLINE_FUNCTION OneGroup(const Team& team, const RotationJob<Word>& job)
      : Thread(team, job, LogSize + 1 <= max_log_length_in_scratch) {}

  KOKKOS_FORCEINLINE_FUNCTION void take_step(const Team& team, const Rotation& rotation, int step,
                                             int exponent) const {
    const int rows = rotation.rows();
    const int outputs = rotation.outputs();
    const auto exists = [&](int row) { return row < min_rotation_parts || row < rows; };
    Group held[HeldRows];
    KARYON_NO_UNROLL
    for (int row = HeldRows; row < rows; ++row) {
      Group x;
      this->transform_row(row, exponent, x);
      this->keep(row, x);
    }
    KARYON_UNROLL
    for (int row = 0; row < HeldRows; ++row) {
      if (exists(row)) this->transform_row(row, exponent, held[row]);
    }
    plain_barrier(team);
    KARYON_NO_UNROLL
    for (int output = 0; output < outputs; ++output) {
      const auto* const entries = this->entries(step, output);
      Group y = {};
      KARYON_UNROLL
      for (int row = 0; row < HeldRows; ++row) {
        if (!exists(row)) continue;
        Group factors;
        Thread::load_key(entries, row, factors);
        Thread::add_product(row == 0, held[row], factors, y);
      }
      KARYON_NO_UNROLL
      for (int row = HeldRows; row < rows; ++row) {
        Group factors;
        Group x;
        Thread::load_key(entries, row, factors);
        this->recall(row, x);
        Thread::add_product(false, x, factors, y);
      }
      this->fft.inverse(y);
      this->accumulate(output, y);
    }
    plain_barrier(team);
  }
};

/// Groups that share out the rows, and then the outputs. All spectra pass through memory, so the
/// registers hold the next entries of the key instead. A group that has no task left still goes
/// through the barriers.
template <class Word, int LogSize, bool InScratch>
class SeveralGroups : public RotationThread<Word, LogSize> {
  using Thread = RotationThread<Word, LogSize>;
  using typename Thread::Group;
  using typename Thread::Point;
  static constexpr int early_rows = min_rotation_parts;

 public:
  static constexpr const char* label = "karyon::polynomial::rotate_by_groups";
  static constexpr int resident_threads = rotation_threads(LogSize + 1, 0);

  KOKKOS_FORCEINLINE_FUNCTION SeveralGroups(const Team& team, const RotationJob<Word>& job)
      : Thread(team, job, InScratch), groups_(job.shape.groups) {
    const Point* const entries =
        this->entries(0, smaller(this->fft.group(), job.rotation.outputs() - 1));
    KARYON_UNROLL
    for (int row = 0; row < early_rows; ++row) Thread::load_key(entries, row, early_[row]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void take_step(const Team& team, const Rotation& rotation, int step,
                                             int exponent) {
    const int rows = rotation.rows();
    const int outputs = rotation.outputs();
    const int busy_groups = smaller(groups_, outputs);
    const int group = this->fft.group();
    KARYON_NO_UNROLL
    for (int row = group; row - group < rows; row += groups_) {
      Group x;
      this->transform_row(smaller(row, rows - 1), exponent, x);
      if (row < rows) this->keep(row, x);
    }
    plain_barrier(team);
    KARYON_NO_UNROLL
    for (int output = group; output - group < outputs; output += groups_) {
      const bool has_task = output < outputs;
      Group y = {};
      if (has_task) {
        const bool is_last = output + groups_ >= outputs;
        const int next_step = !is_last ? step : step + 1 < rotation.steps ? step + 1 : 0;
        sum_rows(rows, this->entries(step, output),
                 this->entries(next_step, is_last ? group : output + groups_), y);
      }
      this->fft.inverse(y);
      // The groups that have limbs of one part take turns.
      KARYON_NO_UNROLL
      for (int first = 0; first < busy_groups; first += rotation.parts) {
        if (has_task && group >= first && group < first + rotation.parts)
          this->accumulate(output, y);
        plain_barrier(team);
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void sum_rows(int rows, const Point* entries,
                                            const Point* next_entries, Group& sums) {
    KARYON_NO_UNROLL
    for (int first = 0; first < rows; first += early_rows) {
      KARYON_UNROLL
      for (int i = 0; i < early_rows; ++i) {
        if (first + i == rows) break;
        Group x;
        this->recall(first + i, x);
        Thread::add_product(false, x, early_[i], sums);
        const int later = first + i + early_rows;
        Thread::load_key(later < rows ? entries : next_entries, later < rows ? later : i,
                         early_[i]);
      }
    }
  }

  int groups_;
  Group early_[early_rows];
};

}  // namespace karyon::detail::polynomial_kernels
