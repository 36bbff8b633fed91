#pragma once

#include <algorithm>

#include "common/catalogue.hpp"

namespace karyon::check {

enum class VolterraUse { one_shot, plan, stream };

struct VolterraShape {
  Index samples;
  int d;
  VolterraUse use = VolterraUse::one_shot;
  int order = 3;
  bool series = false;  ///< with every lower order too
  bool baseband = false;
  Index channels = 1;
  Layout layout = Layout::right;
  bool own_kernels = false;
  std::array<int, 3> shorter = {};  ///< than d, for each axis
  std::array<int, 3> delay = {};

  [[nodiscard]] bool has_term(int of_order) const {
    return of_order == order || (of_order < order && series);
  }
  [[nodiscard]] int extent(int axis, int of_order) const {
    return axis < of_order ? d - shorter[axis] : 1;
  }
  [[nodiscard]] int memory() const {
    int most = 1;
    for (int axis = 0; axis < order; ++axis)
      most = std::max(most, delay[axis] + extent(axis, order));
    return most;
  }
  /// The distinct products of samples in all terms, each of which takes a multiply-add.
  [[nodiscard]] double products() const;
};

/// Instantiated for each scalar that the family takes.
template <class T>
WorkloadEntry volterra_entry(Size size, const VolterraShape& shape);

}  // namespace karyon::check
