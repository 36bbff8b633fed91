// From the Views of a batched call to the library.
#pragma once

#include <karyon/cholesky/detail/calls.hpp>
#include <karyon/cholesky/storage.hpp>
#include <karyon/detail/arguments.hpp>

#include <complex>

namespace karyon::detail {

template <class View, int Rank>
concept CholeskyInput = InputOf<View, Rank, float, double, Kokkos::complex<float>,
                                Kokkos::complex<double>, std::complex<float>, std::complex<double>>;

/// What a batch of matrices is made of.
template <class Matrices>
struct Storage {
  using View = Matrices;
  static constexpr bool packed = false;
  static constexpr bool ragged = false;
  static View view(const Matrices& a) { return a; }
};

template <class Entries>
struct Storage<Packed<Entries>> : Storage<Entries> {
  static constexpr bool packed = true;
  static Entries view(const Packed<Entries>& a) { return a.entries; }
};

template <class Matrices, class Sizes>
struct Storage<Ragged<Matrices, Sizes>> : Storage<Matrices> {
  static constexpr bool ragged = true;
  static auto view(const Ragged<Matrices, Sizes>& a) { return Storage<Matrices>::view(a.matrices); }
};

template <class Matrices>
using ViewOf = typename Storage<Matrices>::View;
template <class Matrices>
using ElementOfBatch = typename ViewOf<Matrices>::non_const_value_type;
template <class Matrices>
inline constexpr int stored_rank = Storage<Matrices>::packed ? 2 : 3;

template <class Matrices>
concept CholeskyBatch = CholeskyInput<ViewOf<Matrices>, stored_rank<Matrices>>;

/// `View` holds what `Matrices` does, or the real part of that.
template <class View, int Rank, class Matrices>
concept InputLike = InputOf<View, Rank, ElementOfBatch<Matrices>>;
template <class View, int Rank, class Matrices>
concept OutputLike = OutputOf<View, Rank, ElementOfBatch<Matrices>>;
template <class View, int Rank, class Matrices>
concept RealOutputLike = OutputOf<View, Rank, RealOf<ScalarOf<ElementOfBatch<Matrices>>>>;

template <class Results, class Matrices>
concept GivesMatrices = CholeskyBatch<Matrices> && !Storage<Results>::ragged &&
                        (Storage<Results>::packed == Storage<Matrices>::packed) &&
                        OutputLike<ViewOf<Results>, stored_rank<Matrices>, Matrices>;

/// 2 for vectors, and 3 for columns.
template <class Sides>
inline constexpr int side_rank = CholeskyInput<Sides, 2> ? 2 : 3;

template <class Matrices, class Sides, class Results>
concept GivesColumns = CholeskyBatch<Matrices> && InputLike<Sides, side_rank<Sides>, Matrices> &&
    OutputLike<Results, side_rank<Sides>, Matrices>;

template <class Factors, class Vectors>
concept Updates = CholeskyBatch<Factors> &&
    OutputLike<ViewOf<Factors>, stored_rank<Factors>, Factors> && InputLike<Vectors, 2, Factors>;

/// What cholesky_multiply has in place of info.
struct NoInfo {};

/// Whether the arguments that all calls share fit; where they do not, compilation stops with the
/// reason.
template <class Space, class Matrices, class Info, class... Others>
constexpr bool check_cholesky_types() {
  if constexpr (Storage<Matrices>::ragged) {
    using Sizes = decltype(Matrices::sizes);
    static_assert(InputOf<Sizes, 1, int>, "karyon::Ragged: sizes must be a rank-1 View of int");
    if constexpr (InputOf<Sizes, 1, int>)
      return check_cholesky_types<Space, decltype(Matrices::matrices), Info, Sizes, Others...>();
  } else if constexpr (std::is_same_v<Info, NoInfo>) {
    return check_space<Space, ViewOf<Matrices>, Others...>();
  } else {
    static_assert(OutputOf<Info, 1, int>,
                  "karyon::cholesky: info must be a writable rank-1 View of int");
    if constexpr (OutputOf<Info, 1, int>)
      return check_space<Space, ViewOf<Matrices>, Info, Others...>();
  }
  return false;
}

/// `b` is one View or none.
template <CholeskyOperation Operation, class Space, class Matrices, class Info, class Results,
          class... Sides>
void call_cholesky(const Space& exec, const Matrices& a, const Info& info, CholeskyOptions options,
                   const Results& result, const Sides&... b) {
  if constexpr (check_cholesky_types<Space, Matrices, Info, ViewOf<Results>, Sides...>()) {
    CholeskyCall<ScalarOf<ElementOfBatch<Matrices>>> call{Operation};
    call.a = reading_as<3>(Storage<Matrices>::view(a));
    call.packed = Storage<Matrices>::packed;
    call.ragged = Storage<Matrices>::ragged;
    if constexpr (Storage<Matrices>::ragged) call.sizes = reading(a.sizes);
    ((call.b = reading_as<3>(b), call.has_columns = side_rank<Sides> == 3), ...);
    if constexpr (Operation == CholeskyOperation::log_determinant ||
                  Operation == CholeskyOperation::chi_square) {
      call.numbers = writing_as<2>(result);
    } else {
      call.result = writing_as<3>(Storage<Results>::view(result));
    }
    if constexpr (!std::is_same_v<Info, NoInfo>) call.info = writing(info);
    call.options = options;
    cholesky_batch(executor(exec), call);
  }
}

}  // namespace karyon::detail
