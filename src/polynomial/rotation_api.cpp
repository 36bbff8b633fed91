// The calls of a blind rotation: check, plan, run.
#include <karyon/polynomial/detail/calls.hpp>

#include <limits>

#include "polynomial/checks.hpp"
#include "polynomial/rotation_plan.hpp"

namespace karyon::detail {

using namespace polynomial_kernels;

namespace {

constexpr const char* rotation_plan_name = "karyon::BlindRotationPlan";

void check_rotation_options(const Checks& check, const BlindRotationOptions& options, int bits) {
  const auto [levels, base_bits, method] = options;
  check.require(levels >= 1 && base_bits >= 1 && Index{levels} * base_bits <= bits, "levels is ",
                levels, " and base_bits is ", base_bits,
                "; expected each to be 1 or more, and their product to be at most the word's ",
                bits, " bits");
  check_is_method(check, method);
  check.require(method != ProductMethod::ntt,
                "method is ntt; expected automatic or fft, which are exact too, or inexact_fft");
}

}  // namespace

template <class Word>
SizedSetup<RotationSetup> RotationSteps<Word>::set_up(Executor exec, Strided<const Word, 4> key,
                                                      const BlindRotationOptions& options) {
  const Checks check(rotation_plan_name);
  check_rotation_options(check, options, 8 * sizeof(Word));
  check.input("key", key);
  const auto [steps, rows, parts, length] = key.extent;
  const int log_length =
      checked_log_length(check, length, 1 << min_rotation_log_length, 1 << max_rotation_log_length,
                         "key holds polynomials of N = ", " coefficients");
  check.require(parts >= min_rotation_parts && parts <= max_rotation_parts, "key has ", parts,
                " parts; expected (steps, parts x levels, parts, N), with ", min_rotation_parts,
                " to ", max_rotation_parts, " parts");
  check.require(rows == parts * options.levels, "key has ", rows, " rows in each step; expected ",
                parts * options.levels, ", which is ", parts, " parts x ", options.levels,
                " levels");
  check.require(steps <= std::numeric_limits<int>::max(), "key has ", steps,
                " steps; expected at most ", std::numeric_limits<int>::max());
  return sized(plan_rotation<Word>(
      exec, {static_cast<int>(steps), static_cast<int>(parts), log_length, options.levels,
             options.base_bits, options.method != ProductMethod::inexact_fft}));
}

template <class Word>
void RotationSteps<Word>::initialise(Executor exec, Plan plan, Strided<const Word, 4> key) {
  if (key.extent[0] == 0) return;
  const Region region("karyon::polynomial::plan");
  rotator_for<Word>(exec).prepare({exec, *plan.setup, plan.memory}, key);
}

template <class Word>
void RotationSteps<Word>::rotate(Executor exec, Plan plan, Strided<const int, 2> exponents,
                                 Strided<Word, 3> accumulators) {
  const Checks check(rotation_plan_name, "rotate");
  const RotationSetup& setup = setup_of(check, plan);
  const Rotation& rotation = setup.rotation;
  const Index batch = accumulators.extent[0];
  check.output("accumulators", accumulators, {batch, rotation.parts, rotation.length()});
  check.input("exponents", exponents, {batch, rotation.steps});
  check.disjoint("accumulators", accumulators, "exponents", exponents);
  if (batch == 0 || rotation.steps == 0) return;
  const Region region("karyon::polynomial::rotate");
  rotator_for<Word>(exec).rotate({exec, setup, plan.memory}, exponents, accumulators);
}

KARYON_INSTANTIATE_STRUCT(KARYON_WORDS, RotationSteps)

}  // namespace karyon::detail
