// Boost.Histogram's array fill, with a histogram for each thread. Its bins may disagree with its
// edges.
#include <boost/histogram.hpp>

#include <span>

#include "histogram/workload.hpp"
#include "perf/host_peer.hpp"

namespace karyon::perf {
namespace {

void fill_with_boost(const check::HistogramWorkload<float>& work) {
  namespace bh = boost::histogram;
  const auto samples = work.samples[0].view<float*>(1);
  // The range comes from Karyon, so that it costs both sides the same.
  const int bins = work.axis.bins();
  const Axis axis = work.edges == check::Edges::fitted
                        ? fit_axis(Kokkos::DefaultExecutionSpace(), samples, bins)
                        : work.axis;
  std::vector copies(host_threads(), bh::make_histogram_with(
                                         std::vector<std::uint64_t>(),
                                         bh::axis::regular<>(bins, axis.edge(0), axis.edge(bins))));
  split_between_threads(std::ssize(samples), [&](int thread, Index begin, Index end) {
    copies[thread].fill(std::span<const float>(samples.data() + begin, samples.data() + end));
  });
  for (std::size_t thread = 1; thread < copies.size(); ++thread) copies[0] += copies[thread];
  for (int bin = 0; bin < bins; ++bin) work.counts.data()[bin] = copies[0].at(bin);
}

Contender prepare_boost(check::HistogramWorkload<float>& work) {
  return {[&work] { fill_with_boost(work); }, [&work] { return work.error(); },
          work.inexact_tolerance()};
}

/// One call for each sample, as in a user's own loop.
void weigh_with_boost(const check::HistogramWorkload<float>& work) {
  namespace bh = boost::histogram;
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
      return shape.is_plain() &&
             (shape.edges == check::Edges::uniform || shape.edges == check::Edges::fitted);
    },
    prepare_boost);

}  // namespace
}  // namespace karyon::perf
