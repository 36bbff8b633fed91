#include "volterra/normal_equations.hpp"

#include <karyon/cholesky.hpp>

#include "core/copy.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

/// A column counts as dependent where the earlier ones leave less than this share of its energy.
/// The rounding of long sums can leave a tenth of it.
constexpr double least_pivot_share = 0x1p-42;

constexpr const char* vector_label = "karyon::volterra::copy_vector";

template <class W>
struct AddPenalties {
  const Penalty* penalties;
  Strided<W, 2> gram;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const Index column = pop_digit(row, gram.extent[1]);
    if (column > row) return;
    const W entry =
        times_power_of_two(gram(row, column), -penalties[row].shrink - penalties[column].shrink);
    gram(row, column) = entry + from_real<W>(row == column ? penalties[row].ridge : 0);
  }
};

/// Calls `call(space, matrix, vector, info)` with a batch of one, as the public calls take it.
template <class W, class Call>
void with_batch(Executor exec, const Strided<W, 2>& gram, W* vector, int* info, const Call& call) {
  using Element = std::conditional_t<is_complex<W>, std::complex<double>, double>;
  const Index n = gram.extent[0] - 1;
  with_space(exec, [&]<class Space>(const Space& space) {
    using Memory = typename Space::memory_space;
    call(space,
         Kokkos::View<Element***, Kokkos::LayoutStride, Memory>(
             reinterpret_cast<Element*>(gram.data),
             Kokkos::LayoutStride(1, n * gram.stride[0], n, gram.stride[0], n, 1)),
         Kokkos::View<Element**, Kokkos::LayoutRight, Memory>(reinterpret_cast<Element*>(vector), 1,
                                                              n),
         Kokkos::View<int*, Memory>(info, 1));
  });
}

template <class W>
double squared(W number) {
  return real_part(number * conjugate(number));
}

}  // namespace

template <class W>
NormalEquations<W>::NormalEquations(Executor exec, const Checks& check, const FitProblem& problem,
                                    const Strided<W, 2>& gram)
    : exec_(exec),
      check_(check),
      problem_(problem),
      gram_(gram),
      unknowns_(problem.layout.unknowns()),
      vectors_(exec, "karyon::volterra::vectors", 2 * gram.extent[0]),
      device_penalties_(exec, "karyon::volterra::penalties", gram.extent[0]),
      info_(exec, "karyon::volterra::info", 1),
      penalties_(unknowns_ + 1) {
  const Vector diagonal = fetch({gram.data, {unknowns_ + 1}, {gram.stride[0] + 1}});
  Vector side = fetch({&gram(unknowns_, 0), {unknowns_}, {1}});
  for (int i = 0; i < unknowns_; ++i) {
    const FitColumn& column = problem.layout.columns[i];
    int exponent = 0;
    const double ridge =
        std::frexp(problem.ridge, &exponent) * static_cast<double>(problem.outputs) / column.copies;
    exponent -= 2 * problem.scale.x * problem.layout.runs[column.run].leader.degree();
    const int shrink = ridge > 0 ? larger(exponent / 2, 0) : 0;
    penalties_[i] = {shrink, std::ldexp(ridge, exponent - 2 * shrink)};
    side[i] = times_power_of_two(conjugate(side[i]), -shrink);
  }
  for (int i = 0; i <= unknowns_; ++i)
    energies_.push_back(std::ldexp(real_part(diagonal[i]), -2 * penalties_[i].shrink));
  if (problem.ridge > 0) {
    send_elements<Penalty>(exec, vector_label, penalties_, device_penalties_.data());
    for_each_index(exec, "karyon::volterra::add_penalties", gram.size(),
                   AddPenalties<W>{device_penalties_.data(), gram});
  }

  with_batch(exec, gram, vectors_.data(), info_.data(),
             [](const auto& space, const auto& matrix, const auto& /*vector*/, const auto& info) {
               cholesky_factor(space, matrix, matrix, info, {.tolerance = least_pivot_share});
             });
  int failed_pivot = 0;
  download(exec, &failed_pivot, info_.data(), sizeof failed_pivot);
  if (failed_pivot != 0) fail_as_singular(failed_pivot - 1);

  model_ = solved(side);
  error_ = energies_.back();
  for (int i = 0; i < unknowns_; ++i)
    error_ -= real_part(conjugate(model_[i]) * side[i]) + penalties_[i].ridge * squared(model_[i]);
  error_ = larger(error_, 0x1p-52 * energies_.back());
}

template <class W>
void NormalEquations<W>::refine(const Residual& correlate) {
  constexpr int max_rounds = 10;
  const double whole = size_of(model_) + std::sqrt(energies_.back());
  W* const sums = vectors_.data() + unknowns_ + 1;
  double first = 0;
  double last = whole;
  for (int round = 0; round < max_rounds && whole > 0; ++round) {
    Vector weights(2 * penalties_.size());  // the sums follow them, and start at 0
    for (int i = 0; i < unknowns_; ++i)
      weights[i] = -times_power_of_two(model_[i], -penalties_[i].shrink);
    weights[unknowns_] = from_real<W>(1);
    send_elements<W>(exec_, vector_label, weights, vectors_.data());
    correlate(vectors_.data(), sums);
    Vector side = fetch({sums, {unknowns_ + 1}, {1}});
    error_ = real_part(side.back());
    side.pop_back();
    for (int i = 0; i < unknowns_; ++i)
      side[i] = times_power_of_two(conjugate(side[i]), -penalties_[i].shrink) +
                model_[i] * -penalties_[i].ridge;

    const Vector step = solved(side);
    const double size = size_of(step);
    if (!(size <= last / 2)) {
      // Small steps that do not shrink are rounding. Large ones show a dependence that no pivot
      // did.
      if (size <= 1e-4 * whole) return;
      const auto part = [&](const W& own) { return squared(own) * energies_[&own - step.data()]; };
      fail_as_singular(static_cast<int>(std::ranges::max_element(step, {}, part) - step.begin()));
    }
    for (int i = 0; i < unknowns_; ++i) model_[i] = model_[i] + step[i];
    // The first step is about u times the square of the condition, and QR would err by u times
    // that.
    if (round == 0) first = size;
    if (size * size / last <= std::sqrt(0x1p-53 * first * whole) / 8) return;
    last = size;
  }
}

