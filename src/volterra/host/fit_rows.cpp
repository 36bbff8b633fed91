// Writing the rows of a fit's chunk on the host, a vector of times at once.
#include "volterra/regressor_value.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

template <class T>
KARYON_INLINE Lanes<Wide<T>> widened_lanes(const T* first, Index stride) {
  const auto part = [&](const auto& of) {
    return make_vector<double>([&](int lane) { return of(first[lane * stride]); });
  };
  if constexpr (is_complex<T>) {
    return {part([](const T& z) { return z.re; }), part([](const T& z) { return z.im; })};
  } else {
    return part([](T x) { return x; });
  }
}

template <class T>
void write_times(const RowSource<T>& source, const Chunk<Wide<T>> chunk, int row, Lags times) {
  int time = times.begin;
  const auto in_vectors = [&](auto stride) {
    const Regressor leader = source.leader;
    const Vector<double> scale = broadcast(source.scale);
    const T* now = &source.signal.x(0, source.first + time);
    for (const int end = smaller(times.end, chunk.length); time + lanes<double> <= end;
         time += lanes<double>, now += Index{lanes<double>} * stride) {
      const auto value = value_of(leader, [&](int lag) {
        return widened_lanes(now - Index{lag} * stride, stride) * scale;
      });
      store(chunk.at(row, time), real_part(value));
      if constexpr (is_complex<T>) store(chunk.at(row, time) + chunk.pitch, value.im);
    }
  };
  if (source.is_inside(times.begin, times.end)) {
    const Index stride = source.signal.x.stride[1];
    stride == 1 ? in_vectors(std::integral_constant<Index, 1>()) : in_vectors(stride);
  }
  for (; time < times.end; ++time)
    chunk.write(chunk.at(row, time), time < chunk.length ? source.at(time) : Wide<T>{});
}

}  // namespace

template <class T>
void write_rows_on_host(Executor exec, const ChunkSource<T>& source, const Chunk<Wide<T>>& chunk) {
  constexpr int block = 256;
  const Lags all{-round_up(chunk.longest_shift, lanes<double>), chunk.padded_length()};
  const Index items = Index{ceil_div(all.size(), block)} * chunk.run_count;
  for_each_worker(exec, "karyon::volterra::write_rows", items, worker_count(exec, items, 16),
                  [&](WorkerRange own) {
                    for (auto item = static_cast<int>(own.begin); item < own.end; ++item) {
                      const int row = item % chunk.run_count;
                      write_times(RowSource(source, chunk, row), chunk, row,
                                  all.part(all.begin + item / chunk.run_count * block, block));
                    }
                  });
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, write_rows_on_host)

}  // namespace karyon::detail::volterra_kernels
