// Does not compile: wrong_types.cmake checks that each call gives one error, with the words beside
// it.
#include <karyon/karyon.hpp>

void call_with_wrong_types() {
  using Kokkos::View;
  const Kokkos::DefaultExecutionSpace exec;
  const karyon::UniformAxis axis(1, 0, 1);
  const View<float****> images;
  const View<int**> rows;

  // expect: fit_axis: samples must be a rank-1 View
  karyon::fit_axis(exec, std::vector<float>(), 1);
  // expect: histogram: counts must be a writable View
  karyon::histogram(exec, View<float*>(), axis, View<const std::uint64_t*>());
  // expect: histogram_rows: samples must be a rank-2 View
  karyon::histogram_rows(exec, View<bool**>(), axis, View<std::uint64_t**>());
  // expect: Histogram::fill: give one rank-1 View of float, double or integers for each axis
  karyon::Histogram(exec, axis, axis).fill(exec, View<float*>());
  // expect: and then the weights as float or double
  karyon::WeightedHistogram(exec, axis).fill(exec, View<float*>(), View<int*>());
  // expect: HistogramFiller: give one float, double or integer for each axis
  karyon::Histogram(exec, axis).filler(exec)(1.0, 2.0);
  // expect: both of float or both of double
  karyon::cholesky_invert(exec, View<float***>(), View<double***>(), View<int*>());
  // expect: kernel must be a View of rank 1, 2 or 3
  karyon::volterra(exec, View<float*>(), images, View<float*>());
  // expect: must be rank-4 Views
  karyon::conv2d(exec, images, View<float**>(), images);
  // expect: with a Modulus
  karyon::negacyclic_multiply(exec, rows, rows, rows, karyon::Modulus{17});
  // expect: the first argument must be an execution space instance
  karyon::negacyclic_multiply(Kokkos::HostSpace(), rows, rows, rows);
}