template <class W>
FitReport NormalEquations<W>::report() const {
  return {error_ == 0 ? -HUGE_VAL : 10 * std::log10(error_ / energies_.back()), problem_.outputs};
}

template <class W>
template <class T>
std::vector<T> NormalEquations<W>::coefficients() const {
  using Real = RealOf<T>;
  const double bearable = 4 * std::numeric_limits<Real>::epsilon();
  std::vector<T> values;
  for (const int i : problem_.layout.column_of) {
    const W share = model_[i] * (1.0 / problem_.layout.columns[i].copies);
    const int exponent = problem_.scale.y - exponent_of(i);
    const auto narrowed = [&](double part) {
      const auto value = static_cast<Real>(std::ldexp(part, exponent));
      const double lost = std::abs(std::ldexp(double{value}, -exponent) - part);
      const bool matters = lost > bearable * std::abs(part) &&
                           lost * std::sqrt(energies_[i]) > bearable * std::sqrt(energies_.back());
      if (!is_finite(value) || matters) {
        const double digits = std::log10(std::abs(part)) + exponent * std::log10(2.0);
        check_.fail("the coefficient of " + name_of(i) + " is about 1e" +
                    std::to_string(std::lround(digits)) +
                    ", which its type cannot hold; scale x and y towards 1");
      }
      return value;
    };
    if constexpr (is_complex<T>) {
      values.push_back({narrowed(share.re), narrowed(share.im)});
    } else {
      values.push_back(narrowed(share));
    }
  }
  return values;
}

template <class W>
auto NormalEquations<W>::fetch(const Strided<W, 1>& from) const -> Vector {
  Vector values(from.extent[0]);
  copy_elements(exec_, vector_label, from, contiguous_like(vectors_.data(), from));
  download(exec_, values.data(), vectors_.data(), values.size() * sizeof(W));
  return values;
}

template <class W>
auto NormalEquations<W>::solved(const Vector& side) const -> Vector {
  send_elements<W>(exec_, vector_label, side, vectors_.data());
  with_batch(exec_, gram_, vectors_.data(), info_.data(),
             [](const auto& space, const auto& factor, const auto& vector, const auto& info) {
               cholesky_solve(space, factor, vector, vector, info, {.factored = true});
             });
  Vector solution(unknowns_);
  download(exec_, solution.data(), vectors_.data(), solution.size() * sizeof(W));
  return solution;
}

/// Each coefficient counts by the size of its column.
template <class W>
double NormalEquations<W>::size_of(const Vector& model) const {
  double sum = 0;
  for (int i = 0; i < unknowns_; ++i)
    sum += squared(model[i]) * (energies_[i] + penalties_[i].ridge);
  return std::sqrt(sum);
}

/// The column was divided by 2 to this power.
template <class W>
int NormalEquations<W>::exponent_of(int column) const {
  const FitLayout& layout = problem_.layout;
  return problem_.scale.x * layout.runs[layout.columns[column].run].leader.degree() +
         penalties_[column].shrink;
}

template <class W>
std::string NormalEquations<W>::name_of(int column) const {
  const FitLayout& layout = problem_.layout;
  if (!problem_.is_series)
    return "term " +
           std::to_string(std::ranges::find(layout.column_of, column) - layout.column_of.begin());
  const Regressor& leader = layout.runs[layout.columns[column].run].leader;
  std::string name = leader.factors == 0 ? "the constant" : "the product at the lags";
  for (int k = 0; k < leader.factors; ++k)
    name += (k == 0 ? " " : ", ") + std::to_string(leader.lags[k] + layout.columns[column].shift);
  return name;
}

template <class W>
void NormalEquations<W>::fail_as_singular(int column) const {
  const std::string start = "the problem is singular, since on these samples " + name_of(column);
  check_.require(energies_[column] > 0, start,
                 " is 0; give x a signal, drop the term, or give a ridge above 0");
  // A ridge adds to the mean square of each column.
  double digits = -HUGE_VAL;
  for (int i = 0; i < unknowns_; ++i) {
    const double mean =
        energies_[i] * problem_.layout.columns[i].copies / static_cast<double>(problem_.outputs);
    digits = larger(digits, std::log10(mean) + 2 * exponent_of(i) * std::log10(2.0));
  }
  check_.fail(start +
              " depends on the others; give x more levels and frequencies, fit fewer terms, "
              "or give a ridge such as 1e" +
              std::to_string(std::lround(digits) - 9));
}

template class NormalEquations<double>;
template class NormalEquations<Complex<double>>;

template std::vector<float> NormalEquations<double>::coefficients() const;
template std::vector<double> NormalEquations<double>::coefficients() const;
template std::vector<Complex<float>> NormalEquations<Complex<double>>::coefficients() const;
template std::vector<Complex<double>> NormalEquations<Complex<double>>::coefficients() const;

}  // namespace karyon::detail::volterra_kernels
