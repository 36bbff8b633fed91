#pragma once

#include <karyon/detail/plan_storage.hpp>
#include <karyon/polynomial/detail/views.hpp>
#include <karyon/polynomial/goldilocks.hpp>

namespace karyon {
namespace detail {

/// What the two transforms share. Spectra are Views of Element, in natural order.
template <class Element, class Space>
class TransformPlan {
 public:
  /// `input` holds int32 coefficients, or is like `spectra`; then it may be `spectra`.
  template <class Input, class Spectra>
  void forward(const Space& exec, const Input& input, const Spectra& spectra) {
    constexpr bool views_fit =
        InputOf<Input, 2, std::int32_t, Element> && OutputOf<Spectra, 2, Element>;
    if constexpr (check<views_fit, Input, Spectra>()) {
      Steps::forward(executor(exec), storage_.state(), rows_of<const Number>(input),
                     rows_of<Number>(spectra));
    }
  }

  /// Undoes forward(), scale and all.
  template <class Spectra, class Output>
  void inverse(const Space& exec, const Spectra& spectra, const Output& output) {
    constexpr bool views_fit =
        InputOf<Spectra, 2, Element> && OutputOf<Output, 2, std::int32_t, Element>;
    if constexpr (check<views_fit, Spectra, Output>()) {
      Steps::inverse(executor(exec), storage_.state(), rows_of<const Number>(spectra),
                     rows_of<Number>(output));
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
  using Number = ScalarOf<Element>;
  using Steps = TransformSteps<Number>;

  TransformPlan(const Space& exec, std::int64_t length, Modulus modulus)
      : storage_(exec, "karyon::polynomial::plan", Steps::set_up(executor(exec), length, modulus)) {
    Steps::initialise(executor(exec), storage_.state());
  }

  PlanStorage<typename Steps::Setup, Space> storage_;

 private:
  template <bool ViewsFit, class... Views>
  static constexpr bool check() {
    static_assert(ViewsFit,
                  "karyon: a transform takes rank-2 Views, writable for results: spectra of "
                  "Kokkos::complex<double> (FFT) or std::uint64_t (NTT), and coefficients of that "
                  "type or std::int32_t");
    if constexpr (ViewsFit) return check_space<Space, Views...>();
    return false;
  }

  template <class A, class B, class C>
  void pointwise(const Space& exec, const A& a, const B& b, const C& c, bool accumulate) const {
    if constexpr (check<ProductOf<A, B, C, Element>, A, B, C>()) {
      Steps::multiply(executor(exec), storage_.state(), reading(a), reading(b), writing(c),
                      accumulate);
    }
  }
};

}  // namespace detail

/// Between (batch, N) int32 coefficients, or their N/2 folded points, and (batch, N/2) spectra of
/// Kokkos::complex<double>. No call allocates or waits, and one must follow another.
template <class Space = Kokkos::DefaultExecutionSpace>
class NegacyclicFftPlan : public detail::TransformPlan<Kokkos::complex<double>, Space> {
 public:
  NegacyclicFftPlan(const Space& exec, std::int64_t length)
      : NegacyclicFftPlan::TransformPlan(exec, length, {}) {}
};

/// Between (batch, N) coefficients, as int32 or as residues, and (batch, N) spectra of
/// std::uint64_t. No call allocates or waits, and one must follow another.
template <class Space = Kokkos::DefaultExecutionSpace>
class NegacyclicNttPlan : public detail::TransformPlan<std::uint64_t, Space> {
 public:
  /// The modulus is Goldilocks, or a prime below 2^62.
  NegacyclicNttPlan(const Space& exec, std::int64_t length, Modulus modulus = {Goldilocks::modulus})
      : NegacyclicNttPlan::TransformPlan(exec, length, modulus) {}

  /// With the root that is in use.
  [[nodiscard]] Modulus modulus() const {
    return detail::TransformSteps<std::uint64_t>::modulus(this->storage_.state());
  }
};

}  // namespace karyon
