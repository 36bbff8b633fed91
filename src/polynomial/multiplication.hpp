// What the algorithms for products are given, and what they must do.
#pragma once

#include <karyon/polynomial/options.hpp>

#include <cstddef>
#include <optional>

#include "polynomial/plan_memory.hpp"
#include "polynomial/residue_basis.hpp"
#include "support/execution.hpp"

namespace karyon::detail::polynomial_kernels {

/// Below this length, the schoolbook sum is quicker than any transform.
inline constexpr int min_transform_log_length = 4;
/// Up to this length, a team holds the points of an FFT, and any limbs keep within its bound.
inline constexpr int max_fft_log_length = max_team_log_size + 1;

/// A GPU's workspace is no larger, unless one team needs more.
inline constexpr Index max_workspace_bytes = Index{128} << 20;

struct ProductSetup {
  int log_length;
  int terms;
  ProductMethod method;  ///< never automatic
  TargetRing target;
  std::optional<ResidueBasis> basis;  ///< for NTTs modulo 30-bit primes
  Index workspace_bytes = 0;          ///< which follow the tables
  Index staging_bytes = 0;            ///< which follow the workspace

  [[nodiscard]] Index length() const { return Index{1} << log_length; }
  [[nodiscard]] bool transforms() const { return log_length >= min_transform_log_length; }
  [[nodiscard]] bool uses_own_prime() const { return method == ProductMethod::ntt && !basis; }

  /// The roots, and then the basis.
  [[nodiscard]] Index root_bytes() const {
    if (!transforms()) return 0;
    return length() * (basis ? 8 * basis->size : (uses_own_prime() ? 16 : 8));
  }
  [[nodiscard]] Index table_bytes() const {
    return root_bytes() + (basis ? aligned_bytes(sizeof(ResidueBasis)) : 0);
  }
  [[nodiscard]] Index bytes() const { return table_bytes() + workspace_bytes + staging_bytes; }
};

/// What a workspace must serve.
struct Demand {
  Index batch;
  bool prepared;  ///< operands too
};

/// A prepared matrix, whose norm is the largest square of that of a row. Each algorithm chooses the
/// form of the entries.
template <class Byte>
struct PreparedMatrix {
  Byte* memory;
  int rows;
  int columns;

  template <class T>
  using Like = std::conditional_t<std::is_const_v<Byte>, const T, T>;

  [[nodiscard]] KOKKOS_FUNCTION Like<double>* norm() const {
    return reinterpret_cast<Like<double>*>(memory);
  }
  template <class T>
  [[nodiscard]] KOKKOS_FUNCTION Like<T>* entries() const {
    return reinterpret_cast<Like<T>*>(memory + part_alignment);
  }
};

struct ProductCall {
  Executor exec;
  const ProductSetup& setup;
  const std::byte* tables;
  std::byte* workspace;
};

/// The items from `first` on, and `most` of them at most.
template <class T>
Strided<T, 3> some_items(Strided<T, 3> rows, Index first, Index most) {
  rows.data += first * rows.stride[0];
  rows.extent[0] = smaller(rows.extent[0] - first, most);
  return rows;
}

/// Rows of words are (item, term, coefficient). The arguments are checked, and not empty.
template <class Word>
class Multiplication {
 public:
  using Input = Strided<const Word, 3>;
  using Output = Strided<Word, 3>;

  virtual ~Multiplication() = default;

  [[nodiscard]] virtual Index workspace_bytes(Executor exec, const ProductSetup& setup,
                                              Demand demand) const = 0;
  /// Of one polynomial in a prepared matrix.
  [[nodiscard]] virtual Index prepared_bytes(const ProductSetup& setup) const = 0;
  /// An item has one term here.
  virtual void multiply(const ProductCall& call, Input a, Input b, Output c) const = 0;
  virtual void prepare(const ProductCall& call, Input matrix,
                       PreparedMatrix<std::byte> prepared) const = 0;
  virtual void apply(const ProductCall& call, PreparedMatrix<const std::byte> prepared, Input x,
                     Output y) const = 0;
};

/// Any length on any back end: one thread for each coefficient.
template <class Word>
const Multiplication<Word>& by_schoolbook();

/// A GPU team takes products from their operands to their results.
template <class Word>
const Multiplication<Word>& by_teams(const ProductSetup& setup);

/// For longer products on a GPU: NTTs on blocks, through device memory.
template <class Word>
const Multiplication<Word>& by_blocks(const ProductSetup& setup);

/// A lane of a host vector for each product.
template <class Word>
const Multiplication<Word>& by_lanes(ProductMethod method);

template <class Algorithm>
const Algorithm& the() {
  static const Algorithm algorithm;
  return algorithm;
}

}  // namespace karyon::detail::polynomial_kernels
