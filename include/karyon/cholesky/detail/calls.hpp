// What the library offers to the batched calls.
#pragma once

#include <karyon/cholesky/options.hpp>
#include <karyon/detail/complex.hpp>
#include <karyon/detail/executor.hpp>
#include <karyon/detail/strided.hpp>

namespace karyon::detail {

enum class CholeskyOperation {
  factor,
  invert,
  solve,
  log_determinant,
  chi_square,
  whiten,
  multiply,
  update,
  downdate
};

/// An operation leaves the arrays that it does not have empty.
template <class T>
struct CholeskyCall {
  CholeskyOperation operation;
  Strided<const T, 3> b{};
  Strided<T, 3> result{};
  Strided<RealOf<T>, 2> numbers{};
  bool has_columns = false;  ///< or else the last axis of b, x and numbers was added
  Strided<const T, 3> a{};
  bool packed = false;  ///< then a, and a result of its shape, are (batch, entries, 1)
  bool ragged = false;
  Strided<const int, 1> sizes{};
  Strided<int, 1> info{};
  CholeskyOptions options{};
};

template <class T>
void cholesky_batch(Executor exec, const CholeskyCall<T>& call);

}  // namespace karyon::detail
