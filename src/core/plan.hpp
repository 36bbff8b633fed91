// The library's side of every plan. A one-shot call makes the same setup, over a Workspace.
#pragma once

#include <karyon/detail/plan_state.hpp>

#include <span>
#include <utility>

#include "backend/scalar.hpp"
#include "core/checks.hpp"

namespace karyon::detail {

/// An array in a plan's memory.
template <class T>
struct MemoryPart {
  Index offset = 0;
  Index count = 0;

  [[nodiscard]] T* in(std::byte* memory) const { return reinterpret_cast<T*>(memory + offset); }
  [[nodiscard]] std::span<T> span_in(std::byte* memory) const {
    return {in(memory), in(memory) + count};
  }
};

/// What every setup derives from: it hands out the parts of the plan's memory.
struct PlanSetup {
  Index bytes = 0;

  template <class T>
  MemoryPart<T> reserve(Index count) {
    if (count == 0) return {};
    const Index offset = round_up(bytes, plan_alignment);
    bytes = offset + count * Index{sizeof(T)};
    return {offset, count};
  }
};

template <class Setup>
SizedSetup<Setup> sized(Setup setup) {
  const Index bytes = setup.bytes;
  return {std::make_shared<const Setup>(std::move(setup)), bytes};
}

template <class Setup>
const Setup& setup_of(Checks check, PlanState<Setup> plan, const char* name = "this plan") {
  if (plan.setup == nullptr)
    check.fail(std::string(name) + " was moved from; expected one that still holds its memory");
  return *plan.setup;
}

}  // namespace karyon::detail
