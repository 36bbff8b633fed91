#pragma once

#include <Kokkos_Core.hpp>

namespace karyon::detail {

/// Keeps a large functor in the launch's arguments; in constant memory it would make the host wait.
using LightWeight = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

}  // namespace karyon::detail
