// A team's matrices in scratch. A thread works on entries that lie far from those of its
// neighbours, so a team moves the matrices through scratch, in the order of memory.
#pragma once

#include <cstdint>

#include "backend/teams.hpp"
#include "cholesky/device/tiling.hpp"

namespace karyon::detail::cholesky_kernels {

/// A tile, and the scratch for its images.
template <class T>
struct StagedTile : Tile {
  T* images;
};

/// Whether the View starts on a sector, and its axes other than `fastest` step by whole sectors.
template <class T>
bool on_sectors(const Strided<T, 3>& view, int fastest) {
  std::uintptr_t bits = reinterpret_cast<std::uintptr_t>(view.data);
  for (int axis = 0; axis < 3; ++axis) bits |= axis == fastest ? 0 : view.stride[axis] * sizeof(T);
  return view.stride[fastest] == 1 && bits % sector_bytes == 0;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION MatrixAt<T> matrix_anew(const Strided<T, 3>& view, Index m) {
  return matrix_at(view, m);
}

/// In a loop over packed matrices, the offsets of all entries would otherwise stay in registers.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION MatrixAt<T> matrix_anew(const Matrices<T>& view, Index m) {
  MatrixAt<T> matrix = matrix_at(view, m);
  matrix.row_stride = recomputed(matrix.row_stride);
  matrix.triangle_stride = recomputed(matrix.triangle_stride);
  return matrix;
}

/// An image holds a matrix as its View does: in lines, which are rows or columns, or all of a
/// packed one. The result replaces the input.
template <class T>
class Staging {
 public:
  static constexpr int packet_size = Packet<T>::count;

  /// Images are padded against bank conflicts, but only where that splits no packet. Ragged
  /// matrices have none, since those would move the entries that are not theirs.
  Staging(const Problem<T>& problem, bool stage_input, bool stage_result)
      : input_(stage_input && !problem.ragged() ? Route::by_lines : Route::direct),
        result_(!stage_result || problem.ragged() ? Route::direct
                : interleaved(problem.result)     ? Route::by_streams
                                                  : Route::by_lines),
        entries_(problem.a.entries()),
        n_(problem.a.packed ? entries_ : problem.order()),
        line_pad_(n_ * sizeof(T) % 128 == 0 && !problem.a.packed ? 4 : 0),
        image_pad_(image_pad(entries_ + n_ * line_pad_, result_ == Route::by_streams)),
        image_size_(entries_ + n_ * line_pad_ + image_pad_),
        by_order_(n_),
        by_entries_(entries_) {}

  [[nodiscard]] std::size_t bytes_per_matrix() const {
    return input_ == Route::direct && result_ == Route::direct ? 0 : image_size_ * sizeof(T);
  }

  /// Makes the lower triangles ready to be read. The whole team calls it. Small images are better
  /// `Cached`, because their padding breaks the copy into requests shorter than a cache line.
  template <bool Cached, class View>
  KOKKOS_FORCEINLINE_FUNCTION void fetch(const Team& team, const View& a,
                                         const StagedTile<T>& tile) const {
    if (input_ == Route::direct) return;
    for_each_piece(team, a, tile,
                   [](auto* image, const auto* memory) { copy_to_scratch<Cached>(image, memory); });
    await_scratch_copies(team);
  }

  /// Calls `use` with matrix m of the tile: where it is to be read, or where its result is to go.
  template <class View, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void with_input(const View& a, const StagedTile<T>& tile, int m,
                                              const Use& use) const {
    if (input_ != Route::direct) return use(image(a, tile, m));
    use(matrix_anew(a, tile.first + m));
  }
  template <class View, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void with_result(const View& view, const StagedTile<T>& tile, int m,
                                               const Use& use) const {
    if (result_ != Route::direct) return use(image(view, tile, m));
    use(matrix_anew(view, tile.first + m));
  }

  /// Completes the writing of the results. The whole team calls it.
  template <class View>
  KOKKOS_FORCEINLINE_FUNCTION void deliver(const Team& team, const View& view,
                                           const StagedTile<T>& tile) const {
    if (result_ == Route::direct) return;
    team.team_barrier();
    if (result_ == Route::by_streams) return deliver_streams(team, view, tile);
    for_each_piece(team, view, tile, [](const auto* image, auto* memory) { *memory = *image; });
  }

 private:
  template <class View>
  using EntryOf = std::remove_pointer_t<decltype(View::data)>;

  enum class Route { direct, by_lines, by_streams };

