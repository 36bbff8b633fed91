// The plan of a blind rotation. Its arguments are checked.
#pragma once

#include "polynomial/rotation.hpp"

namespace karyon::detail::polynomial_kernels {

template <class Word>
const Rotator<Word>& rotator_for(Executor exec);

template <class Word>
RotationSetup plan_rotation(Executor exec, const Rotation& rotation);

}  // namespace karyon::detail::polynomial_kernels
