#include "volterra/checks.hpp"

namespace karyon::detail::volterra_kernels {

namespace {

constexpr std::array term_names{"constant", "first", "second", "third"};

template <class T>
bool is_in_a_view(const VolterraTerm<T>& term) {
  return is_per_channel(term) || term.kind == VolterraTerm<T>::Kind::shared;
}

template <class T>
void check_term(const Checks& check, const char* name, const VolterraTerm<T>& term, int order) {
  if (!is_in_a_view(term)) return;
  check.input(name, term.coefficients);
  const Index* const extent = term.coefficients.extent + 1;
  check.require(order == 0 || *std::max_element(extent, extent + order) > 0,
                "the largest extent of ", name, " is 0; expected at least 1");
  for (int axis = 0; axis < order; ++axis) {
    check.require(term.delay[axis] >= 0, "delay[", axis, "] of ", name, " is ", term.delay[axis],
                  "; expected at least 0");
    check.require(term.delay[axis] + extent[axis] <= max_memory, "the delay plus extent of axis ",
                  axis, " of ", name, " is ", term.delay[axis] + extent[axis],
                  "; expected at most ", max_memory);
  }
  const Index size = extent[0] * extent[1] * extent[2];
  check.require(size <= max_kernel_size, name, " has ", size, " coefficients; expected at most ",
                max_kernel_size);
}

/// What set_coefficients may not change, in words.
template <class T>
std::string shape_of(const VolterraTerm<T>& term, int order) {
  if (term.kind == VolterraTerm<T>::Kind::absent) return "absent";
  std::ostringstream words;
  if (is_per_channel(term)) {
    words << "for " << term.coefficients.extent[0] << " channels";
  } else {
    words << "shared";
  }
  for (int axis = 0; axis < order; ++axis)
    words << (axis == 0 ? ", with extents (" : ", ") << term.coefficients.extent[axis + 1];
  for (int axis = 0; axis < order; ++axis)
    words << (axis == 0 ? ") and delays (" : ", ") << term.delay[axis];
  return words.str() + (order > 0 ? ")" : "");
}

template <class T>
bool same_shape(const VolterraTerm<T>& a, const VolterraTerm<T>& b) {
  constexpr auto absent = VolterraTerm<T>::Kind::absent;
  return (a.kind == absent) == (b.kind == absent) && is_per_channel(a) == is_per_channel(b) &&
         std::equal(a.delay, a.delay + 3, b.delay) &&
         std::equal(a.coefficients.extent, a.coefficients.extent + 4, b.coefficients.extent);
}

}  // namespace

template <class T>
void check_terms(const Checks& check, const VolterraTerms<T>& terms, bool bare) {
  for (int order = 0; order <= 3; ++order)
    check_term(check, bare ? "kernel" : term_names[order], terms[order], order);
}

template <class T>
void check_same_shapes(const Checks& check, const VolterraTerms<T>& terms,
                       const VolterraTerms<T>& own) {
  for (int order = 0; order <= 3; ++order) {
    if (same_shape(terms[order], own[order])) continue;
    check.fail(std::string(term_names[order]) + " is " + shape_of(terms[order], order) +
               "; expected it " + shape_of(own[order], order));
  }
}

template <class T>
void check_fitted_kernels(const Checks& check, const VolterraTerms<T>& terms) {
  for (int order = 0; order <= 3; ++order) {
    check.require(terms[order].kind != VolterraTerm<T>::Kind::value,
                  "constant is a number; expected a View of rank 0 for the fit to write");
    check.require(!is_per_channel(terms[order]), term_names[order],
                  " has a kernel for each channel; expected one, so fit each channel on its own");
  }
}

template <class T>
void check_written_kernels(const Checks& check, const VolterraTerms<T>& terms) {
  for (int order = 0; order <= 3; ++order) {
    if (!is_in_a_view(terms[order])) continue;
    const auto& kernel = terms[order].coefficients;
    check.require(terms[order].is_writable, term_names[order],
                  " is a View of const; expected one that the fit can write");
    check.output(term_names[order], kernel,
                 {1, kernel.extent[1], kernel.extent[2], kernel.extent[3]});
    for (int lower = 0; lower < order; ++lower) {
      if (is_in_a_view(terms[lower]))
        check.disjoint(term_names[order], kernel, term_names[lower], terms[lower].coefficients);
    }
  }
}

void check_envelope_terms(const Checks& check, std::span<const EnvelopeTerm> terms) {
  check.require(std::ssize(terms) <= max_envelope_terms, "there are ", terms.size(),
                " terms; expected at most ", max_envelope_terms);
  for (const EnvelopeTerm& term : terms) {
    const auto number = &term - terms.data();
    check.require(term.power >= 0 && term.power <= max_envelope_power, "the power of term ", number,
                  " is ", term.power, "; expected 0 to ", max_envelope_power);
    for (const int delay : {term.delay, term.envelope_delay})
      check.require(delay >= -max_envelope_delay && delay <= max_envelope_delay, "term ", number,
                    " has a delay of ", delay, "; expected ", -max_envelope_delay, " to ",
                    max_envelope_delay);
  }
}

void check_channel_count(const Checks& check, Index channels) {
  check.require(channels >= 0 && channels <= max_channels, "there are ", channels,
                " channels; expected 0 to ", max_channels);
}

void check_plan_channels(const Checks& check, Index found, Index own) {
  check.require(found == own, "x has ", found, " channels; expected the plan's ", own);
}

void check_past(const Checks& check, Index channels, Index memory) {
  check.require(channels * memory <= max_past_size, "the channels times the memory are ",
                channels * memory, "; expected at most ", max_past_size);
}

template <class T>
void check_channels(const Checks& check, const VolterraTerms<T>& terms, Index channels) {
  check_channel_count(check, channels);
  for (int order = 0; order <= 3; ++order) {
    const Index found = terms[order].coefficients.extent[0];
    check.require(!is_per_channel(terms[order]) || found == channels, term_names[order], " is for ",
                  found, " channels; expected ", channels);
  }
}

void check_mode(const Checks& check, VolterraMode mode) {
  check.require(mode >= VolterraMode::valid && mode <= VolterraMode::full, "mode is ",
                static_cast<int>(mode), "; expected a VolterraMode");
}

template <class T>
void check_signals(const Checks& check, const VolterraOperands<T>& signals, Index outputs) {
  if (signals.has_channels) {
    check.input("x", signals.x);
    check.output("y", signals.y, {signals.x.extent[0], outputs});
  } else {
    check.input("x", Footprint(signals.x).axes(1, 1));
    check.output("y", Footprint(signals.y).axes(1, 1), {outputs});
  }
  check.disjoint("y", signals.y, "x", signals.x);
}

template <class T>
void check_call(const Checks& check, const VolterraCall<T>& call, Index outputs) {
  check_mode(check, call.options.mode);
  check_signals<T>(check, call, outputs);
  check_channels(check, call.terms, call.x.extent[0]);
  for (int order = 0; order <= 3; ++order) {
    if (is_in_a_view(call.terms[order]))
      check.disjoint("y", call.y, call.bare ? "kernel" : term_names[order],
                     call.terms[order].coefficients);
  }
}

KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, check_terms)
KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, check_same_shapes)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, check_fitted_kernels)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, check_written_kernels)
KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, check_channels)
KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, check_signals)
KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, check_call)

}  // namespace karyon::detail::volterra_kernels
