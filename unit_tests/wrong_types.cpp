// Does not compile: wrong_types.cmake checks that each call gives one error, with the words beside
// it.
#include <karyon/karyon.hpp>

void call_with_wrong_types() {
  using Kokkos::View;
  const Kokkos::DefaultExecutionSpace exec;
  const karyon::UniformAxis axis(1, 0, 1);
  const View<float****> images;
  const View<int**> rows;

  // expect: fit_axis: samples must be a View of rank 1 to 4
  karyon::fit_axis(exec, std::vector<float>(), 1);
  // expect: histogram: counts must be a writable View
  karyon::histogram(exec, View<float*>(), axis, View<const std::uint64_t*>());
  // expect: histogram_rows: samples must be a rank-2 View
  karyon::histogram_rows(exec, View<bool**>(), axis, View<std::uint64_t**>());
  // expect: Histogram::fill: give one View of float, double or integers for each axis
  karyon::Histogram(exec, axis, axis).fill(exec, View<float*>());
  // expect: then the weights as float or double
  karyon::WeightedHistogram(exec, axis).fill(exec, View<float*>(), View<int*>());
  // expect: with one more extent
  karyon::MultiWeightHistogram(exec, axis).fill(exec, View<float*>(), View<float*>());
  // expect: Profile::fill: give one View
  karyon::Profile(exec, axis).fill(exec, rows, rows, karyon::where(View<bool*>()));
  // expect: HistogramFiller: give one float, double or integer for each axis
  karyon::Histogram(exec, axis).filler(exec)(1.0, 2.0);
  const View<float***> a;
  // expect: cholesky_invert: a and a writable inverse must be rank-3 Views of one scalar
  karyon::cholesky_invert(exec, a, View<double***>(), View<int*>());
  // expect: cholesky_factor: a and a writable factor must be rank-3 Views
  karyon::cholesky_factor(exec, std::vector<float>(), a, View<int*>());
  // expect: both of rank 2 or both of rank 3
  karyon::cholesky_solve(exec, a, View<float**>(), a, View<int*>());
  // expect: result a writable rank-1 View of its real type
  karyon::cholesky_log_determinant(exec, View<Kokkos::complex<float>***>(),
                                   View<Kokkos::complex<float>*>(), View<int*>());
  // expect: with one rank less
  karyon::cholesky_chi_square(exec, a, a, View<float*>(), View<int*>());
  // expect: info must be a writable rank-1 View of int
  karyon::cholesky_invert(exec, a, a, View<long*>());
  const double matrix[2][2] = {};
  // expect: the output must be a writable matrix
  karyon::cholesky::invert<2>(matrix, matrix);
  // expect: as vectors for solve
  karyon::cholesky::solve<2>(matrix, View<float*>(), View<double*>());
  // expect: kernel must be a View of rank 1, 2 or 3
  karyon::volterra(exec, View<float*>(), images, View<float*>());
  // expect: must be Views of the kernel's scalar
  karyon::volterra(exec, View<float*>(), View<double*>(), View<float*>());
  // expect: c must be a View of the signals' scalar
  karyon::memory_polynomial(exec, View<float*>(), {}, View<double*>(), View<float*>());
  // expect: x and y must be rank-1 Views of the model's scalar
  karyon::fit_memory_polynomial(exec, View<float*>(), View<double*>(), {}, View<float*>());
  // expect: c must be a writable rank-1 View
  karyon::fit_memory_polynomial(exec, View<float*>(), View<float*>(), {}, View<const float*>());
  // expect: whose rank is its order
  const karyon::VolterraSeries<float> series{.third = View<float**>()};
  // expect: the constant of an integer series
  const karyon::VolterraSeries<int> integer_series{.constant = 0.5};
  // expect: must be Views of rank N . 2, or all of rank N
  karyon::conv2d(exec, images, View<float**>(), images);
  // expect: bias must be a rank-1 View
  karyon::conv2d(exec, images, images, View<double*>(), images);
  // expect: filter must be a View of the plan's scalar
  const karyon::Conv2dPlan<double> plan(exec, images);
  // expect: adjoint takes the Views of the forward call
  karyon::conv2d_adjoint(exec, images, images, View<const float****>());
  // expect: a writable filter that is not Separable
  karyon::conv1d_filter_gradient(exec, View<float*>(), View<float*>(), View<const float*>());
  // expect: with a Modulus
  karyon::negacyclic_multiply(exec, rows, rows, rows, karyon::Modulus{17});
  // expect: with an RnsBasis
  karyon::negacyclic_multiply(exec, rows, rows, rows, karyon::RnsBasis{{17}});
  karyon::NegacyclicPlan<std::uint32_t> products(exec, 8);
  // expect: NegacyclicPlan: a, b and a writable c must be rank-2 Views of the plan's scalar
  products.multiply(exec, rows, rows, rows);
  // expect: operand must be a View of the plan's scalar, of rank 1 or 3
  const karyon::PreparedOperand<std::uint32_t> prepared(exec, products, rows);
  // expect: x and a writable y must be Views of the plan's scalar
  products.multiply(exec, prepared, rows, rows);
  // expect: a transform takes rank-2 Views
  karyon::NegacyclicFftPlan(exec, 8).forward(exec, rows, rows);
  // expect: key must be a rank-4 View of the plan's word
  karyon::BlindRotationPlan<std::uint32_t> rotation(exec, rows, {});
  // expect: exponents must be a rank-2 View of int
  rotation.rotate(exec, rows, rows);
  // expect: the first argument must be an execution space instance
  karyon::negacyclic_multiply(Kokkos::HostSpace(), rows, rows, rows);
}
