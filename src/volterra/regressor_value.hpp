#pragma once

#include "backend/shared_math.hpp"
#include "volterra/fit_kernels.hpp"

namespace karyon::detail::volterra_kernels {

/// A regressor at a few times. x(sample, n) gives what it reads for value n: a scaled number, whose
/// square is in range, or a vector of them.
template <class Value, int Count, class Sample>
KARYON_INLINE void values_of(const Regressor& own, const Sample& x, Value (&values)[Count]) {
  const auto update = [](auto(&array)[Count], const auto& next) {
    KARYON_UNROLL
    for (int n = 0; n < Count; ++n) array[n] = next(n);
  };
  if (own.factors == 0)
    return update(values, [](int /*n*/) { return from_real<Value>(RealOf<Value>{} + 1); });
  if (own.samples() == 1) return update(values, [&](int n) { return x(0, n); });
  update(values, [&](int n) { return x(0, n); });
  Value other[Count];
  update(other, [&](int n) { return x(1, n); });
  if (own.power == 0) {
    if (own.factors == 3) {
      update(values, [&](int n) { return values[n] * other[n]; });
      update(other, [&](int n) { return x(2, n); });
    }
    if (own.conjugates) update(other, [&](int n) { return conjugate(other[n]); });
    return update(values, [&](int n) { return values[n] * other[n]; });
  }
  RealOf<Value> squares[Count];
  update(squares, [&](int n) { return real_part(other[n] * conjugate(other[n])); });
  if (own.power % 2 == 1) {
    update(values, [&](int n) {
      if constexpr (is_complex<Value>) {
        return values[n] * square_root(squares[n]);
      } else {
        return values[n] * (other[n] < 0 ? -other[n] : other[n]);
      }
    });
  }
  KARYON_NO_UNROLL
  for (int left = own.power / 2; left > 0; --left)
    update(values, [&](int n) { return values[n] * squares[n]; });
}

/// One number of a row, wherever its samples lie.
template <class T>
KARYON_INLINE Wide<T> row_at(const Chunk<T>& chunk, int row, int time) {
  if (row == chunk.run_count - 1)
    return widened(chunk.record.y.sample(0, chunk.first + time)) * chunk.y_scale;
  const Regressor& leader = chunk.runs[row].leader;
  const auto x = [&](int sample, int /*n*/) {
    return widened(chunk.record.x.sample(0, chunk.first + time - leader.lags[sample])) *
           chunk.x_scale;
  };
  Wide<T> value[1];
  values_of(leader, x, value);
  return value[0];
}

}  // namespace karyon::detail::volterra_kernels
