// The calls of the transforms: check, plan, run.
#include "polynomial/checks.hpp"
#include "polynomial/transform_plan.hpp"

namespace karyon::detail {

using namespace polynomial_kernels;

namespace {

template <class Number>
constexpr const char* plan_name =
    is_complex<Number> ? "karyon::NegacyclicFftPlan" : "karyon::NegacyclicNttPlan";

template <class Number>
Footprint footprint_of(const Rows<Number>& rows) {
  return rows.in_integers ? Footprint(rows.integers) : Footprint(rows.numbers);
}

template <class Number>
void transform(Executor exec, PlanState<TransformSetup> plan, Direction way,
               const Rows<const Number>& from, const Rows<Number>& to) {
  const bool forward = way == Direction::forward;
  const Checks check(plan_name<Number>, forward ? "forward" : "inverse");
  const TransformSetup& setup = setup_of(check, plan);
  const char* const from_name = forward ? "input" : "spectra";
  const char* const to_name = forward ? "spectra" : "output";
  const Footprint input = footprint_of(from);
  const Footprint output = footprint_of(to);
  const Index batch = input.extent[0];
  check.input(from_name, input, {batch, from.in_integers ? setup.length : setup.size()});
  check.output(to_name, output, {batch, to.in_integers ? setup.length : setup.size()});
  if (from.in_integers || to.in_integers) {
    check.disjoint(to_name, output, from_name, input);
  } else {
    check.same_or_disjoint(to_name, output, from_name, input);
  }
  if (batch == 0) return;
  const Region region(forward ? "karyon::polynomial::forward" : "karyon::polynomial::inverse");
  run_transform(exec, plan, way, batch, from, to);
}

}  // namespace

template <class Number>
SizedSetup<TransformSetup> TransformSteps<Number>::set_up(Executor exec, Index length,
                                                          Modulus modulus) {
  const Checks check(plan_name<Number>);
  const int log_length = checked_log_length(check, length, 2, "length is ");
  if (!is_complex<Number>) {
    check.require(has_domain(modulus.value), "modulus is ", modulus.value,
                  "; expected Goldilocks, or a prime below 2^62");
    check_modulus(check, modulus, log_length);
  }
  return sized(plan_transforms<Number>(exec, log_length, modulus));
}

template <class Number>
void TransformSteps<Number>::initialise(Executor exec, Plan plan) {
  const Region region("karyon::polynomial::plan");
  fill_transform_tables<Number>(exec, plan);
}

template <class Number>
Modulus TransformSteps<Number>::modulus(Plan plan) {
  return setup_of(Checks(plan_name<Number>, "modulus"), plan).modulus;
}

template <class Number>
void TransformSteps<Number>::forward(Executor exec, Plan plan, const Rows<const Number>& input,
                                     const Rows<Number>& spectra) {
  transform(exec, plan, Direction::forward, input, spectra);
}

template <class Number>
void TransformSteps<Number>::inverse(Executor exec, Plan plan, const Rows<const Number>& spectra,
                                     const Rows<Number>& output) {
  transform(exec, plan, Direction::inverse, spectra, output);
}

template <class Number>
void TransformSteps<Number>::multiply(Executor exec, Plan plan, Spectra a, Spectra b,
                                      Strided<Number, 2> c, bool accumulate) {
  const Checks check(plan_name<Number>, accumulate ? "multiply_add" : "multiply");
  const TransformSetup& setup = setup_of(check, plan);
  const Index batch = a.extent[0];
  check.input("a", a, {batch, setup.size()});
  check.input("b", b, {b.extent[0] == 1 ? 1 : batch, setup.size()});
  check.output("c", c, {batch, setup.size()});
  check.same_or_disjoint("c", c, "a", a);
  check.same_or_disjoint("c", c, "b", b);
  if (batch == 0) return;
  if (b.extent[0] == 1) b.stride[0] = 0;
  const Region region("karyon::polynomial::multiply_spectra");
  multiply_pointwise(exec, setup.target, a, b, c, accumulate);
}

KARYON_INSTANTIATE_STRUCT(KARYON_SPECTRUM_NUMBERS, TransformSteps)

}  // namespace karyon::detail
