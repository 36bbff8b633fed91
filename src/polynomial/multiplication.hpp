// What the algorithms for products are given, and what they must do.
#pragma once

#include <karyon/polynomial/options.hpp>

#include <cstddef>
#include <optional>

#include "backend/execution.hpp"
#include "core/instantiate.hpp"
#include "core/plan.hpp"
#include "polynomial/arithmetic.hpp"
#include "polynomial/items.hpp"
#include "polynomial/residue_basis.hpp"

namespace karyon::detail::polynomial_kernels {

/// Below this length, the schoolbook sum is quicker than any transform.
inline constexpr int min_transform_log_length = 4;
/// Up to this length, a team holds the points of an FFT, and any limbs keep within its bound.
inline constexpr int max_fft_log_length = max_team_log_size + 1;

/// A GPU's workspace is no larger, unless one team needs more.
inline constexpr Index max_workspace_bytes = Index{128} << 20;

struct ProductSetup : PlanSetup {
  int log_length = 0;
  int terms = 1;
  ProductMethod method = {};          ///< never automatic
  std::uint64_t modulus = 0;          ///< as given, or 0
  TargetRing target;                  ///< it wraps where the modulus is a power of two
  NttPrimes own;                      ///< where products take the NTTs of their own moduli
  std::optional<ResidueBasis> basis;  ///< for those of any other
  MemoryPart<std::byte> roots;
  MemoryPart<ResidueBasis> basis_copy;
  MemoryPart<std::byte> workspace;
  MemoryPart<std::byte> staging;

  [[nodiscard]] Index length() const { return Index{1} << log_length; }
  [[nodiscard]] bool transforms() const { return log_length >= min_transform_log_length; }
  /// The bits of a result that are kept.
  [[nodiscard]] std::uint64_t mask() const {
    return target.modulus() == 0 ? modulus - 1 : ~std::uint64_t{0};
  }
  [[nodiscard]] bool uses_own_prime() const { return !own.moduli.empty(); }
};

struct PreparedSetup : PlanSetup {
  ProductSetup plan;
  int rows;
  int columns;
};

/// What a workspace must serve.
struct WorkspaceNeed {
  Index batch;    ///< times the primes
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
    return reinterpret_cast<Like<T>*>(memory + plan_alignment);
  }
};

/// How the points of a prepared spectrum lie.
struct PreparedOrder {
  int top_levels = 0;   ///< cut it into blocks, in bit-reversed order. Each is in natural order
  int lane_levels = 0;  ///< and squares of that order's vectors are then transposed
};

struct ProductCall {
  Executor exec;
  const ProductSetup& setup;
  std::byte* memory;

  [[nodiscard]] std::byte* workspace() const { return setup.workspace.in(memory); }
};

/// The arguments are checked, and not empty.
template <class Word>
class Multiplication {
 public:
  using Input = Polynomials<const Word>;
  using Output = Polynomials<Word>;

  virtual ~Multiplication() = default;

  [[nodiscard]] virtual Index workspace_bytes(Executor exec, const ProductSetup& setup,
                                              WorkspaceNeed need) const = 0;
  /// Of one polynomial in a prepared matrix.
  [[nodiscard]] virtual Index prepared_bytes(const ProductSetup& setup) const = 0;
  [[nodiscard]] virtual PreparedOrder prepared_order(const ProductSetup& /*setup*/) const {
    return {};
  }
  /// An item has one term here.
  virtual void multiply(const ProductCall& call, Input a, Input b, Output c) const = 0;
  virtual void prepare(const ProductCall& call, Input matrix,
                       PreparedMatrix<std::byte> prepared) const = 0;
  virtual void apply(const ProductCall& call, PreparedMatrix<const std::byte> prepared, Input x,
                     Output y) const = 0;
};

/// A few coefficients: by the NTT of their own prime, or else by the schoolbook sum.
template <class Word>
const Multiplication<Word>& short_by_threads(const ProductSetup& setup);
template <class Word>
const Multiplication<Word>& short_by_lanes(const ProductSetup& setup);

/// A GPU team takes products from their operands to their results.
template <class Scheme>
const Multiplication<typename Scheme::Word>& by_teams();

/// For longer products on a GPU: NTTs on blocks, through device memory.
template <class Scheme>
const Multiplication<typename Scheme::Word>& by_blocks();

template <class Word>
const Multiplication<Word>& by_host_vectors(const ProductSetup& setup);

/// Prepares an operand for the schoolbook sum.
template <class Word>
void copy_coefficients(Executor exec, Polynomials<const Word> matrix,
                       PreparedMatrix<std::byte> prepared);

/// Prepares an operand under the setup's own primes.
template <class Word>
void copy_spectra(const ProductCall& call, Polynomials<const Word> spectra, SpectrumOrder order,
                  PreparedOrder prepared_order, PreparedMatrix<std::byte> prepared);

template <class Algorithm>
const Algorithm& instance_of() {
  static const Algorithm algorithm;
  return algorithm;
}

}  // namespace karyon::detail::polynomial_kernels
