// Between the cells of a caller's row and the points of a transform.
#pragma once

#include <karyon/detail/complex.hpp>
#include <karyon/polynomial/detail/calls.hpp>

#include "math/complex_ring.hpp"
#include "polynomial/domains.hpp"

namespace karyon::detail::polynomial_kernels {

/// The FFT's counterpart of a PrimeDomain.
struct ComplexDomain {
  static constexpr RingKind arithmetic = RingKind::complex;
  static constexpr int fold = 2;
  using Point = ComplexPoint<double>;
  using Root = ComplexPoint<double>;
  template <class Lanes>
  using Ring = ComplexRing<Many<Lanes, double>>;

  double inverse_size;

  template <class Lanes>
  [[nodiscard]] KARYON_INLINE static Ring<Lanes> ring(const Root* table) {
    return {table};
  }
};

/// The narrowest word that holds the residues of a domain.
template <class Domain>
using ResidueOf =
    std::conditional_t<sizeof(typename Domain::Point) == 4, std::uint32_t, std::uint64_t>;

/// Whether a GPU can move the complex numbers of a row with one instruction each.
KOKKOS_FORCEINLINE_FUNCTION bool holds_whole_points(const std::byte* row) {
  return reinterpret_cast<std::uintptr_t>(row) % alignof(ComplexPoint<double>) == 0;
}

template <class Domain, Direction Way, class Lanes = OneLane>
struct CellReader {
  using Point = typename Domain::template Ring<Lanes>::Point;

  Domain domain;
  const std::byte* row;
  CellKind cell;
  Index stride;  ///< in cells, from one point or vector of points to the next
  int size;      ///< of the row, in those

  /// The points first + k step. Each branch starts all its loads before it uses one.
  template <int Count>
  KARYON_INLINE void read(int first, int step, Point (&x)[Count]) const {
    const auto each = [&](const auto* cells, const auto& load, const auto& enter) {
      cells += first * stride;
      decltype(load(cells)) loaded[Count];
      KARYON_UNROLL
      for (int k = 0; k < Count; ++k) loaded[k] = load(cells + k * step * stride);
      KARYON_UNROLL
      for (int k = 0; k < Count; ++k) x[k] = enter(loaded[k]);
    };
    const bool has_integers = Way == Direction::forward && cell == CellKind::integer;
    if constexpr (Domain::fold == 2) {
      const auto same = [](const Point& point) { return point; };
      if (has_integers) {
        each(
            as<std::int32_t>(),
            [&](const std::int32_t* low) {
              return Point{Lanes::template cast<double>(Lanes::load(low)),
                           -Lanes::template cast<double>(Lanes::load(low + size * stride))};
            },
            same);
      } else if constexpr (Lanes::count > 1) {
        each(
            as<Complex<double>>(),
            [](const Complex<double>* z) { return Lanes::template load_pairs<Point>(&z->re); },
            same);
      } else if (holds_whole_points(row)) {
        each(
            as<Point>(), [](const Point* z) { return *z; }, same);
      } else {
        each(
            as<Complex<double>>(),
            [](const Complex<double>* z) {
              return Point{z->re, z->im};
            },
            same);
      }
    } else {
      const auto load = [](const auto* word) { return Lanes::load(word); };
      const auto enter = [&](const auto& words) {
        return domain.template enter<Way, Lanes>(words);
      };
      if (has_integers) {
        each(as<std::int32_t>(), load,
             [&](const auto& integers) { return enter(lifted(integers)); });
      } else if (cell == CellKind::word) {
        each(as<std::uint32_t>(), load, enter);
      } else {
        each(as<std::uint64_t>(), load, enter);
      }
    }
  }

 private:
  template <class T>
  [[nodiscard]] KARYON_INLINE const T* as() const {
    return reinterpret_cast<const T*>(row);
  }

