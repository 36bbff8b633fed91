// CUB's HistogramEven, after its Min and Max where the range is fitted. It bins in float, so a few
// samples land beside their bin.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>

#include "check/workloads/histogram.hpp"
#include "cuda_peer.hpp"

namespace karyon::perf {
namespace {

Contender prepare_cub(check::Workload& base) {
  auto& work = dynamic_cast<check::HistogramWorkload&>(base);
  const int size = work.samples.extent_int(0);
  const auto counts = check::make_buffer<int>(work.axis.bins());
  const Kokkos::View<float[2], Kokkos::SharedHostPinnedSpace> range("range");
  range(0) = static_cast<float>(work.axis.lo());
  range(1) = static_cast<float>(work.axis.hi());

  const auto count = [=, &work](void* workspace, std::size_t& bytes) {
    succeed(cub::DeviceHistogram::HistogramEven(workspace, bytes, work.samples.data(),
                                                counts.data(), work.axis.bins() + 1, range(0),
                                                range(1), size, timed_stream()));
  };
  std::size_t needed = 0;
  count(nullptr, needed);
  const auto workspace = check::make_buffer<char>(static_cast<Index>(needed) + (1 << 20));
  const auto run = [=, &work] {
    std::size_t bytes = workspace.size();
    if (work.fits_range) {
      succeed(cub::DeviceReduce::Min(workspace.data(), bytes, work.samples.data(), &range(0), size,
                                     timed_stream()));
      succeed(cub::DeviceReduce::Max(workspace.data(), bytes, work.samples.data(), &range(1), size,
                                     timed_stream()));
      succeed(cudaStreamSynchronize(timed_stream()));
    }
    count(workspace.data(), bytes);
  };
  return {run, [=, &work] { return check::largest_error(counts, work.answers); }, 1e-4 * size};
}

const bool cub_added = add_peer({"histogram", "cub", prepare_cub});

}  // namespace
}  // namespace karyon::perf
