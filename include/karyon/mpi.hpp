// Histograms and Volterra filters across the ranks of a communicator. Link your own MPI beside
// karyon::karyon. Each call is collective and waits for `exec`. If it fails on one rank, it throws
// on all.
#pragma once

#include <karyon/histogram.hpp>
#include <karyon/mpi/detail/calls.hpp>
#include <karyon/mpi/detail/communicator.hpp>
#include <karyon/volterra.hpp>

namespace karyon::mpi {

/// The axis that karyon::fit_axis gives for the samples of all ranks together.
template <class Space, class Samples>
UniformAxis fit_axis(const Space& exec, MPI_Comm comm, const Samples& samples, std::int64_t bins) {
  const detail::Communicator ranks("karyon::mpi::fit_axis", comm);
  if constexpr (detail::check_fit_axis<Space, Samples>())
    return detail::fit_axis_across(detail::executor(exec), ranks,
                                   detail::Column(detail::reading(samples)), bins);
}

/// Overwrites `counts`, on every rank, with the histogram of the samples of all ranks.
template <class Space, class Samples, class Counts>
void histogram(const Space& exec, MPI_Comm comm, const Samples& samples, const Axis& axis,
               const Counts& counts, HistogramMethod method = HistogramMethod::automatic) {
  const detail::Communicator ranks("karyon::mpi::histogram", comm);
  if constexpr (detail::check_histogram<Space, Counts, Samples>())
    detail::histogram_across(detail::executor(exec), ranks,
                             detail::histogram_call({&axis}, counts, method, samples));
}

template <class Space, class X, class Y, class Counts>
void histogram(const Space& exec, MPI_Comm comm, const X& x, const Axis& x_axis, const Y& y,
               const Axis& y_axis, const Counts& counts,
               HistogramMethod method = HistogramMethod::automatic) {
  const detail::Communicator ranks("karyon::mpi::histogram", comm);
  if constexpr (detail::check_histogram<Space, Counts, X, Y>())
    detail::histogram_across(detail::executor(exec), ranks,
                             detail::histogram_call({&x_axis, &y_axis}, counts, method, x, y));
}

template <class Space, class X, class Y, class Z, class Counts>
void histogram(const Space& exec, MPI_Comm comm, const X& x, const Axis& x_axis, const Y& y,
               const Axis& y_axis, const Z& z, const Axis& z_axis, const Counts& counts,
               HistogramMethod method = HistogramMethod::automatic) {
  const detail::Communicator ranks("karyon::mpi::histogram", comm);
  if constexpr (detail::check_histogram<Space, Counts, X, Y, Z>())
    detail::histogram_across(
        detail::executor(exec), ranks,
        detail::histogram_call({&x_axis, &y_axis, &z_axis}, counts, method, x, y, z));
}

/// Makes every rank's accumulating histogram the sum of them all. Their axes and options are the
/// same.
template <class Space, detail::HistogramType Type, int Rank>
void sum(const Space& exec, MPI_Comm comm, detail::Accumulator<Type, Rank, Space>& histogram) {
  const detail::Communicator ranks("karyon::mpi::sum", comm);
  detail::sum_across(detail::executor(exec), ranks, steps_of(histogram));
}

/// Ends the record of every rank's fit, and makes that the sum of them all. Their terms and options
/// are the same.
template <class Space, class T>
void sum(const Space& exec, MPI_Comm comm, detail::Fit<T, Space>& fit) {
  const detail::Communicator ranks("karyon::mpi::sum", comm);
  const auto [plan, progress] = state_of(fit);
  detail::sum_fit_across(detail::executor(exec), ranks, plan, *progress);
}

/// How many outputs a rank that holds `samples` samples gets from karyon::mpi::volterra.
inline std::int64_t volterra_length(MPI_Comm comm, std::int64_t samples, std::int64_t memory,
                                    VolterraMode mode = VolterraMode::valid) {
  return detail::volterra_length_across(detail::Communicator("karyon::mpi::volterra_length", comm),
                                        samples, memory, mode);
}

/// Filters the signal that the ranks' `x` make up, in the order of the ranks. Each rank gets the
/// outputs whose newest sample it holds, and the last rank also those past the end.
template <class Space, class Signal, class Output, class T = typename Signal::non_const_value_type,
          std::enable_if_t<detail::VolterraScalar<T>, int> = 0>
void volterra(const Space& exec, MPI_Comm comm, const Signal& x,
              const std::type_identity_t<VolterraSeries<T, Space>>& series, const Output& y,
              VolterraOptions options = {}) {
  const detail::Communicator ranks("karyon::mpi::volterra", comm);
  if constexpr (detail::check_volterra_signals<T, Space, Signal, Output>())
    detail::volterra_across(detail::executor(exec), ranks,
                            detail::call_with_series(x, series, y, options));
}

template <class Space, class Signal, class Kernel, class Output,
          std::enable_if_t<!detail::is_volterra_series<Kernel>, int> = 0>
void volterra(const Space& exec, MPI_Comm comm, const Signal& x, const Kernel& kernel,
              const Output& y, VolterraOptions options = {}) {
  const detail::Communicator ranks("karyon::mpi::volterra", comm);
  if constexpr (detail::check_volterra_kernel<Space, Signal, Kernel, Output>())
    detail::volterra_across(detail::executor(exec), ranks,
                            detail::call_with_kernel(x, kernel, y, options));
}

}  // namespace karyon::mpi
