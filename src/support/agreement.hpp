// How ranks fail together. Between two collective steps, nothing may throw outside agree().
#pragma once

#include <karyon/mpi/ranks.hpp>

#include <functional>
#include <initializer_list>

#include "support/checks.hpp"

namespace karyon::detail {

/// An argument that all ranks must share.
struct Shared {
  const char* name;
  double value;
  bool shown = true;  ///< or else it is a code, which would tell the caller nothing
};

/// Runs `step` on this rank. Then throws on every rank if it threw on any, with the lowest such
/// rank's message, or if the ranks differ in a `shared` value.
void agree(const Checks& check, const Ranks& ranks, std::initializer_list<Shared> shared,
           const std::function<void()>& step);

/// A code for a sequence of numbers, which a double holds.
class Fingerprint {
 public:
  void add(double number);
  [[nodiscard]] double value() const { return static_cast<double>(state_ >> 11); }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace karyon::detail
