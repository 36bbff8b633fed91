#pragma once

namespace karyon::detail {

/// The caller's execution space instance with its type erased, so that each kernel is compiled once
/// for all host spaces. Kokkos enables at most one space of each kind.
struct Executor {
  enum class Kind { device, host, serial };

  Kind kind;
  const void* instance;
};

/// Launches once from each file of the library, so that later launches can be captured in a graph.
void make_first_launches(Executor exec);

}  // namespace karyon::detail
