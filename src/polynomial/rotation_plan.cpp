#include "polynomial/rotation_plan.hpp"

#include "backend/has_device.hpp"
#include "polynomial/rotation_dispatch.hpp"

namespace karyon::detail::polynomial_kernels {

template <class Word>
const Rotator<Word>& rotator_for(Executor exec) {
  if constexpr (has_device) {
    if (on_device(exec)) return rotator_by_teams<Word>();
  }
  return rotator_by_host_vectors<Word>();
}

template <class Word>
RotationSetup plan_rotation(Executor exec, const Rotation& rotation) {
  RotationSetup setup{{}, with_fields(rotation, 8 * sizeof(Word))};
  setup.roots = setup.reserve<ComplexPoint<double>>(rotation.length() / 2);
  setup.key =
      setup.reserve<ComplexPoint<double>>(rotation.steps * setup.rotation.points_per_step());
  setup.workspace =
      setup.reserve<std::byte>(rotator_for<Word>(exec).workspace_bytes(exec, setup.rotation));
  return setup;
}

KARYON_INSTANTIATE(KARYON_WORDS, rotator_for)
KARYON_INSTANTIATE(KARYON_WORDS, plan_rotation)

}  // namespace karyon::detail::polynomial_kernels
