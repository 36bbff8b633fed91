// The sum over a series that is packed in rows, for a few consecutive outputs at once. Output n
// sees at lag i what output 0 sees at lag i - n, so one short window of samples serves a whole
// block from registers, and each coefficient that is loaded serves every output.
#pragma once

#include "support/shared_math.hpp"
#include "volterra/algorithms.hpp"

namespace karyon::detail::volterra_kernels {

// `Thread` says how one back end computes. It has
//   Number, Value   a coefficient; and a sample, which on the host is a vector of them
//   outputs, width  how many of those it takes at once, and its longest row
//   load(sample)    a Value
//   row<Width>(h)   something whose `value[i]` is coefficient i of the row at h
//   spread(number)  as a Value

/// sums[n] = sum_i h[i] x_i over a row, where window[outputs - 1 - n + i] is x_i of output n.
template <class Thread, int Width>
KARYON_INLINE void multiply_row(const typename Thread::Number* h,
                                const typename Thread::Value* window,
                                typename Thread::Value (&sums)[Thread::outputs]) {
  const auto row = Thread::template row<Width>(h);
  KARYON_UNROLL
  for (int i = 0; i < Width; ++i) {
    const auto coefficient = Thread::spread(row.value[i]);
    KARYON_UNROLL
    for (int n = 0; n < Thread::outputs; ++n) {
      const auto& x = window[Thread::outputs - 1 - n + i];
      sums[n] = i == 0 ? coefficient * x : add_product(sums[n], coefficient, x);
    }
  }
}

template <class T>
KARYON_INLINE constexpr int padded_width(int width) {
  return round_up(width, row_packet<T>);
}

/// Some blocks of one nest, and the lags whose samples are staged for them.
struct Pass {
  int order;
  int first_block;
  int end_block;
  Lags lags;
};

/// The passes that take a series in rows. They share one staging if the whole series fits in it.
/// If not, each order has its own, and order 1 as many as it needs.
template <class Thread>
class Passes {
 public:
  KARYON_INLINE explicit Passes(const Outline& series) : series_(series) {}

  [[nodiscard]] KARYON_INLINE int count() const {
    return 2 + ceil_div(series_.nests[1].blocks, max_blocks);
  }

  KARYON_INLINE Pass operator[](int number) const {
    const Nest& nest = series_.nests[larger(3 - number, 1)];
    Pass pass{nest.order, 0, nest.blocks, nest.hull()};
    if (number >= 2) {
      pass.first_block = (number - 2) * max_blocks;
      pass.end_block = smaller(pass.first_block + max_blocks, nest.blocks);
      pass.lags = nest.inner.part(nest.inner.begin + pass.first_block * Thread::width,
                                  max_blocks * Thread::width);
    }
    if (series_.span <= max_span) pass.lags = {0, series_.span};
    return pass;
  }

 private:
  static constexpr int max_span = max_staged_span<typename Thread::Number>;
  static constexpr int max_blocks = max_span / Thread::width;

  const Outline& series_;
};

template <class Thread>
class RowSum {
 public:
  using Number = typename Thread::Number;
  using Value = typename Thread::Value;
  static constexpr int outputs = Thread::outputs;

  Value y[outputs];

  /// Adds every `parts`-th block of a pass. `newest` is where output 0 has its sample at lag 0.
  /// `ones` has a 1 for each output, and stands in for the factors that a term does not have, so
  /// that one code serves every order.
  KARYON_INLINE void add(const Packed<Number>& series, const Pass& pass, Index channel,
                         const Value* newest, const Value* ones, int part = 0, int parts = 1) {
    const Nest& nest = series.nests[pass.order];
    const Factors x{newest, pass.order == 3 ? newest : ones, pass.order >= 2 ? newest : ones,
                    RealOf<Number>(nest.conjugates ? -1 : 1)};
    const Number* const h = series.coefficients_of(nest, channel);
    const Block* const blocks = series.table + nest.first_block;
    for (int b = pass.first_block + part; b < pass.end_block; b += parts) {
      const Block block = blocks[b];
      add_block<1, Thread::width>(block, h + block.offset, x);
    }
  }

 private:
  struct Factors {
    const Value* inner;
    const Value* middle;
    const Value* outer;
    RealOf<Number> outer_sign;  ///< of the imaginary part
  };

  /// Each width has its own code, so that no multiply-add is spent on a zero.
  template <int Least, int Most>
  KARYON_INLINE void add_block(const Block& block, const Number* h, const Factors& x) {
    if constexpr (Least == Most) {
      add_rows<Least>(block, h, x);
    } else if (constexpr int half = (Least + Most) / 2; block.inner.size() <= half) {
      add_block<Least, half>(block, h, x);
    } else {
      add_block<half + 1, Most>(block, h, x);
    }
  }

  template <int Width>
  KARYON_INLINE void add_rows(const Block& block, const Number* h, const Factors& x) {
    Value window[Width + outputs - 1];
    KARYON_UNROLL_BY(64)
    for (int k = 0; k < Width + outputs - 1; ++k)
      window[k] = Thread::load(x.inner - block.inner.begin + outputs - 1 - k);

    Value middle[outputs] = {};
    KARYON_NO_UNROLL
    for (int l = block.outer.begin; l < block.outer.end; ++l, h += padded_width<Number>(Width)) {
      Value sums[outputs];
      multiply_row<Thread, Width>(h, window, sums);
      KARYON_UNROLL
      for (int n = 0; n < outputs; ++n) {
        Value x_l = Thread::load(x.outer - l + n);
        if constexpr (is_complex<Value>) x_l.im *= x.outer_sign;
        middle[n] = add_product(middle[n], sums[n], x_l);
      }
    }
    KARYON_UNROLL
    for (int n = 0; n < outputs; ++n)
      y[n] = add_product(y[n], middle[n], Thread::load(x.middle - block.middle.begin + n));
  }
};

}  // namespace karyon::detail::volterra_kernels
