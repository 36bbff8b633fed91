// The checks that the one-shot call and the plan share.
#pragma once

#include <karyon/volterra/calls.hpp>

#include "support/checks.hpp"
#include "volterra/outline.hpp"

namespace karyon::detail::volterra_kernels {

inline constexpr Index max_memory = 1 << 30;
inline constexpr Index max_channels = 1 << 30;
inline constexpr Index max_kernel_size = Index{1} << 32;
inline constexpr Index max_past_size = Index{1} << 52;

inline constexpr std::array term_names{"constant", "first", "second", "third"};

template <class T>
bool is_per_channel(const VolterraTerm<T>& term) {
  return term.kind == VolterraTerm<T>::Kind::per_channel;
}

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

/// Each term that has a kernel for each channel has `channels` of them.
template <class T>
void check_channels(const Checks& check, const VolterraTerms<T>& terms, Index channels) {
  check.require(channels >= 0 && channels <= max_channels, "there are ", channels,
                " channels; expected 0 to ", max_channels);
  for (int order = 0; order <= 3; ++order) {
    const Index found = terms[order].coefficients.extent[0];
    check.require(!is_per_channel(terms[order]) || found == channels, term_names[order], " is for ",
                  found, " channels; expected ", channels);
  }
}

inline void check_mode(const Checks& check, VolterraMode mode) {
  check.require(mode >= VolterraMode::valid && mode <= VolterraMode::full, "mode is ",
                static_cast<int>(mode), "; expected a VolterraMode");
}

/// Where x lies in a signal that may be longer.
struct Part {
  Index before = 0;  ///< samples
  bool last = true;

  /// Counted from the start of x.
  [[nodiscard]] Index time_of_first_output(Index memory, VolterraMode mode) const {
    return mode == VolterraMode::valid ? std::max<Index>(memory - 1 - before, 0) : 0;
  }
  [[nodiscard]] Index outputs(Index samples, Index memory, VolterraMode mode) const {
    if (mode == VolterraMode::full && last) return samples + memory - 1;
    return std::max<Index>(samples - time_of_first_output(memory, mode), 0);
  }
};

/// Returns the time of the first output.
template <class T>
Index check_signals(const Checks& check, const VolterraCall<T>& call, Index memory,
                    VolterraMode mode, Part part = {}) {
  check_mode(check, mode);
  const Index outputs = part.outputs(call.x.extent[1], memory, mode);
  const auto only_channel = []<class U>(const Strided<U, 2>& view) {
    return Strided<U, 1>{view.data, {view.extent[1]}, {view.stride[1]}};
  };
  if (call.has_channels) {
    check.input("x", call.x);
    check.output("y", call.y, {call.x.extent[0], outputs});
  } else {
    check.input("x", only_channel(call.x));
    check.output("y", only_channel(call.y), {outputs});
  }
  check.disjoint("y", call.y, "x", call.x);
  return part.time_of_first_output(memory, mode);
}

}  // namespace karyon::detail::volterra_kernels
