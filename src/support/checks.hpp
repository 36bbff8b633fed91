#pragma once

#include <karyon/detail/strided.hpp>

#include <initializer_list>
#include <span>
#include <sstream>
#include <string>

#include "support/overlap.hpp"

namespace karyon::detail {

/// The argument checks of one public call. Each throws std::invalid_argument under the call's name.
class Checks {
 public:
  explicit constexpr Checks(const char* call) : call_(call) {}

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
  template <class T, int Rank>
  void input(const char* name, const Strided<T, Rank>& view) const {
    addressable(name, view.data, view.extent, view.stride, sizeof(T));
  }

  /// The same, and it has the `expected` extents.
  template <class T, int Rank>
  void input(const char* name, const Strided<T, Rank>& view,
             std::initializer_list<Index> expected) const {
    extents(name, view.extent, expected);
    input(name, view);
  }

  /// The same, and no two of its elements share memory.
  template <class T, int Rank>
  void output(const char* name, const Strided<T, Rank>& view,
              std::initializer_list<Index> expected) const {
    input(name, view, expected);
    require(!overlaps_itself(Footprint(view)), name,
            " has elements that share memory; expected strides that keep them apart");
  }

  template <class A, class B>
  void disjoint(const char* a_name, const A& a, const char* b_name, const B& b) const {
    require(!overlap(Footprint(a), Footprint(b)), a_name, " overlaps ", b_name,
            "; expected separate memory");
  }

  /// For a call that can work in place.
  template <class A, class B>
  void same_or_disjoint(const char* a_name, const A& a, const char* b_name, const B& b) const {
    require(Footprint(a) == Footprint(b) || !overlap(Footprint(a), Footprint(b)), a_name,
            " overlaps ", b_name, "; expected separate memory, or the very same View");
  }

 private:
  void extents(const char* name, std::span<const Index> found,
               std::span<const Index> expected) const;
  void addressable(const char* name, const void* data, std::span<const Index> extent,
                   std::span<const Index> stride, Index element_bytes) const;

  const char* call_;
};

}  // namespace karyon::detail
