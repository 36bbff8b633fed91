// A Volterra series as the library receives it.
#pragma once

#include <karyon/detail/strided.hpp>

#include <array>

namespace karyon::detail {

/// The constant, or the kernel of one order.
template <class T>
struct VolterraTerm {
  enum class Kind { absent, value, shared, per_channel };

  Kind kind = Kind::absent;
  /// (channels, i, j, l), where the axes that it does not have are of extent 1.
  Strided<const T, 4> coefficients = {nullptr, {1, 1, 1, 1}, {}};
  int delay[3] = {};
  T value = {};
};

/// By order.
template <class T>
using VolterraTerms = std::array<VolterraTerm<T>, 4>;

}  // namespace karyon::detail
