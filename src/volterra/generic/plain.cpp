// The kernels that every back end shares: the plain filter, and the steps around any filter.
#include "core/copy.hpp"
#include "volterra/kernels.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

/// One thread for each output and part, which reads its samples where they lie.
template <class T>
struct FilterPlainly {
  Packed<T> series;
  Signals<T> signals;
  Sums<T> sums;

  [[nodiscard]] KOKKOS_FUNCTION T sum_of(const TermLayout& term, const Block block, Index channel,
                                         Index time) const {
    const auto x = [&](int lag) { return signals.sample(channel, time - lag); };
    T x_i[larger(device_row_width<T>, host_row_width<T>)];
    for (int i = 0; i < block.inner.size(); ++i) x_i[i] = x(block.inner.begin + i);
    const T* row = series.coefficients_of(term, channel) + block.offset +
                   (term.row_pitch(block) - block.inner.size());
    T total = {};
    for (int l = block.outer.begin; l < block.outer.end; ++l, row += term.row_pitch(block)) {
      T sum = {};
      for (int i = 0; i < block.inner.size(); ++i) sum = add_product(sum, row[i], x_i[i]);
      if (term.order == 1) return sum;
      total = add_product(total, sum, term.conjugates ? conjugate(x(l)) : x(l));
    }
    return term.order == 3 ? add_product(T{}, total, x(block.middle.begin)) : total;
  }

  KOKKOS_FUNCTION void operator()(Index thread) const {
    Index channel = signals.interleaved() ? pop_digit(thread, signals.channels()) : 0;
    const Index n = pop_digit(thread, signals.length());
    if (!signals.interleaved()) channel = pop_digit(thread, signals.channels());
    const Index part = thread;

    T y = part == 0 ? series.constant(channel) : T{};
    for (int order = 1; order <= 3; ++order) {
      const TermLayout term = series.terms[order];
      for (Index b = part; b < term.blocks; b += sums.extent[0])
        y = y + sum_of(term, series.table[term.first_block + b], channel, signals.first_time + n);
    }
    sums(part, channel, n) = y;
  }
};

/// Adds the parts in a fixed order, so that the result repeats bit for bit.
template <class T>
struct AddParts {
  Sums<T> sums;
  Strided<T, 2> y;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Index n = pop_digit(thread, y.extent[1]);
    T total = {};
    KARYON_UNROLL_BY(16)
    for (Index part = 0; part < sums.extent[0]; ++part) total = total + sums(part, thread, n);
    y(thread, n) = total;
  }
};

/// The past moves down by the length of x. A thread takes the places that lie `step` apart, from
/// the oldest on. That is 1 or the length, so none is overwritten before it is read.
template <class T>
struct Advance {
  Signals<T> signals;
  Index step;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Index length = signals.x.extent[1];
    const Index kept = signals.past.extent[1];
    Index place = step == 1 ? 0 : pop_digit(thread, smaller(step, kept));
    T* const past = &signals.past(thread, 0);
    for (; place < kept - length; place += step) past[place] = past[place + length];
    const Strided<const T, 2> x = signals.x;
    for (; place < kept; place += step) past[place] = x(thread, length - kept + place);
  }
};

}  // namespace

template <class T>
void filter_plainly(Executor exec, const Packed<T>& series, const Signals<T>& signals,
                    Sums<T> sums) {
  for_each_index(exec, "karyon::volterra::filter_plainly", sums.size(),
                 FilterPlainly<T>{series, signals, sums});
}

template <class T>
void add_parts(Executor exec, Sums<T> sums, Strided<T, 2> y) {
  for_each_device_index(exec, "karyon::volterra::add_parts", y.size(), AddParts<T>{sums, y});
}

template <class T>
void advance(Executor exec, const Signals<T>& signals) {
  const Index step = on_device(exec) ? signals.x.extent[1] : smaller<Index>(signals.x.extent[1], 1);
  const Index threads = signals.channels() * smaller(step, signals.past.extent[1]);
  if (threads > 0)
    for_each_index(exec, "karyon::volterra::advance", threads, Advance<T>{signals, step});
}

template <class T>
void forget(Executor exec, std::span<T> past) {
  clear_elements(exec, "karyon::volterra::forget", past);
}

KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, filter_plainly)
KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, add_parts)
KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, advance)
KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, forget)

}  // namespace karyon::detail::volterra_kernels
