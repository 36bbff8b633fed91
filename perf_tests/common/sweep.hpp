// Random workloads of one family, each timed against its limit, to find cliffs.
#pragma once

#include <iosfwd>

#include "common/catalogue.hpp"
#include "common/limits.hpp"

namespace karyon::check {

struct Sweep {
  const Family* family;
  int seed;
  int shapes;
  Index bytes = filling_size(Index{1} << 28);

  /// It does not depend on the shapes before it.
  [[nodiscard]] WorkloadEntry shape(int number) const {
    Draw draw(seed, number, bytes);
    return family->draw(draw);
  }
};

/// Writes each shape to `progress` as it runs, and then the median score and the ten worst shapes
/// to `out`. Returns whether every result was right.
bool run_sweep(const Sweep& sweep, const Limits& limits, std::ostream& out, std::ostream& progress);

}  // namespace karyon::check
