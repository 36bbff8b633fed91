// How fast this machine can move and multiply, and so the least time that a workload can take.
#pragma once

#include <algorithm>

#include "common/workload.hpp"

namespace karyon::check {

struct Limits {
  double bytes_per_second;  ///< of a large copy, read plus written
  double float_multiply_adds_per_second;
  double double_multiply_adds_per_second;
  double word_products_per_second;

  [[nodiscard]] double seconds(const Cost& cost) const {
    const double rate =
        cost.in_float ? float_multiply_adds_per_second : double_multiply_adds_per_second;
    return std::max({cost.bytes / bytes_per_second, cost.multiply_adds / rate,
                     cost.word_products / word_products_per_second});
  }
};

Limits measure_limits();

/// The time of an empty kernel and a fence.
double launch_seconds();

/// Keeps one host thread's vector units busy for `rounds` rounds, and returns its multiply-adds.
/// For std::uint64_t, those are word products.
template <class T>
double spin_host_vectors(int rounds);

}  // namespace karyon::check
