// For templates that GPU kernels run on scalars and host kernels run on vectors. Built-in vectors
// have no argument-dependent lookup, so their overloads must be declared before such a template.
#pragma once

#include <karyon/detail/compiler.hpp>

#include "backend/scalar.hpp"

#ifdef KARYON_HOST_KERNELS
#include "backend/vector_words.hpp"
#endif
