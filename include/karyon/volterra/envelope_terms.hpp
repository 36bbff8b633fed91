#pragma once

#include <vector>

namespace karyon {

/// x(t - delay) |x(t - envelope_delay)|^power. A negative delay leads, and |0|^0 is 1.
struct EnvelopeTerm {
  int delay;
  int envelope_delay;
  int power;

  bool operator==(const EnvelopeTerm&) const = default;
};

struct MemoryPolynomialOptions {
  /// Leaves out the even orders, whose powers are odd.
  bool odd_orders = false;
  /// The cross terms have envelopes that lag by up to so many samples, and lead by up to so many.
  int lagging = 0;
  int leading = 0;
  int first_delay = 0;
};

/// For each of `memory` delays m in turn: (m, m, 0), and then for each c from -leading to lagging,
/// (m, m + c, power) with the powers from 1 to order - 1.
std::vector<EnvelopeTerm> memory_polynomial_terms(int memory, int order,
                                                  const MemoryPolynomialOptions& options = {});

}  // namespace karyon
