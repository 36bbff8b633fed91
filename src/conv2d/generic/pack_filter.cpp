// Repacking the filter in the order in which a method reads it.
#include "backend/spaces.hpp"
#include "conv2d/packing.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

/// A thread takes one filter's bias, or a run of terms for a run of a pack's filters.
template <class T>
struct PackFilter {
  Strided<const T, 6> taps;
  Strided<const T, 1> bias;
  Strided<T, 7> weights;
  Strided<T, 1> packed_bias;
  Index terms;
  Index term_run;
  Index filter_run;

  [[nodiscard]] Index threads() const {
    const auto& extent = weights.extent;
    if (weights.size() == 0) return packed_bias.extent[0];
    return packed_bias.extent[0] +
           extent[0] * extent[1] * ceil_div(terms, term_run) * (extent[6] / filter_run);
  }

  KOKKOS_FUNCTION void operator()(Index thread) const {
    if (thread < packed_bias.extent[0]) {
      packed_bias(thread) = bias.extent[0] > 0 ? bias(thread) : 0;
      return;
    }
    thread -= packed_bias.extent[0];
    const auto& extent = weights.extent;
    const Index first_in_pack = pop_digit(thread, extent[6] / filter_run) * filter_run;
    Index term = pop_digit(thread, ceil_div(terms, term_run)) * term_run;
    const Index pack = pop_digit(thread, extent[1]);
    const Index group = thread;
    const Index first_filter = pack * extent[6] + first_in_pack;
    const Index filters = smaller(taps.extent[1] - first_filter, filter_run);
    Index left = smaller(terms - term, term_run);
    Index s = pop_digit(term, extent[5]);
    Index r = pop_digit(term, extent[4]);
    Index t = pop_digit(term, extent[3]);
    for (Index c = term; left > 0; --left) {
      T* const to = &weights(group, pack, c, t, r, s, first_in_pack);
      const T* const from = &taps(group, 0, c, t, r, s);
      for (Index k = 0; k < filter_run; ++k)
        to[k] = k < filters ? from[(first_filter + k) * taps.stride[1]] : 0;
      if (wraps(s, extent[5]) && wraps(r, extent[4]) && wraps(t, extent[3])) ++c;
    }
  }
};

}  // namespace

template <class T>
void pack_filter(Executor exec, const Filter<T>& given, const Strided<T, 7>& weights,
                 const Strided<T, 1>& bias) {
  // A host thread would spend most of its time on finding short runs.
  const bool on_gpu = exec.kind == Executor::Kind::device;
  const auto& extent = weights.extent;
  const PackFilter<T> kernel{given.taps,
                             given.bias,
                             weights,
                             bias,
                             extent[2] * extent[3] * extent[4] * extent[5],
                             on_gpu ? 4 : 1024,
                             on_gpu ? 1 : extent[6]};
  for_each_index(exec, "karyon::conv2d::pack_filter", kernel.threads(), kernel);
}

KARYON_INSTANTIATE(KARYON_REALS, pack_filter)

}  // namespace karyon::detail::conv2d_kernels
