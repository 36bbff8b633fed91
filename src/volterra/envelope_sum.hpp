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

/// z a + c. Left to itself, nvcc would join the additions of several branches, and fuse none.
template <class Value>
KARYON_INLINE Value scale_and_add(const Value& z, const RealOf<Value>& a, const Value& c) {
  if constexpr (is_complex<Value>) {
    return {scale_and_add(z.re, a, c.re), scale_and_add(z.im, a, c.im)};
  } else {
#ifdef KARYON_HOST_KERNELS
    return z * a + c;
#else
    return std::fma(z, a, c);
#endif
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

  /// Most passes have one low degree in all their branches, and get a loop that is unrolled for it.
  template <int Degree = 4, class Number>
  KARYON_INLINE void add(const Window& window, const EnvelopePass& pass, const EnvelopeStep* steps,
                         const Number* slots) {
    if constexpr (Degree > 0) {
      if (pass.degree != Degree) return add<Degree - 1>(window, pass, steps, slots);
    }
    const EnvelopeStep* step = steps + pass.first_step;
    const Number* slot = slots + pass.first_slot;
    KARYON_NO_UNROLL
    for (int delays = pass.delays; delays > 0; --delays) {
      const EnvelopeStep delay = *step++;
      const Value linear = Window::coefficient(slot++);
      Value gains[outputs];
      if (delay.count == 0) {
        add_gains(window, delay, [&](int /*n*/) { return linear; });
        continue;
      }
      add_branch<Degree>(window, *step++, slot, gains, [&](int /*n*/) { return linear; });
      KARYON_NO_UNROLL
      for (int left = delay.count - 1; left > 0; --left)
        add_branch<Degree>(window, *step++, slot, gains, [&](int n) { return gains[n]; });
      add_gains(window, delay, [&](int n) { return gains[n]; });
    }
  }

 private:
  template <class Gain>
  KARYON_INLINE void add_gains(const Window& window, EnvelopeStep delay, const Gain& gain) {
    KARYON_UNROLL
    for (int n = 0; n < outputs; ++n)
      y[n] = add_product(y[n], gain(n), window.sample(delay.place, n));
  }

  /// By Horner's rule, and moves `slot` on. A degree of 0 stands for any.
  template <int Degree, class Number, class Before>
  KARYON_INLINE static void add_branch(const Window& window, EnvelopeStep branch,
                                       const Number*& slot, Value (&gains)[outputs],
                                       const Before& before) {
    RealOf<Value> a[outputs];
    Value sums[outputs];
    const Value highest = Window::coefficient(slot++);
    KARYON_UNROLL
    for (int n = 0; n < outputs; ++n) {
      a[n] = window.envelope(branch.place, n);
      sums[n] = highest;
    }
    const auto take_next = [&] {
      const Value c = Window::coefficient(slot++);
      KARYON_UNROLL
      for (int n = 0; n < outputs; ++n) sums[n] = scale_and_add(sums[n], a[n], c);
    };
    if constexpr (Degree > 0) {
      KARYON_UNROLL
      for (int k = 1; k < Degree; ++k) take_next();
    } else {
      KARYON_NO_UNROLL
      for (int left = branch.count - 1; left > 0; --left) take_next();
    }
    KARYON_UNROLL
    for (int n = 0; n < outputs; ++n) gains[n] = scale_and_add(sums[n], a[n], before(n));
  }
};

}  // namespace karyon::detail::volterra_kernels
