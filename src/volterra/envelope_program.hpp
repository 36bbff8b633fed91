// How the library holds a memory polynomial: as a list of steps, which read their coefficients in
// order. With a(t) = |x(t)|, it is
//
//   y(t) = sum over delays d of x(t - d) (c + sum over branches e of a polynomial in a(t - e))
#pragma once

#include <karyon/volterra/envelope_terms.hpp>

#include <span>

#include "volterra/term_layout.hpp"

namespace karyon::detail::volterra_kernels {

/// The most delays from the first to the last of a pass.
inline constexpr int max_pass_span = 256;

/// The steps that share one staging of samples, and one of envelopes.
struct EnvelopePass {
  Lags samples;
  Lags envelopes;  ///< may be none
  int first_step;
  int first_slot;
  int delays = 0;
  int degree = 0;  ///< of all its branches, or -1 if they differ
};

/// A delay, with one coefficient and `count` branches after it; or a branch, with `count`
/// coefficients from the highest power down.
struct alignas(8) EnvelopeStep {
  int place;  ///< of what output 0 reads, from the oldest that is staged
  int count;
};

/// All the delays that any term reads, and 0.
Lags lags_of(std::span<const EnvelopeTerm> terms);

struct EnvelopeProgram {
  std::vector<EnvelopePass> passes;
  std::vector<EnvelopeStep> steps;
  /// The coefficient in slot s is the sum of those of the terms sources[sources[s]] to
  /// sources[sources[s + 1] - 1]. A power that is missing from a branch has none.
  std::vector<int> sources;
  int slots = 0;
  int span = 1;             ///< the longest of any pass
  bool even_powers = true;  ///< the polynomials are then in a^2
  Lags lags;

  explicit EnvelopeProgram(std::span<const EnvelopeTerm> terms);
};

}  // namespace karyon::detail::volterra_kernels
