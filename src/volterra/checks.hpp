// The checks that the one-shot call and the plan share.
#pragma once

#include <karyon/volterra/detail/envelope_calls.hpp>

#include "core/checks.hpp"
#include "volterra/series_layout.hpp"

namespace karyon::detail::volterra_kernels {

inline constexpr Index max_memory = 1 << 30;
inline constexpr Index max_channels = 1 << 30;
inline constexpr Index max_kernel_size = Index{1} << 32;
inline constexpr Index max_past_size = Index{1} << 52;
inline constexpr int max_envelope_terms = 1 << 20;
inline constexpr int max_envelope_delay = 1 << 28;
inline constexpr int max_envelope_power = 64;

template <class T>
bool is_per_channel(const VolterraTerm<T>& term) {
  return term.kind == VolterraTerm<T>::Kind::per_channel;
}

/// `bare` says that the caller gave one kernel, and not a series.
template <class T>
void check_terms(const Checks& check, const VolterraTerms<T>& terms, bool bare = false);

/// The terms have the kinds, extents and delays of `own`.
template <class T>
void check_same_shapes(const Checks& check, const VolterraTerms<T>& terms,
                       const VolterraTerms<T>& own);

/// A fit takes one kernel for each order, in a View.
template <class T>
void check_fitted_kernels(const Checks& check, const VolterraTerms<T>& terms);
template <class T>
void check_written_kernels(const Checks& check, const VolterraTerms<T>& terms);

void check_envelope_terms(const Checks& check, std::span<const EnvelopeTerm> terms);

void check_channel_count(const Checks& check, Index channels);
void check_plan_channels(const Checks& check, Index found, Index own);
void check_past(const Checks& check, Index channels, Index memory);

/// Each term that has a kernel for each channel has `channels` of them.
template <class T>
void check_channels(const Checks& check, const VolterraTerms<T>& terms, Index channels);

void check_mode(const Checks& check, VolterraMode mode);

template <class T>
void check_signals(const Checks& check, const VolterraOperands<T>& signals, Index outputs);

/// All else of a one-shot call whose terms are checked.
template <class T>
void check_call(const Checks& check, const VolterraCall<T>& call, Index outputs);

}  // namespace karyon::detail::volterra_kernels
