#include "polynomial/arguments.hpp"

#include <limits>

namespace karyon::detail::polynomial_kernels {

void Argument::arrange(int rank) {
  const int leading = rank - (primes_ > 0 ? 2 : 1);
  const char* const last = primes_ > 0 ? "primes, N)" : "N)";
  const char* const cause = primes_ > 0 ? ", under an RnsBasis" : ", with no RnsBasis";
  if (form_ == Form::rows)
    check_.require(leading == 1, name_, " has rank ", rank, cause, "; expected (batch, ", last);
  if (form_ == Form::vectors)
    check_.require(leading == 1 || leading == 2, name_, " has rank ", rank, cause,
                   "; expected (batch, ", last, " or (batch, terms, ", last);
  if (form_ == Form::matrix)
    check_.require(leading == 0 || leading == 2, name_, " has rank ", rank, cause, "; expected (",
                   last, " or (rows, columns, ", last);

  const Footprint given = axes_;
  shown_.rank = 0;
  for (int axis = 0, next = 0; axis < 4; ++axis) {
    const bool exists = axis < leading || (axis == 2 && primes_ > 0) || axis == 3;
    const Index extent = exists ? given.extent[next] : 1;
    const Index stride = exists ? given.stride[next++] : 0;
    axes_.extent[axis] = shown_.extent[shown_.rank] = extent;
    axes_.stride[axis] = shown_.stride[shown_.rank] = stride;
    if (exists || (axis < 2 && form_ != Form::rows)) ++shown_.rank;
  }
}

std::array<Index, 4> Argument::expected(Index items, Index terms, Index length) const {
  const Index next = primes_ > 0 ? primes_ : length;
  if (form_ == Form::rows) return {items, next, length};
  return {items, terms, next, length};
}

void Argument::check_input(Index items, Index terms, Index length) const {
  const auto wanted = expected(items, terms, length);
  check_.input(name_, shown_, {wanted[0], wanted[1], wanted[2], wanted[3]});
  constexpr int most = std::numeric_limits<int>::max();
  check_.require(primes_ <= 1 || items <= most / primes_, name_, " has ", items, " items of ",
                 primes_, " primes; expected at most ", most, " polynomials in one call");
}

void Argument::check_output(Index items, Index terms, Index length) const {
  const auto wanted = expected(items, terms, length);
  check_.output(name_, shown_, {wanted[0], wanted[1], wanted[2], wanted[3]});
}

void Argument::check_apart_from(const Argument& other) const {
  check_.disjoint(name_, shown_, other.name_, other.shown_);
}

void Argument::check_same_or_apart_from(const Argument& other) const {
  check_.same_or_disjoint(name_, shown_, other.name_, other.shown_);
}

}  // namespace karyon::detail::polynomial_kernels
