// The calls of the transforms: check, plan, run.
#include "polynomial/arguments.hpp"
#include "polynomial/checks.hpp"
#include "polynomial/transform_plan.hpp"

#define KARYON_SPECTRUM_NUMBERS(EACH, name) EACH(name, Complex<double>) EACH(name, std::uint64_t)

namespace karyon::detail {

using namespace polynomial_kernels;

namespace {

template <class Number>
constexpr const char* plan_name =
    is_complex<Number> ? "karyon::NegacyclicFftPlan" : "karyon::NegacyclicNttPlan";

template <class Byte>
class CellArgument : public Argument {
 public:
  CellArgument(const Checks& check, const char* name, const TransformSetup& setup,
               const Rows<Byte>& rows)
      : Argument(check, name, rows.view, Form::rows, setup.primes.axis(),
                 bytes_of(setup, rows.cell)),
        cell_(rows.cell),
        cell_bytes_(bytes_of(setup, rows.cell)) {
    if (cell_ == CellKind::word) check_primes_fit(check, setup.primes, {32, false});
  }

  [[nodiscard]] CellRows<Byte> rows() const {
    const auto all = polynomials<Byte>();
    return {all.data, cell_, cell_bytes_, all.stride[0], all.gap, all.stride[2]};
  }

 private:
  static int bytes_of(const TransformSetup& setup, CellKind cell) {
    return cell != CellKind::number ? 4 : setup.is_fft() ? 16 : 8;
  }

  CellKind cell_;
  int cell_bytes_;
};

SpectraCall items_of(PlanState<TransformSetup> plan, const Argument& results) {
  const NttPrimes& primes = plan.setup->primes;
  const auto all = results.polynomials<const std::byte>();
  return {primes.arithmetic, primes.domains.in(plan.memory), plan.setup->log_size, all.extent[0],
          all.turns};
}

void transform(Executor exec, const char* name, PlanState<TransformSetup> plan, Direction way,
               const Rows<const std::byte>& from, const Rows<std::byte>& to) {
  const bool forward = way == Direction::forward;
  const Checks check(name, forward ? "forward" : "inverse");
  const TransformSetup& setup = setup_of(check, plan);
  const CellArgument input(check, forward ? "input" : "spectra", setup, from);
  const CellArgument output(check, forward ? "spectra" : "output", setup, to);
  input.check_input(input.items(), 1, from.cell == CellKind::number ? setup.size() : setup.length);
  output.check_output(input.items(), 1, to.cell == CellKind::number ? setup.size() : setup.length);
  from.cell == to.cell ? output.check_same_or_apart_from(input) : output.check_apart_from(input);
  if (input.items() == 0) return;
  const Region region(forward ? "karyon::polynomial::forward" : "karyon::polynomial::inverse");
  run_transform(exec, plan, way, items_of(plan, output), input.rows(), output.rows());
}

}  // namespace

template <class Number>
SizedSetup<TransformSetup> TransformSteps<Number>::set_up(Executor exec, Index length,
                                                          Modulus modulus, SpectrumOrder order) {
  const Checks check(plan_name<Number>);
  const int log_length = checked_log_length(
      check, length, 2, is_complex<Number> ? max_length : max_ntt_length, "length is ");
  check_order(check, order);
  if (is_complex<Number>) return sized(plan_transforms(exec, log_length, {}, order));
  check.require(has_arithmetic(modulus.value), "modulus is ", modulus.value,
                "; expected Goldilocks, or a prime below 2^62");
  check_modulus(check, modulus, log_length);
  return sized(plan_transforms(exec, log_length, NttPrimes(modulus), order));
}

template <class Number>
SizedSetup<TransformSetup> TransformSteps<Number>::set_up(Executor exec, Index length,
                                                          const RnsBasis& basis,
                                                          SpectrumOrder order) {
  const Checks check(plan_name<Number>);
  const int log_length = checked_log_length(check, length, 2, max_ntt_length, "length is ");
  check_order(check, order);
  check_basis(check, basis, log_length);
  return sized(plan_transforms(exec, log_length, NttPrimes(basis), order));
}

template <class Number>
void TransformSteps<Number>::initialise(Executor exec, Plan plan) {
  const Region region("karyon::polynomial::plan");
  fill_transform_tables(exec, plan);
}

template <class Number>
Modulus TransformSteps<Number>::modulus(Plan plan, int prime) {
  const Checks check(plan_name<Number>, "modulus");
  const std::vector<Modulus>& moduli = setup_of(check, plan).primes.moduli;
  check.require(prime >= 0 && prime < std::ssize(moduli), "prime is ", prime, "; expected 0 to ",
                std::ssize(moduli) - 1);
  return moduli[prime];
}

template <class Number>
void TransformSteps<Number>::forward(Executor exec, Plan plan, const Input& input,
                                     const Output& spectra) {
  transform(exec, plan_name<Number>, plan, Direction::forward, input, spectra);
}

template <class Number>
void TransformSteps<Number>::inverse(Executor exec, Plan plan, const Input& spectra,
                                     const Output& output) {
  transform(exec, plan_name<Number>, plan, Direction::inverse, spectra, output);
}

template <class Number>
void TransformSteps<Number>::multiply(Executor exec, Plan plan, const Input& a, const Input& b,
                                      const Output& c, bool accumulate) {
  const Checks check(plan_name<Number>, accumulate ? "multiply_add" : "multiply");
  const TransformSetup& setup = setup_of(check, plan);
  const CellArgument left(check, "a", setup, a);
  CellArgument right(check, "b", setup, b);
  const CellArgument product(check, "c", setup, c);
  const Index batch = left.items();
  left.check_input(batch, 1, setup.size());
  right.check_input(right.items() == 1 ? 1 : batch, 1, setup.size());
  product.check_output(batch, 1, setup.size());
  product.check_same_or_apart_from(left);
  product.check_same_or_apart_from(right);
  if (batch == 0) return;
  if (right.items() == 1) right.repeat(batch);
  const Region region("karyon::polynomial::multiply_spectra");
  run_pointwise(exec,
                {items_of(plan, product), left.rows(), right.rows(), product.rows(), accumulate});
}

KARYON_INSTANTIATE_STRUCT(KARYON_SPECTRUM_NUMBERS, TransformSteps)

}  // namespace karyon::detail
