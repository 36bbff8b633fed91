// Which matrices of the batch each GPU team takes. In SOA each entry is a stream of memory, and a
// team takes a short piece of every stream; where those pieces lie decides how fast they move.
#pragma once

#include <bit>
#include <cstdint>

#include "backend/teams.hpp"
#include "cholesky/problem.hpp"
#include "core/arrays.hpp"

namespace karyon::detail::cholesky_kernels {

/// The neighbouring matrices that one team works on.
struct Tile {
  Index first;
  int count;
};

class Tiling {
 public:
  /// Teams that move along all streams in step reach memory at multiples of the stride, and some
  /// strides, such as 5 x 2^k, then slow it by a fifth. So `spread` teams work at several fronts,
  /// far apart. Long tiles have no need of that.
  enum class Order { in_turn, spread };

  template <class T>
  Tiling(const Problem<T>& problem, int tile_size, Order order)
      : batch_(problem.batch()), size_(tile_size) {
    if (!interleaved(problem.a) || (problem.gives_matrices() && !interleaved(problem.result)))
      return;
    const Strided<const T, 3> view = problem.gives_matrices()
                                         ? read_only(problem.result)
                                         : static_cast<Strided<const T, 3>>(problem.a);
    const auto start = reinterpret_cast<std::uintptr_t>(view.data);
    lead_ = static_cast<int>(start % aligned_bytes / sizeof(T)) % size_;
    const bool teams_share_sectors =
        (view.stride[1] | view.stride[2]) * sizeof(T) % sector_bytes != 0;
    if (order == Order::in_turn || teams_share_sectors) return;
    run_bits_ = static_cast<int>(std::bit_width(run_bytes / (size_ * sizeof(T)) / 2));
    const auto most = static_cast<int>(teams() >> run_bits_) / fronts;
    // An even number would keep the stride's low zeros in the distance between fronts.
    if (most > 0) runs_per_front_ = (most - 1) | 1;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int tile_size() const { return size_; }
  [[nodiscard]] Index teams() const { return ceil_div(batch_ + lead_, size_); }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Tile tile(int team) const {
    const unsigned run = team >> run_bits_;
    const unsigned place =
        run < fronts * runs_per_front_ ? run % fronts * runs_per_front_ + run / fronts : run;
    const unsigned number = team + ((place - run) << run_bits_);
    const int missing = number == 0 ? lead_ : 0;
    const Index first = Index{number} * size_ + (missing - lead_);
    return {first, static_cast<int>(smaller<Index>(batch_ - first, size_ - missing))};
  }

 private:
  /// Memory is written fastest in pieces that start on a multiple of this, and a View seldom does.
  static constexpr unsigned aligned_bytes = 256;
  /// Fewer leave part of the slowdown, and more cost a little at every stride.
  static constexpr int fronts = 11;
  /// Teams that share lines of memory stay together, in a run of up to this much of each stream.
  static constexpr unsigned run_bytes = 512;

  Index batch_;
  int size_;
  int lead_ = 0;  ///< the first tile is short by this many, which aligns the others
  int run_bits_ = 0;
  unsigned runs_per_front_ = 0;  ///< those left over follow in turn
};

}  // namespace karyon::detail::cholesky_kernels
