// CUB's HistogramEven, after its Min and Max where the range is fitted, and its HistogramRange. It
// bins in the samples' type, so floats that are near an edge may land beside their bin.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>

#include "histogram/workload.hpp"
#include "perf/cuda_peer.hpp"

namespace karyon::perf {
namespace {

template <class T>
Contender prepare_cub(check::HistogramWorkload<T>& work) {
  using Level = std::common_type_t<T, int>;
  const auto size = static_cast<int>(work.size);
  const T* const samples = work.samples[0].data();
  const int levels = work.axis.bins() + 1;
  const check::Array<int> counts({1, work.axis.bins()});
  const std::vector<double> edges = work.axis.edges();
  const Kokkos::View<Level[2], Kokkos::SharedHostPinnedSpace> range("range");
  range(0) = static_cast<Level>(edges.front());
  range(1) = static_cast<Level>(edges.back());
  const check::Array<Level> device_edges({levels});
  device_edges.fill({{{levels}}, {edges.begin(), edges.end()}});

  const auto count = [=, &work](void* workspace, std::size_t& bytes) {
    using Cub = cub::DeviceHistogram;
    succeed(work.has_edge_table()
                ? Cub::HistogramRange(workspace, bytes, samples, counts.data(), levels,
                                      device_edges.data(), size, timed_stream())
                : Cub::HistogramEven(workspace, bytes, samples, counts.data(), levels, range(0),
                                     range(1), size, timed_stream()));
  };
  std::size_t needed = 0;
  count(nullptr, needed);
  const auto workspace = check::make_buffer<char>(static_cast<Index>(needed) + (1 << 20));
  const auto run = [=, &work] {
    std::size_t bytes = workspace.size();
    if (work.edges == check::Edges::fitted) {
      succeed(cub::DeviceReduce::Min(workspace.data(), bytes, samples, &range(0), size,
                                     timed_stream()));
      succeed(cub::DeviceReduce::Max(workspace.data(), bytes, samples, &range(1), size,
                                     timed_stream()));
      succeed(cudaStreamSynchronize(timed_stream()));
    }
    count(workspace.data(), bytes);
  };
  return {run, [=, &work] { return counts.error(work.counts_expected); }, work.inexact_tolerance()};
}

/// Its workspace for ten million bins is vast.
bool suits_cub(const check::HistogramShape& shape) {
  return shape.is_plain() && shape.bins <= 3 << 20;
}

// For integers its edges are integers too.
const bool cub_added =
    add_peer<check::HistogramWorkload<float>, check::HistogramWorkload<double>>(
        "cub",
        [](const check::HistogramShape& shape) {
          return suits_cub(shape) && shape.edges != check::Edges::periodic;
        },
        [](auto& work) { return prepare_cub(work); }) &&
    add_peer<check::HistogramWorkload<std::int32_t>, check::HistogramWorkload<std::uint8_t>>(
        "cub",
        [](const check::HistogramShape& shape) {
          return suits_cub(shape) && shape.edges == check::Edges::uniform;
        },
        [](auto& work) { return prepare_cub(work); });

}  // namespace
}  // namespace karyon::perf
