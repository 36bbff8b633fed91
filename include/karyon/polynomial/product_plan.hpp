#pragma once

#include <karyon/detail/plan_storage.hpp>
#include <karyon/polynomial/detail/views.hpp>

namespace karyon {

template <class T, class Space>
class PreparedOperand;

/// Tables and workspace for products of one length. No call allocates or waits. The calls share the
/// workspace, so one must follow another.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class NegacyclicPlan {
  static_assert(
      detail::OneOf<T, std::int32_t, std::uint32_t, std::uint64_t>,
      "karyon::NegacyclicPlan: the scalar must be std::int32_t, std::uint32_t or std::uint64_t");

 public:
  NegacyclicPlan(const Space& exec, std::int64_t length, const ProductOptions& options = {})
      : storage_(exec, "karyon::polynomial::plan",
                 Steps::set_up(detail::executor(exec), length, options)) {
    Steps::initialise(detail::executor(exec), storage_.state());
  }

  /// Row by row, c = a b, as negacyclic_multiply gives it.
  template <class A, class B, class C>
  void multiply(const Space& exec, const A& a, const B& b, const C& c) {
    constexpr bool views_fit = detail::ProductOf<A, B, C, T>;
    static_assert(views_fit,
                  "karyon::NegacyclicPlan: a, b and a writable c must be rank-2 Views of the "
                  "plan's scalar");
    if constexpr (views_fit) {
      if constexpr (detail::check_space<Space, A, B, C>()) {
        Steps::multiply(detail::executor(exec), storage_.state(), detail::reading(a),
                        detail::reading(b), detail::writing(c));
      }
    }
  }

  /// y(item, i) is the sum over j of matrix(i, j) x(item, j). Rank-2 Views are vectors of one.
  template <class X, class Y>
  void multiply(const Space& exec, const PreparedOperand<T, Space>& matrix, const X& x,
                const Y& y) {
    constexpr bool x_fits = detail::InputOf<X, 2, T> || detail::InputOf<X, 3, T>;
    constexpr bool y_fits = detail::OutputOf<Y, 2, T> || detail::OutputOf<Y, 3, T>;
    static_assert(x_fits && y_fits,
                  "karyon::NegacyclicPlan: x and a writable y must be Views of the plan's scalar, "
                  "of rank 2 or 3");
    if constexpr (x_fits && y_fits) {
      if constexpr (detail::check_space<Space, X, Y>()) {
        Steps::apply(detail::executor(exec), storage_.state(), matrix.storage_.state(),
                     detail::as_vectors<const T>(x), detail::as_vectors<T>(y));
      }
    }
  }

  /// The memory that it holds.
  [[nodiscard]] std::size_t bytes() const { return storage_.bytes(); }

 private:
  friend class PreparedOperand<T, Space>;
  using Steps = detail::ProductSteps<T>;

  detail::PlanStorage<typename Steps::Setup, Space> storage_;
};

/// One polynomial (N), or a matrix of them (rows, columns, N), transformed once. It serves any plan
/// with the length and options of the one that prepared it.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class PreparedOperand {
 public:
  template <class Operand>
  PreparedOperand(const Space& exec, NegacyclicPlan<T, Space>& plan, const Operand& operand)
      : storage_(exec, "karyon::polynomial::prepared_operand",
                 Steps::measure(detail::executor(exec), plan.storage_.state(), matrix(operand))) {
    set(exec, plan, operand);
  }

  /// Takes an operand of the same extents, and neither allocates nor waits.
  template <class Operand>
  void set(const Space& exec, NegacyclicPlan<T, Space>& plan, const Operand& operand) {
    Steps::prepare(detail::executor(exec), plan.storage_.state(), matrix(operand),
                   storage_.state());
  }

  [[nodiscard]] std::size_t bytes() const { return storage_.bytes(); }

 private:
  friend class NegacyclicPlan<T, Space>;
  using Steps = detail::ProductSteps<T>;

  template <class Operand>
  static detail::Strided<const T, 3> matrix(const Operand& operand) {
    constexpr bool fits = detail::InputOf<Operand, 1, T> || detail::InputOf<Operand, 3, T>;
    static_assert(
        fits,
        "karyon::PreparedOperand: operand must be a View of the plan's scalar, of rank 1 or 3");
    if constexpr (fits) {
      if constexpr (detail::check_space<Space, Operand>())
        return detail::as_vectors<const T>(operand);
    }
    return {};
  }

  detail::PlanStorage<typename Steps::Shape, Space> storage_;
};

}  // namespace karyon
