#pragma once

namespace karyon::detail {

/// The caller's execution space instance with its type erased, so that each kernel is compiled once
/// for all host spaces. Kokkos enables at most one space of each kind.
struct Executor {
  enum class Kind { device, host, serial };

  Kind kind;
  const void* instance;
};

class Ranks;

}  // namespace karyon::detail
