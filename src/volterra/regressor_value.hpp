#pragma once

#include "backend/shared_math.hpp"
#include "volterra/fit_kernels.hpp"

namespace karyon::detail::volterra_kernels {

/// From x(lag), which gives scaled samples or vectors of them. Their squares are in range.
template <class Sample>
KARYON_INLINE auto value_of(const Regressor& own, const Sample& x) {
  using Value = decltype(x(0));
  const RealOf<Value> one = RealOf<Value>{} + 1;
  const auto last = [&](int lag) { return own.conjugates ? conjugate(x(lag)) : x(lag); };
  if (own.factors == 0) return from_real<Value>(one);
  const Value first = x(own.lags[0]);
  if (own.factors == 2) return first * last(own.lags[1]);
  if (own.factors == 3) return first * x(own.lags[1]) * last(own.lags[2]);
  if (own.power == 0) return first;
  const Value z = x(own.envelope_lag);
  const RealOf<Value> square = real_part(z * conjugate(z));
  RealOf<Value> envelope = one;
  if (own.power % 2 == 1) {
    if constexpr (is_complex<Value>) {
      envelope = square_root(square);
    } else {
      envelope = z < 0 ? -z : z;
    }
  }
  KARYON_NO_UNROLL
  for (int left = own.power / 2; left > 0; --left) envelope *= square;
  return first * envelope;
}

/// What one row of a chunk is made from. y is the one factor of its row.
template <class T>
struct RowSource {
  const Signals<T>& signal;
  Regressor leader;
  Index first;  ///< the chunk's time 0
  double scale;
  Lags lags;

  KARYON_INLINE RowSource(const ChunkSource<T>& source, const FitTables& tables, int row)
      : signal(row == tables.run_count - 1 ? source.record.y : source.record.x),
        leader(row == tables.run_count - 1 ? Regressor{.factors = 1} : tables.runs[row].leader),
        first(source.first),
        scale(row == tables.run_count - 1 ? source.y_scale : source.x_scale),
        lags(tables.lags) {}

  /// Whether the block has all that the times [begin, end) read.
  [[nodiscard]] KARYON_INLINE bool is_inside(int begin, int end) const {
    return signal.holds(first + begin - (lags.end - 1), Index{end} - begin + lags.size() - 1);
  }

  [[nodiscard]] KARYON_INLINE Wide<T> at(int time) const {
    return value_of(leader,
                    [&](int lag) { return widened(signal.sample(0, first + time - lag)) * scale; });
  }
};

}  // namespace karyon::detail::volterra_kernels
