// CUB's HistogramEven, after its Min and Max where the range is fitted, and its HistogramRange. It
// bins in the samples' type, so floats that are near an edge may land beside their bin.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>

#include "check/workloads/histogram.hpp"
#include "cuda_peer.hpp"

namespace karyon::perf {
namespace {

template <class T>
Contender prepare_cub(check::HistogramWorkload<T>& work) {
  using Level = std::common_type_t<T, int>;
  const int size = work.samples.extent_int(0);
  const int levels = work.axis.bins() + 1;
  const auto counts = check::make_buffer<int>(work.axis.bins());
  const std::vector<double> edges = work.axis.edges();
  const Kokkos::View<Level[2], Kokkos::SharedHostPinnedSpace> range("range");
  range(0) = static_cast<Level>(edges.front());
  range(1) = static_cast<Level>(edges.back());
  const auto device_edges = check::make_buffer<Level>(levels);
  check::repeat(std::vector<Level>(edges.begin(), edges.end()), device_edges);

  const auto count = [=, &work](void* workspace, std::size_t& bytes) {
    using Cub = cub::DeviceHistogram;
    succeed(work.what.edges
                ? Cub::HistogramRange(workspace, bytes, work.samples.data(), counts.data(), levels,
                                      device_edges.data(), size, timed_stream())
                : Cub::HistogramEven(workspace, bytes, work.samples.data(), counts.data(), levels,
                                     range(0), range(1), size, timed_stream()));
  };
  std::size_t needed = 0;
  count(nullptr, needed);
  const auto workspace = check::make_buffer<char>(static_cast<Index>(needed) + (1 << 20));
  const auto run = [=, &work] {
    std::size_t bytes = workspace.size();
    if (work.what.fitted) {
      succeed(cub::DeviceReduce::Min(workspace.data(), bytes, work.samples.data(), &range(0), size,
                                     timed_stream()));
      succeed(cub::DeviceReduce::Max(workspace.data(), bytes, work.samples.data(), &range(1), size,
                                     timed_stream()));
      succeed(cudaStreamSynchronize(timed_stream()));
    }
    count(workspace.data(), bytes);
  };
  return {run, [=, &work] { return check::largest_error(counts, work.answers); },
          work.inexact_tolerance()};
}

Contender prepare_cub_for_type(check::Workload& base) {
  using check::HistogramWorkload;
  if (auto* work = dynamic_cast<HistogramWorkload<double>*>(&base)) return prepare_cub(*work);
  if (auto* work = dynamic_cast<HistogramWorkload<std::int32_t>*>(&base)) return prepare_cub(*work);
  if (auto* work = dynamic_cast<HistogramWorkload<std::uint8_t>*>(&base)) return prepare_cub(*work);
  return prepare_cub(dynamic_cast<HistogramWorkload<float>&>(base));
}

// CUB has no weights, joint histograms or rows, and its workspace for ten million bins is vast.
const bool cub_added =
    add_peer({"histogram",
              "cub",
              prepare_cub_for_type,
              {"weights", "plane", "rows", "accumulated", "filler", "scatter", "bins=10000000"}});

}  // namespace
}  // namespace karyon::perf
