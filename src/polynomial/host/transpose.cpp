// The host kernel that moves rows to and from the staging buffer.
#include "backend/vector.hpp"
#include "polynomial/staging.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class T>
void transpose_square(const Strided<const T, 3>& from, const Strided<T, 3>& to, Index top,
                      Index term, Index left) {
  constexpr int side = lanes<T>;
  const Index height = smaller<Index>(from.extent[0] - top, side);
  const Index width = smaller<Index>(from.extent[2] - left, side);
  if (height == side && width == side && from.stride[0] == 1 && to.stride[2] == 1) {
    Vector<T> square[side];
    KARYON_UNROLL
    for (int k = 0; k < side; ++k) square[k] = load(&from(top, term, left + k));
    transpose<T>(square);
    KARYON_UNROLL
    for (int k = 0; k < side; ++k) store(&to(top + k, term, left), square[k]);
    return;
  }
  for (Index k = left; k < left + width; ++k) {
    for (Index i = top; i < top + height; ++i) to(i, term, k) = from(i, term, k);
  }
}

}  // namespace

template <class T>
void transpose_on_host(Executor exec, Strided<const T, 3> from, Strided<T, 3> to) {
  constexpr int side = lanes<T>;
  // The caller's array has the long strides. Its lines are taken in their order, and asked for
  // early.
  const bool reads_far = from.stride[2] > to.stride[0];
  const Index inner = from.extent[reads_far ? 0 : 2];
  const Index outer = from.extent[reads_far ? 2 : 0];
  const Index bands = ceil_div(outer, side) * from.extent[1];
  for_each_worker(
      exec, "karyon::polynomial::transpose", bands, worker_count(exec, bands, 16),
      [&](WorkerRange own) {
        for (Index band = own.begin; band < own.end; ++band) {
          Index term = band;
          const Index first = pop_digit(term, ceil_div(outer, side)) * side;
          for (Index k = 0; k < inner; k += side) {
            const T* const far = reads_far ? &from(k, term, first) : &to(first, term, k);
            for (int line = 0; line < side; ++line)
              prefetch_ahead(far, (2 * side + line) * (reads_far ? from.stride[2] : to.stride[0]));
            transpose_square(from, to, reads_far ? k : first, term, reads_far ? first : k);
          }
        }
      });
}

KARYON_INSTANTIATE(KARYON_WORDS, transpose_on_host)

}  // namespace karyon::detail::polynomial_kernels