  /// Makes the size odd: in packets, or in entries where those move one by one.
  static int image_pad(int size, bool streams) {
    const int unit = streams ? 1 : packet_size;
    return size % (2 * unit) == 0 ? unit : 0;
  }

  template <class View>
  KOKKOS_FORCEINLINE_FUNCTION static bool by_rows(const View& view) {
    return is_packed(view) || view.stride[2] <= view.stride[1];
  }

  template <class View>
  KOKKOS_FORCEINLINE_FUNCTION MatrixAt<EntryOf<View>, int> image(const View& view,
                                                                 const StagedTile<T>& tile,
                                                                 int m) const {
    const int line = is_packed(view) ? 0 : n_ + line_pad_;
    return {tile.images + m * image_size_, by_rows(view) ? line : 1, by_rows(view) ? 1 : line,
            is_packed(view) ? 1 : 0};
  }

  /// Calls `move(image, memory)` for this thread's pieces of the tile: packets where the tile is
  /// one aligned run of memory, and else entries.
  template <class View, class Move>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_piece(const Team& team, const View& view,
                                                  const StagedTile<T>& tile,
                                                  const Move& move) const {
    using Entry = EntryOf<View>;
    const Index line_stride = view.stride[by_rows(view) ? 1 : 2];
    const Index entry_stride = view.stride[by_rows(view) ? 2 : 1];
    const int entries = tile.count * entries_;
    const int threads = team.team_size();
    Entry* const start = view.data + tile.first * view.stride[0];
    const auto image_of = [&](int entry) {
      return tile.images + (entry + by_order_.quotient(entry) * line_pad_ +
                            by_entries_.quotient(entry) * image_pad_);
    };

    const bool one_run =
        entry_stride == 1 && (is_packed(view) || line_stride == n_) && view.stride[0] == entries_;
    if (one_run && entries % packet_size == 0 &&
        reinterpret_cast<std::uintptr_t>(start) % packet_bytes == 0) {
      using Piece = std::conditional_t<std::is_const_v<Entry>, const Packet<T>, Packet<T>>;
      for_each_step(team.team_rank() * packet_size, entries, threads * packet_size, [&](int entry) {
        move(reinterpret_cast<Packet<T>*>(image_of(entry)),
             reinterpret_cast<Piece*>(start + entry));
      });
      return;
    }
    for_each_step(team.team_rank(), entries, threads, [&](int entry) {
      const int matrix = by_entries_.quotient(entry);
      const int line = by_order_.quotient(entry);
      move(image_of(entry), start + matrix * view.stride[0] + (line - matrix * n_) * line_stride +
                                (entry - line * n_) * entry_stride);
    });
  }

  /// In SOA each entry is a stream. Where those start within a sector, every warp would write two
  /// sectors in part; here only the ends of the tile do.
  template <class View>
  KOKKOS_FORCEINLINE_FUNCTION void deliver_streams(const Team& team, const View& view,
                                                   const StagedTile<T>& tile) const {
    const MatrixAt<T, int> first = image(view, tile, 0);
    // A packed matrix is one line.
    const MatrixAt<T, int> images{first.data, first.row_stride, first.column_stride};
    const MatrixAt<T> streams = matrix_at(static_cast<const Strided<T, 3>&>(view), tile.first);
    const int threads = team.team_size();
    KARYON_NO_UNROLL
    for (int entry = 0; entry < entries_; ++entry) {
      const int i = by_order_.quotient(entry);
      T* const stream = &streams(i, entry - i * n_);
      const T* const first_image = &images(i, entry - i * n_);
      const auto lead =
          static_cast<int>(reinterpret_cast<std::uintptr_t>(stream) % sector_bytes / sizeof(T));
      KARYON_NO_UNROLL
      for (int m = team.team_rank() - lead; m < tile.count; m += threads) {
        if (m >= 0) stream[m] = first_image[m * image_size_];
      }
    }
  }

  /// A loop unrolled by hand, because the compiler would first divide to count its turns.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_step(int first, int end, int step,
                                                        const Body& body) {
    constexpr int unrolled = 4;
    KARYON_NO_UNROLL
    for (; first + (unrolled - 1) * step < end; first += unrolled * step) {
      KARYON_UNROLL
      for (int turn = 0; turn < unrolled; ++turn) body(first + turn * step);
    }
    KARYON_NO_UNROLL
    for (; first < end; first += step) body(first);
  }

  Route input_;
  Route result_;
  int entries_;
  int n_;  ///< the length of a line
  int line_pad_;
  int image_pad_;
  int image_size_;
  SmallDivisor by_order_;
  SmallDivisor by_entries_;
};

}  // namespace karyon::detail::cholesky_kernels
