#pragma once

#include <karyon/detail/plan_storage.hpp>
#include <karyon/polynomial/detail/views.hpp>
#include <karyon/polynomial/goldilocks.hpp>

namespace karyon {
namespace detail {

/// What the two transforms share. Spectra are Views of Element, or of the other Words.
template <class Space, class Element, class... Words>
class TransformPlan {
 public:
  /// `input` holds int32 coefficients, or is like `spectra`; then it may be `spectra`.
  template <class Input, class Output>
  void forward(const Space& exec, const Input& input, const Output& spectra) {
    constexpr bool views_fit = RowsOf<Input, 2, max_rank, std::int32_t, Element, Words...> &&
                               WritableRowsOf<Output, 2, max_rank, Element, Words...>;
    if constexpr (check<views_fit, Input, Output>()) {
      Steps::forward(executor(exec), storage_.state(), rows_of<const std::byte>(input),
                     rows_of<std::byte>(spectra));
    }
  }

  /// Undoes forward(), scale and all.
  template <class Input, class Output>
  void inverse(const Space& exec, const Input& spectra, const Output& output) {
    constexpr bool views_fit = RowsOf<Input, 2, max_rank, Element, Words...> &&
                               WritableRowsOf<Output, 2, max_rank, std::int32_t, Element, Words...>;
    if constexpr (check<views_fit, Input, Output>()) {
      Steps::inverse(executor(exec), storage_.state(), rows_of<const std::byte>(spectra),
                     rows_of<std::byte>(output));
    }
  }

  /// Point by point, c = a b. `b` may have one row for all, and `c` may be `a` or `b`.
  template <class A, class B, class C>
  void multiply(const Space& exec, const A& a, const B& b, const C& c) const {
    pointwise(exec, a, b, c, false);
  }

  /// The same, with c += a b.
  template <class A, class B, class C>
  void multiply_add(const Space& exec, const A& a, const B& b, const C& c) const {
    pointwise(exec, a, b, c, true);
  }

  /// The memory that it holds.
  [[nodiscard]] std::size_t bytes() const { return storage_.bytes(); }

 protected:
  using Steps = TransformSteps<ScalarOf<Element>>;

  template <class Primes>
  TransformPlan(const Space& exec, std::int64_t length, const Primes& primes, SpectrumOrder order)
      : storage_(exec, "karyon::polynomial::plan",
                 Steps::set_up(executor(exec), length, primes, order)) {
    Steps::initialise(executor(exec), storage_.state());
  }

  PlanStorage<typename Steps::Setup, Space> storage_;

 private:
  static constexpr int max_rank = ComplexElement<Element> ? 2 : 3;

  template <bool ViewsFit, class... Views>
  static constexpr bool check() {
    static_assert(
        ViewsFit,
        "karyon: a transform takes rank-2 Views, writable for results: spectra of "
        "Kokkos::complex<double> (FFT) or std::uint64_t (NTT), and coefficients of that "
        "type or std::int32_t. An NTT also takes std::uint32_t, and rank 3 under an RnsBasis");
    if constexpr (ViewsFit) return check_space<Space, Views...>();
    return false;
  }

  template <class A, class B, class C>
  void pointwise(const Space& exec, const A& a, const B& b, const C& c, bool accumulate) const {
    if constexpr (check < ProductOf<A, B, C, 2, Element, Words...> ||
                      ProductOf<A, B, C, max_rank, Element, Words...>,
                  A, B, C > ()) {
      Steps::multiply(executor(exec), storage_.state(), rows_of<const std::byte>(a),
                      rows_of<const std::byte>(b), rows_of<std::byte>(c), accumulate);
    }
  }
};

}  // namespace detail

/// Between (batch, N) int32 coefficients, or their N/2 folded points, and (batch, N/2) spectra of
/// Kokkos::complex<double>. No call allocates or waits, and one must follow another.
template <class Space = Kokkos::DefaultExecutionSpace>
class NegacyclicFftPlan : public detail::TransformPlan<Space, Kokkos::complex<double>> {
 public:
  NegacyclicFftPlan(const Space& exec, std::int64_t length,
                    SpectrumOrder order = SpectrumOrder::natural)
      : NegacyclicFftPlan::TransformPlan(exec, length, Modulus{}, order) {}
};

/// Between (batch, N) coefficients, as int32 or as residues, and (batch, N) spectra of
/// std::uint64_t, or of std::uint32_t where the prime fits. No call allocates or waits, and one
/// must follow another.
template <class Space = Kokkos::DefaultExecutionSpace>
class NegacyclicNttPlan : public detail::TransformPlan<Space, std::uint64_t, std::uint32_t> {
 public:
  /// The modulus is Goldilocks, or a prime below 2^62.
  NegacyclicNttPlan(const Space& exec, std::int64_t length, Modulus modulus = {Goldilocks::modulus},
                    SpectrumOrder order = SpectrumOrder::natural)
      : NegacyclicNttPlan::TransformPlan(exec, length, modulus, order) {}

  /// Its Views are (batch, primes, N).
  NegacyclicNttPlan(const Space& exec, std::int64_t length, const RnsBasis& basis,
                    SpectrumOrder order = SpectrumOrder::natural)
      : NegacyclicNttPlan::TransformPlan(exec, length, basis, order) {}

  /// With the root that is in use. A basis has one for each of its primes.
  [[nodiscard]] Modulus modulus(int prime = 0) const {
    return detail::TransformSteps<std::uint64_t>::modulus(this->storage_.state(), prime);
  }
};

}  // namespace karyon
