// The steps of a memory polynomial, for a few outputs at once, on scalars or on host vectors.
#pragma once

#include <karyon/detail/complex.hpp>

#include "backend/shared_math.hpp"
#include "volterra/envelope_program.hpp"

namespace karyon::detail::volterra_kernels {

/// |x|, or its square. A power of two keeps the squares of the parts in range.
template <class Real, class Value>
KARYON_INLINE RealOf<Value> envelope_of(const Value& x, bool squared) {
  using Part = RealOf<Value>;
  if constexpr (is_complex<Value>) {
    const Part square = x.re * x.re + x.im * x.im;
    if (squared) return square;
    constexpr auto far = static_cast<Real>(sizeof(Real) == 4 ? 0x1p100 : 0x1p800);
    constexpr auto shift = static_cast<Real>(sizeof(Real) == 4 ? 0x1p90 : 0x1p600);
    const Part one = Part{} + 1;
    const Part scale = square > far ? one / shift : square < 1 / far ? one * shift : one;
    const Part back = square > far ? one * shift : square < 1 / far ? one / shift : one;
    const Value z = x * scale;
    return square_root(z.re * z.re + z.im * z.im) * back;
  } else {
    return squared ? x * x : x < 0 ? -x : x;
  }
}

/// `Window` says how one back end reads. It has
///   Value, outputs                          a sample, or a vector of them; and how many it takes
///   sample(place, n), envelope(place, n)    what output n finds at a step's place
///   coefficient(slot)                       as a Value
template <class Window>
class EnvelopeSum {
 public:
  using Value = typename Window::Value;
  static constexpr int outputs = Window::outputs;

  Value y[outputs] = {};

  template <class Number>
  KARYON_INLINE void add(const Window& window, const EnvelopeStep* step, const EnvelopeStep* end,
                         const Number* slot) {
    KARYON_NO_UNROLL
    while (step < end) {
      const EnvelopeStep delay = *step++;
      Value gains[outputs];
      const Value linear = Window::coefficient(slot++);
      KARYON_UNROLL
      for (Value& gain : gains) gain = linear;
      KARYON_NO_UNROLL
      for (int left = delay.count; left > 0; --left) {
        const EnvelopeStep branch = *step++;
        add_branch<unrolled_degree>(window, branch, slot, gains);
        slot += branch.count;
      }
      KARYON_UNROLL
      for (int n = 0; n < outputs; ++n)
        y[n] = add_product(y[n], gains[n], window.sample(delay.place, n));
    }
  }

 private:
  static constexpr int unrolled_degree = 4;

  /// By Horner's rule. The code for the highest degree serves all beyond it.
  template <int Degree, class Number>
  KARYON_INLINE static void add_branch(const Window& window, EnvelopeStep branch,
                                       const Number* slot, Value (&gains)[outputs]) {
    if constexpr (Degree > 1) {
      if (branch.count < Degree) return add_branch<Degree - 1>(window, branch, slot, gains);
    }
    RealOf<Value> a[outputs];
    Value sums[outputs];
    const Value highest = Window::coefficient(slot);
    KARYON_UNROLL
    for (int n = 0; n < outputs; ++n) {
      a[n] = window.envelope(branch.place, n);
      sums[n] = highest;
    }
    const auto take = [&](int k) {
      const Value c = Window::coefficient(slot + k);
      KARYON_UNROLL
      for (int n = 0; n < outputs; ++n) sums[n] = sums[n] * a[n] + c;
    };
    KARYON_UNROLL
    for (int k = 1; k < Degree; ++k) take(k);
    if constexpr (Degree == unrolled_degree) {
      KARYON_NO_UNROLL
      for (int k = Degree; k < branch.count; ++k) take(k);
    }
    KARYON_UNROLL
    for (int n = 0; n < outputs; ++n) gains[n] = sums[n] * a[n] + gains[n];
  }
};

}  // namespace karyon::detail::volterra_kernels
