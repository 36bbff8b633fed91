// Boost.Histogram's array fill, with a histogram for each thread. Its bins may disagree with its
// edges.
#include <boost/histogram.hpp>

#include <span>

#include "histogram/workload.hpp"
#include "perf/host_peer.hpp"

namespace karyon::perf {
namespace {

namespace bh = boost::histogram;

template <class BoostAxis>
void fill_with_boost(const check::HistogramWorkload<float>& work, const BoostAxis& axis) {
  const float* const samples = work.samples[0].data();
  std::vector copies(host_threads(), bh::make_histogram_with(std::vector<std::uint64_t>(), axis));
  split_between_threads(work.size, [&](int thread, Index begin, Index end) {
    auto& own = copies[thread];
    const std::span part(samples + begin, samples + end);
    if (work.feed != check::Feed::filler && work.feed != check::Feed::loop) return own.fill(part);
    for (const float sample : part) own(sample);  // as in a user's own loop
  });
  for (std::size_t thread = 1; thread < copies.size(); ++thread) copies[0] += copies[thread];
  for (int bin = 0; bin < axis.size(); ++bin) work.counts.data()[bin] = copies[0].at(bin);
}

std::function<void()> boost_call(const check::HistogramWorkload<float>& work) {
  const int bins = work.bins;
  if (work.edges == check::Edges::random)
    return [&work, axis = bh::axis::variable<>(work.axis.edges())] { fill_with_boost(work, axis); };
  return [&work, bins] {
    // The range comes from Karyon, so that it costs both sides the same.
    const Axis axis =
        work.edges == check::Edges::fitted
            ? fit_axis(Kokkos::DefaultExecutionSpace(), work.samples[0].view<float*>(1), bins)
            : work.axis;
    if (work.edges == check::Edges::logarithmic)
      return fill_with_boost(work, bh::axis::regular<double, bh::axis::transform::log>(
                                       bins, axis.edge(0), axis.edge(bins)));
    fill_with_boost(work, bh::axis::regular<>(bins, axis.edge(0), axis.edge(bins)));
  };
}

Contender prepare_boost(check::HistogramWorkload<float>& work) {
  return {boost_call(work), [&work] { return work.counts.error(work.counts_expected); },
          work.inexact_tolerance()};
}

/// One call for each sample, as in a user's own loop.
void weigh_with_boost(const check::HistogramWorkload<float>& work) {
  const float* const samples = work.samples[0].data();
  const float* const weights = work.narrow_weights.data();
  const int bins = work.axis.bins();
  std::vector copies(host_threads(), bh::make_weighted_histogram(bh::axis::regular<>(
                                         bins, work.axis.edge(0), work.axis.edge(bins))));
  split_between_threads(work.size, [&](int thread, Index begin, Index end) {
    auto& own = copies[thread];
    for (Index i = begin; i < end; ++i)
      own(samples[i], bh::weight(static_cast<double>(weights[i])));
  });
  for (std::size_t thread = 1; thread < copies.size(); ++thread) copies[0] += copies[thread];
  for (int bin = 0; bin < bins; ++bin) {
    work.sums.data()[bin] = copies[0].at(bin).value();
    work.sums.data()[bins + bin] = copies[0].at(bin).variance();
  }
}

const bool boost_loop_added = add_peer<check::HistogramWorkload<float>>(
    "boost",
    [](const check::HistogramShape& shape) {
      return shape.is_column() && shape.edges == check::Edges::uniform &&
             shape.keeps == check::Keeps::weights &&
             (shape.feed == check::Feed::filler || shape.feed == check::Feed::loop);
    },
    [](check::HistogramWorkload<float>& work) {
      return Contender{[&work] { weigh_with_boost(work); },
                       [&work] { return work.sums.error(work.sums_expected); }, 1e-3};
    });

const bool boost_added = add_peer<check::HistogramWorkload<float>>(
    "boost",
    [](const check::HistogramShape& shape) {
      return shape.is_plain() && shape.edges != check::Edges::periodic;
    },
    prepare_boost);

}  // namespace
}  // namespace karyon::perf
