// Histograms across ranks: the one-rank call, and then a reduction.
#include <karyon/mpi/detail/calls.hpp>

#include <optional>

#include "core/copy.hpp"
#include "histogram/checks.hpp"
#include "histogram/fit.hpp"
#include "histogram/plan.hpp"
#include "mpi/collective.hpp"
#include "mpi/histogram/fingerprint.hpp"
#include "mpi/message_buffer.hpp"

namespace karyon::detail {

using namespace histogram_kernels;

UniformAxis fit_axis_across(Executor exec, const Ranks& ranks, const Column& samples, Index bins) {
  const KeepSubnormals subnormals;
  const Checks check("karyon::mpi::fit_axis");
  Range own{};
  run_collectively(check, ranks, {{"bins", static_cast<double>(bins)}}, [&] {
    check_fit(check, samples, bins);
    own = find_range(exec, samples);
  });
  double extremes[] = {-own.lo, own.hi};
  ranks.maximum(extremes);
  return axis_spanning(check, {-extremes[0], extremes[1]}, bins);
}

/// Each rank counts into a buffer, so that `counts` stays as it is until all have succeeded.
void histogram_across(Executor exec, const Ranks& ranks, const HistogramCall& call) {
  const Checks check("karyon::mpi::histogram");
  Fingerprint edges;
  for (int d = 0; d < call.rank; ++d) add_axis(edges, *call.axes[d]);
  std::optional<MessageBuffer> buffer;
  const auto counts = [&] {
    return contiguous_like(buffer->for_kernels<std::uint64_t>(), call.counts);
  };
  run_collectively(check, ranks,
                   {{"the number of bins", static_cast<double>(call.counts.size())},
                    {"the edges", edges.value(), false}},
                   [&] {
                     Samples samples = check_call(check, call);
                     buffer.emplace(exec, ranks, "karyon::histogram::counts_of_ranks",
                                    call.counts.size() * Index{sizeof(std::uint64_t)});
                     run_once(exec, samples, totals_in(counts(), call.rank), call.method);
                     buffer->hand_to_ranks();
                   });
  const Region region("karyon::histogram::sum_over_ranks");
  ranks.sum(buffer->for_ranks<std::uint64_t>());
  buffer->hand_to_kernels();
  copy_elements(exec, "karyon::histogram::copy_counts", counts(), call.counts);
}

}  // namespace karyon::detail
