// Between the workspace of the blocked method, and batches that tiles cannot read well where they
// lie.
#include "cholesky/device/tile_steps.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

/// A thread takes a piece of a row. In SOA its neighbours take the same piece of the next matrices.
template <class Entry, int Count>
struct CopyPieces {
  using T = std::remove_const_t<Entry>;
  using Piece = Packet<T, Count>;

  Round<T> round;
  Part part;
  Matrices<Entry> given;
  Strided<T, 3> workspace;
  Index pieces;

  KOKKOS_FUNCTION void operator()(Index index) const {
    Index m = Count > 1 ? pop_digit(index, round.count) : 0;
    const auto first = static_cast<int>(pop_digit(index, pieces)) * Count;
    const auto i = static_cast<int>(pop_digit(index, workspace.extent[1]));
    m += index;
    const int n = round.size_of(m);
    const bool lower = part == Part::lower || part == Part::lower_with_zeros;
    const int end = lower ? i + 1 : n;
    if ((part != Part::rows && i >= n) ||
        first >= (part == Part::lower_with_zeros ? round_up(end, tile_side) : end) || first >= n)
      return;

    const MatrixAt<Entry> row = matrix_at(given, m).from(i, first);
    Piece& kept = *reinterpret_cast<Piece*>(&workspace(m, i, first));
    if constexpr (std::is_const_v<Entry>) {
      Piece piece;
      KARYON_UNROLL
      for (int k = 0; k < Count; ++k) {
        piece.value[k] = first + k < end ? row(0, k) : T{};
        if (lower && first + k == i) piece.value[k] = from_real<T>(real_part(piece.value[k]));
      }
      kept = piece;
    } else {
      const Piece piece = kept;
      KARYON_UNROLL
      for (int k = 0; k < Count; ++k) {
        if (first + k < end) row(0, k) = piece.value[k];
      }
    }
  }
};

template <class Entry, class T>
void copy_pieces(Executor exec, const Round<T>& round, Part part, const Matrices<Entry>& given,
                 const Strided<T, 3>& workspace) {
  const auto launch = [&](auto count) {
    const Index pieces = ceil_div(workspace.extent[2], count());
    for_each_device_index(exec, "karyon::cholesky::copy",
                          round.count * workspace.extent[1] * pieces,
                          CopyPieces<Entry, count()>{round, part, given, workspace, pieces});
  };
  if (interleaved(given)) return launch(std::integral_constant<int, copied_piece>{});
  launch(std::integral_constant<int, 1>{});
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
