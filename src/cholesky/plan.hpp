// No Cholesky call keeps anything for the next, so its plan is only its problem.
#pragma once

#include "cholesky/kernels.hpp"

namespace karyon::detail::cholesky_kernels {

/// For a call that is checked, and whose batch is not empty.
template <class T>
Problem<T> problem_of(const CholeskyCall<T>& call);

template <class T>
void run(Executor exec, const Problem<T>& problem);

}  // namespace karyon::detail::cholesky_kernels
