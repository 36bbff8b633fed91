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
  const double& value;  ///< read after the step, which may work it out
  bool shown = true;    ///< or else it is a code, which would tell the caller nothing
};

/// Runs `step` on this rank. Then throws on every rank if it threw on any, with the lowest such
/// rank's message, or if the ranks differ in a `shared` value.
void agree(const Checks& check, const Ranks& ranks, std::initializer_list<Shared> shared,
           const std::function<void()>& step);

}  // namespace karyon::detail
