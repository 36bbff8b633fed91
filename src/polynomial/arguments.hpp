// What the axes of a call's Views stand for, and the checks of their extents.
#pragma once

#include <karyon/polynomial/detail/calls.hpp>

#include "core/checks.hpp"
#include "polynomial/arithmetic.hpp"
#include "polynomial/items.hpp"

namespace karyon::detail::polynomial_kernels {

/// The axes before those of the primes and the coefficients.
enum class Form {
  rows,     ///< (batch)
  vectors,  ///< (batch, terms), or (batch) for one term
  matrix    ///< (rows, columns), or none for one polynomial
};

class Argument {
 public:
  /// Checks the rank. `primes` is 0 where there is no basis.
  template <class T>
  Argument(const Checks& check, const char* name, const AnyRank<T>& view, Form form, Index primes,
           Index cell_bytes = sizeof(T))
      : check_(check),
        name_(name),
        form_(form),
        primes_(primes),
        axes_(view.axes),
        shown_(view.axes) {
    shown_.element_bytes = cell_bytes;
    arrange(view.rank);
  }

  [[nodiscard]] Index items() const { return axes_.extent[0]; }
  [[nodiscard]] Index terms() const { return axes_.extent[1]; }
  [[nodiscard]] Index length() const { return axes_.extent[3]; }

  void check_input(Index items, Index terms, Index length) const;
  void check_output(Index items, Index terms, Index length) const;
  void check_apart_from(const Argument& other) const;
  void check_same_or_apart_from(const Argument& other) const;

  /// It gives its one item for each of a batch.
  void repeat(Index batch) {
    axes_.extent[0] = batch;
    axes_.stride[0] = 0;
  }

  /// T is as constant as the View's own elements.
  template <class T>
  [[nodiscard]] Polynomials<T> polynomials() const {
    Strided<T, 4> view{static_cast<T*>(const_cast<void*>(axes_.data)), {}, {}};
    std::copy_n(axes_.extent.begin(), 4, view.extent);
    std::copy_n(axes_.stride.begin(), 4, view.stride);
    return in_turns(view);
  }

 private:
  void arrange(int rank);
  [[nodiscard]] std::array<Index, 4> expected(Index items, Index terms, Index length) const;

  const Checks& check_;
  const char* name_;
  Form form_;
  Index primes_;
  Footprint axes_;   ///< (item, term, prime, coefficient)
  Footprint shown_;  ///< without the axes that its form and the basis do not give it
};

}  // namespace karyon::detail::polynomial_kernels
