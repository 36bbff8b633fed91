// A plan as the library sees it: a setup, which only the library can read, and memory.
#pragma once

#include <karyon/detail/strided.hpp>

#include <cstddef>
#include <memory>

namespace karyon::detail {

/// A plan's memory, and each part of it, begins on a multiple of this.
inline constexpr Index plan_alignment = 128;

/// A checked setup, and the memory that it asks for.
template <class Setup>
struct SizedSetup {
  std::shared_ptr<const Setup> setup;
  Index bytes = 0;
};

template <class Setup>
struct PlanState {
  const Setup* setup;  ///< null in a plan that was moved from
  std::byte* memory;
};

}  // namespace karyon::detail