  [[nodiscard]] KARYON_INLINE auto lifted(const Many<Lanes, std::int32_t>& integers) const {
    using Word = ResidueOf<Domain>;
    const auto wide = Lanes::template cast<std::make_signed_t<Word>>(integers);
    const auto words = same_bits<Many<Lanes, Word>>(wide);
    return wide < 0 ? words + static_cast<Word>(domain.lift) : words;
  }
};

/// An int32 leaves the FFT rounded, and the NTT centred. Then it wraps.
template <class Domain, Direction Way, class Lanes = OneLane>
struct CellWriter {
  using Point = typename Domain::template Ring<Lanes>::Point;

  Domain domain;
  std::byte* row;
  CellKind cell;
  Index stride;
  int size;

  template <int Count>
  KARYON_INLINE void write(int first, int step, const Point (&x)[Count]) const {
    const auto each = [&](auto* cells, const auto& store) {
      cells += first * stride;
      KARYON_UNROLL
      for (int k = 0; k < Count; ++k) store(cells + k * step * stride, finished(x[k]));
    };
    const bool has_integers = Way == Direction::inverse && cell == CellKind::integer;
    if constexpr (Domain::fold == 2) {
      if (has_integers) {
        each(as<std::uint32_t>(), [&](std::uint32_t* low, const Point& z) {
          Lanes::store(low, rounded(z.re));
          Lanes::store(low + size * stride, rounded(-z.im));
        });
      } else if constexpr (Lanes::count > 1) {
        each(as<Complex<double>>(),
             [](Complex<double>* to, const Point& z) { Lanes::store_pairs(&to->re, z.re, z.im); });
      } else if (holds_whole_points(row)) {
        each(as<Point>(), [](Point* to, const Point& z) { *to = z; });
      } else {
        each(as<Complex<double>>(), [](Complex<double>* to, const Point& z) {
          *to = {z.re, z.im};
        });
      }
    } else {
      const auto store = [](auto* to, const auto& words) {
        Lanes::store(to, Lanes::template cast<std::remove_pointer_t<decltype(to)>>(words));
      };
      if (has_integers) {
        const auto p = static_cast<ResidueOf<Domain>>(domain.modulus.value);
        each(as<std::uint32_t>(), [&](std::uint32_t* to, const auto& words) {
          store(to, words > p / 2 ? words - p : words);
        });
      } else if (cell == CellKind::word) {
        each(as<std::uint32_t>(), store);
      } else {
        each(as<std::uint64_t>(), store);
      }
    }
  }

 private:
  template <class T>
  [[nodiscard]] KARYON_INLINE T* as() const {
    return reinterpret_cast<T*>(row);
  }

  [[nodiscard]] KARYON_INLINE auto finished(const Point& x) const {
    if constexpr (Domain::fold == 2) {
      if constexpr (Way == Direction::forward) return x;
      return Point{x.re * domain.inverse_size, x.im * domain.inverse_size};
    } else if constexpr (Way == Direction::forward) {
      return domain.template leave<ResidueOf<Domain>, Lanes>(x);
    } else {
      return domain.template leave<ResidueOf<Domain>, Lanes>(x, domain.after_inverse);
    }
  }

  KARYON_INLINE static Many<Lanes, std::uint32_t> rounded(Many<Lanes, double> x) {
    return nearest_words<std::uint32_t, Lanes>(wrapped(x, 0x1p32));
  }
};

/// One point of a product of spectra, or one vector of them.
template <class Lanes, class Domain, class Word>
KARYON_INLINE void multiply_points(const Domain& domain, const Word* a, const Word* b, Word* c,
                                   bool accumulate) {
  using Residue = ResidueOf<Domain>;
  const auto enter = [&](const Word* from) {
    return domain.template enter<Direction::forward, Lanes>(Lanes::load(from));
  };
  auto product = domain.template leave<Residue, Lanes>(
      domain.template ring<Lanes>(nullptr).multiply(enter(a), enter(b)), domain.after_pointwise);
  if (accumulate) {
    const auto p = static_cast<Residue>(domain.modulus.value);
    const auto room = p - domain.template leave<Residue, Lanes>(enter(c));
    product = product < room ? product - room + p : product - room;
  }
  Lanes::store(c, Lanes::template cast<Word>(product));
}

}  // namespace karyon::detail::polynomial_kernels
