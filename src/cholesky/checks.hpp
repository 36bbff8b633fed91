#pragma once

#include <karyon/cholesky/detail/calls.hpp>

namespace karyon::detail::cholesky_kernels {

template <class T>
void check_call(const char* name, const CholeskyCall<T>& call);

}  // namespace karyon::detail::cholesky_kernels
