// Writing the rows of a fit's chunk on a GPU.
#include "backend/packets.hpp"
#include "backend/spaces.hpp"
#include "volterra/regressor_value.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

/// A warp takes a span of one row. Those of all rows follow each other, and share their samples.
template <class T>
struct WriteRows {
  static constexpr int step = 32;
  static constexpr int span = 16 * step;

  ChunkSource<T> source;
  Chunk<Wide<T>> chunk;
  Divisor rows;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    auto warp = static_cast<int>(thread / step);
    const int row = rows.pop_digit(warp);
    const RowSource own(source, chunk, row);
    const int begin = warp * span + static_cast<int>(thread % step) - max_run_length;
    const int end = smaller(begin + span, chunk.length);
    if (begin >= end) return;
    auto* to = reinterpret_cast<Packet<Wide<T>, 1>*>(chunk.at(row, begin));
    if (!own.is_inside(begin, end)) {
      for (int time = begin; time < end; time += step, to += step) *to = {{own.at(time)}};
      return;
    }
    const Index stride = own.signal.x.stride[1];
    const T* now = &own.signal.x(0, own.first + begin);
    KARYON_UNROLL_BY(4)
    for (int time = begin; time < end; time += step, to += step, now += step * stride)
      *to = {
          {value_of(own.leader, [&](int lag) { return widened(now[-lag * stride]) * own.scale; })}};
  }
};

}  // namespace

template <class T>
void write_rows_on_device(Executor exec, const ChunkSource<T>& source,
                          const Chunk<Wide<T>>& chunk) {
  using Functor = WriteRows<T>;
  const Index warps =
      Index{chunk.run_count} * ceil_div(max_run_length + chunk.length, Functor::span);
  for_each_device_index(exec, "karyon::volterra::write_rows", warps * Functor::step,
                        Functor{source, chunk, Divisor(chunk.run_count)});
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, write_rows_on_device)

}  // namespace karyon::detail::volterra_kernels
