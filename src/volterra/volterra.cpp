// The one-shot call.
#include "volterra/algorithms.hpp"
#include "volterra/checks.hpp"

namespace karyon::detail {

template <class T>
void VolterraCall<T>::filter(const VolterraTerms<T>& terms, VolterraOptions options,
                             bool bare) const {
  using namespace volterra_kernels;
  const Checks check("karyon::volterra");
  const auto name = [&](int order) { return bare ? "kernel" : term_names[order]; };
  for (int order = 0; order <= 3; ++order) check_term(check, name(order), terms[order], order);
  const Index first_time = check_signals(check, *this, memory_of(terms), options.mode);
  check_channels(check, terms, x.extent[0]);
  for (int order = 0; order <= 3; ++order) {
    if (is_in_a_view(terms[order])) check.disjoint("y", y, name(order), terms[order].coefficients);
  }
  if (y.size() == 0) return;

  const Region region("karyon::volterra::filter");
  const Outline outline = outline_of(exec, terms, options.baseband);
  filter_once(exec, terms, outline, Signals<T>{x, y, {}, first_time - outline.least_delay});
}

#define KARYON_INSTANTIATE(T) template struct VolterraCall<T>;
KARYON_FOR_EACH_VOLTERRA_NUMBER(KARYON_INSTANTIATE)
#undef KARYON_INSTANTIATE

}  // namespace karyon::detail
