// Between the workspace of the blocked method, and batches that tiles cannot read well where they
// lie.
#include "cholesky/device/tile_steps.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

/// A thread takes several entries. In SOA those are a piece of a row, and its neighbours take the
/// same piece of the next matrices. Otherwise they are a piece of a column, beside those of its
/// neighbours.
template <class Entry, bool Interleaved>
struct CopyPieces {
  using T = std::remove_const_t<Entry>;
  using Piece = Packet<T, copied_piece>;

  Round<T> round;
  Part part;
  Matrices<Entry> given;
  Strided<T, 3> workspace;
  Index across;  ///< threads, for one matrix
  Index down;

  KOKKOS_FUNCTION void operator()(Index index) const {
    Index m = Interleaved ? pop_digit(index, round.count) : 0;
    const auto j = static_cast<int>(pop_digit(index, across)) * (Interleaved ? copied_piece : 1);
    const auto i = static_cast<int>(pop_digit(index, down)) * (Interleaved ? 1 : copied_piece);
    m += index;
    const int n = round.size_of(m);
    const int rows = part == Part::rows ? static_cast<int>(workspace.extent[1]) : n;
    const bool lower = part == Part::lower || part == Part::lower_with_zeros;
    const int last_row = Interleaved ? i : i + copied_piece - 1;
    const int reach = part == Part::lower_with_zeros ? round_up(last_row + 1, tile_side)
                      : lower                        ? last_row + 1
                                                     : n;
    if (i >= rows || j >= smaller(n, reach)) return;

    const MatrixAt<Entry> own = matrix_at(given, m).from(i, j);
    const auto for_each = [&](const auto& visit) {
      KARYON_UNROLL
      for (int k = 0; k < copied_piece; ++k) {
        const int r = Interleaved ? 0 : k;
        const int c = k - r;
        if (i + r < rows && j + c < (lower ? i + r + 1 : n))
          visit(k, own(r, c), lower && i + r == j + c);
      }
    };
    T* const kept = &workspace(m, i, j);
    const auto for_each_kept = [&](const auto& visit) {
      KARYON_UNROLL
      for (int k = 0; k < copied_piece; ++k) {
        if (i + k < rows) visit(k, kept[k * workspace.stride[1]]);
      }
    };
    Piece piece{};
    if constexpr (std::is_const_v<Entry>) {
      for_each([&](int k, const T& entry, bool on_diagonal) {
        piece.value[k] = on_diagonal ? from_real<T>(real_part(entry)) : entry;
      });
      if (Interleaved) *reinterpret_cast<Piece*>(kept) = piece;
      if (!Interleaved) for_each_kept([&](int k, T& entry) { entry = piece.value[k]; });
    } else {
      if (Interleaved) piece = *reinterpret_cast<const Piece*>(kept);
      if (!Interleaved) for_each_kept([&](int k, const T& entry) { piece.value[k] = entry; });
      for_each([&](int k, T& entry, bool /*on_diagonal*/) { entry = piece.value[k]; });
    }
  }
};

template <class Entry, class T>
void copy_pieces(Executor exec, const Round<T>& round, Part part, const Matrices<Entry>& given,
                 const Strided<T, 3>& workspace) {
  with_constant<0, 1>(interleaved(given), [&](auto in_soa) {
    const Index across = ceil_div(workspace.extent[2], in_soa == 1 ? copied_piece : 1);
    const Index down = ceil_div(workspace.extent[1], in_soa == 1 ? 1 : copied_piece);
    for_each_device_index(
        exec, "karyon::cholesky::copy", round.count * down * across,
        CopyPieces<Entry, in_soa == 1>{round, part, given, workspace, across, down});
  });
}

}  // namespace

template <class T>
void copy_to_workspace(Executor exec, const Round<T>& round, Part part,
                       const Matrices<const T>& from, const Strided<T, 3>& to) {
  copy_pieces(exec, round, part, from, to);
}

template <class T>
void copy_from_workspace(Executor exec, const Round<T>& round, Part part, const Strided<T, 3>& from,
                         const Matrices<T>& to) {
  copy_pieces(exec, round, part, to, from);
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, copy_to_workspace)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, copy_from_workspace)

}  // namespace karyon::detail::cholesky_kernels
