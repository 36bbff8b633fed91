// How ranks fail together. Between two collective steps, nothing may throw outside
// run_collectively().
#pragma once

#include <karyon/mpi/detail/ranks.hpp>

#include <functional>
#include <initializer_list>

#include "core/checks.hpp"

namespace karyon::detail {

/// An argument that all ranks must share.
struct CommonArgument {
  const char* name;
  const double& value;  ///< read after the step, which may work it out
  bool shown = true;    ///< or else it is a code, which would tell the caller nothing
};

/// Runs `step` on this rank. Then throws on every rank if it threw on any, with the lowest such
/// rank's message, or if the ranks differ in a `common` value.
void run_collectively(const Checks& check, const Ranks& ranks,
                      std::initializer_list<CommonArgument> common,
                      const std::function<void()>& step);

}  // namespace karyon::detail
