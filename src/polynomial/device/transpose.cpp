// The GPU kernel that moves rows to and from the staging buffer.
#include "backend/teams.hpp"
#include "polynomial/staging.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

/// A team reads a square tile along one axis, and writes it along the other.
template <class T>
struct TransposeTiles {
  static constexpr int side = 32;
  static constexpr int lines = 4;  // taken at once; the rest give each thread 8 loads in flight
  static constexpr int team_size = side * lines;
  static constexpr int pitch = side + 1;  // a column of the tile has a bank for each cell

  Strided<const T, 3> from;
  Strided<T, 3> to;
  int tiles_down;
  int tiles_across;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    int term = team.league_rank();
    const int top = pop_digit(term, tiles_down) * side;
    const int left = pop_digit(term, tiles_across) * side;
    const auto height = static_cast<int>(from.extent[0]) - top;
    const auto width = static_cast<int>(from.extent[2]) - left;
    const int lane = team.team_rank() % side;
    const int line = team.team_rank() / side;
    T* const tile = team_scratch<T>(team);

    Index at =
        (top + lane) * from.stride[0] + term * from.stride[1] + (left + line) * from.stride[2];
    KARYON_UNROLL
    for (int k = 0; k < side; k += lines, at += lines * from.stride[2]) {
      if (lane < height && line + k < width)
        copy_to_scratch<true>(&tile[(line + k) * pitch + lane], from.data + at);
    }
    await_scratch_copies(team);
    at = (top + line) * to.stride[0] + term * to.stride[1] + (left + lane) * to.stride[2];
    KARYON_UNROLL
    for (int k = 0; k < side; k += lines, at += lines * to.stride[0]) {
      if (lane < width && line + k < height) to.data[at] = tile[lane * pitch + line + k];
    }
  }
};

}  // namespace

template <class T>
void transpose_on_device(Executor exec, Strided<const T, 3> from, Strided<T, 3> to) {
  using Functor = TransposeTiles<T>;
  const auto down = static_cast<int>(ceil_div<Index>(from.extent[0], Functor::side));
  const auto across = static_cast<int>(ceil_div<Index>(from.extent[2], Functor::side));
  for_each_team<Functor::team_size, 16>(exec, "karyon::polynomial::transpose",
                                        {down * from.extent[1] * across, Functor::team_size,
                                         sizeof(T) * Functor::side * Functor::pitch},
                                        Functor{from, to, down, across});
}

KARYON_INSTANTIATE(KARYON_WORDS, transpose_on_device)

}  // namespace karyon::detail::polynomial_kernels
