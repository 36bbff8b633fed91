#pragma once

#include <karyon/histogram/uniform_axis.hpp>

#include <cstdint>

#include "support/execution.hpp"

namespace karyon::detail::histogram_kernels {

template <class T>
using Samples = Strided<const T, 1>;
using Counts = Strided<std::uint64_t, 1>;

/// The least and greatest finite sample; lo > hi where there is none.
template <class T>
struct Range {
  T lo;
  T hi;
};

template <class T>
Range<T> range_on_device(Executor exec, Samples<T> samples);
template <class T>
Range<T> range_on_host(Executor exec, Samples<T> samples);
/// One thread's part of range_on_host.
template <class T>
Range<T> range_of_share(Samples<T> samples, Share share);

void clear(Executor exec, Counts counts);

// Each of the following overwrites `counts`.

/// Any axis on any back end, with atomics on the counts themselves.
template <class T>
void count_by_scatter(Executor exec, Samples<T> samples, const UniformAxis& axis, Counts counts);

/// 32-bit counters for this many bins fit in a team's scratch.
inline constexpr int max_scratch_bins = 9983;
template <class T>
void count_in_scratch(Executor exec, Samples<T> samples, const UniformAxis& axis, Counts counts);

/// Vectorised binning into one set of counters for each host thread.
template <class T>
void count_in_copies(Executor exec, Samples<T> samples, const UniformAxis& axis, Counts counts);

}  // namespace karyon::detail::histogram_kernels
