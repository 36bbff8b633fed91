#pragma once

#include <karyon/detail/strided.hpp>

#include <initializer_list>

#include <sstream>
#include <string>

#include "core/overlap.hpp"

namespace karyon::detail {

/// The argument checks of one public call. Each throws std::invalid_argument under the call's name.
class Checks {
 public:
  /// `call` is a function or a class, and `member` a function of that class.
  explicit constexpr Checks(const char* call, const char* member = nullptr)
      : call_(call), member_(member) {}

  [[noreturn]] void fail(const std::string& message) const;

  /// Unless `condition` holds, throws a message made of `parts`.
  template <class... Parts>
  void require(bool condition, const Parts&... parts) const {
    if (condition) return;
    std::ostringstream message;
    message.precision(17);
    (message << ... << parts);
    fail(message.str());
  }

  /// The View has memory behind it, and a size that 64-bit offsets can address.
  void input(const char* name, const Footprint& view) const;
  /// The same, and it has the `expected` extents. Any beyond its rank are ignored.
  void input(const char* name, const Footprint& view, std::initializer_list<Index> expected) const;
  /// The same, and no two of its elements share memory.
  void output(const char* name, const Footprint& view, std::initializer_list<Index> expected) const;

  void disjoint(const char* a_name, const Footprint& a, const char* b_name,
                const Footprint& b) const;
  /// For a call that can work in place.
  void same_or_disjoint(const char* a_name, const Footprint& a, const char* b_name,
                        const Footprint& b) const;

 private:
  const char* call_;
  const char* member_;
};

}  // namespace karyon::detail
