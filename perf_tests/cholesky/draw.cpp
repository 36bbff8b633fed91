// Random Cholesky workloads. The reference loops set the largest order.
#include "cholesky/shape.hpp"

namespace karyon::check {

namespace {

template <class T>
WorkloadEntry draw_matrices(Draw& draw) {
  using enum CholeskyTask;
  using enum Layout;
  for (;;) {
    CholeskyShape shape{1, draw.size(1, 512),
                        draw.one_of({right, right, left, left, first_fastest, padded, strided}),
                        draw.one_of({invert_in_place, invert, factor, solve, log_determinant,
                                     chi_square, whiten, multiply, update})};
    shape.stored = draw.one_of({Stored::whole, Stored::whole, Stored::packed, Stored::ragged});
    if (shape.side_columns() > 0 && shape.task != update && draw.one_in(2))
      shape.columns = draw.size(1, 64);
    if (draw.one_in(2)) shape.options.triangle = Triangle::upper;
    shape.options.factored =
        shape.task != factor && !shape.in_place() && !shape.takes_factors() && draw.one_in(4);
    const double entries = shape.n * (shape.n + shape.side_columns());
    shape.batch = draw.items({2 * entries * sizeof(T), shape.multiply_adds(shape.n) *
                                                           (std::is_floating_point_v<T> ? 1 : 4)});
    if (shape.batch > 0) return cholesky_entry<T>(Size::full, shape);
  }
}

}  // namespace

WorkloadEntry draw_cholesky(Draw& draw) {
  return draw.by_one_of({draw_matrices<float>, draw_matrices<double>,
                         draw_matrices<std::complex<float>>, draw_matrices<std::complex<double>>});
}

}  // namespace karyon::check
