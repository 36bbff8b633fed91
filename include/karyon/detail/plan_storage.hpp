#pragma once

#include <karyon/detail/arguments.hpp>
#include <karyon/detail/plan_state.hpp>

#include <cstdint>
#include <string>
#include <utility>

namespace karyon::detail {

/// What every plan holds. The library fills the memory, and divides it as the setup says.
template <class Setup, class Space>
class PlanStorage {
 public:
  using Memory = Kokkos::View<std::byte*, typename Space::memory_space>;

  PlanStorage(const Space& exec, const char* label, SizedSetup<Setup> sized)
      : setup_(std::move(sized.setup)),
        memory_(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)),
                ((sized.bytes - 1) / plan_alignment + 2) * plan_alignment) {
    make_first_launches(executor(exec));
  }
  PlanStorage(PlanStorage&&) noexcept = default;
  PlanStorage& operator=(PlanStorage&&) noexcept = default;
  ~PlanStorage() = default;

  [[nodiscard]] PlanState<Setup> state() const {
    const auto to_align = (0 - reinterpret_cast<std::uintptr_t>(memory_.data())) % plan_alignment;
    return {setup_.get(), memory_.data() + to_align};
  }
  [[nodiscard]] const Memory& memory() const { return memory_; }
  [[nodiscard]] std::size_t bytes() const { return setup_ ? memory_.size() : 0; }

 private:
  std::shared_ptr<const Setup> setup_;
  Memory memory_;
};

}  // namespace karyon::detail
