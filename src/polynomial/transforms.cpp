// The plans of the FFT and the NTT: check the arguments, and choose an algorithm.
#include <utility>
#include <variant>

#include "polynomial/checks.hpp"
#include "polynomial/plan_memory.hpp"
#include "polynomial/roots.hpp"
#include "polynomial/spectra.hpp"
#include "support/first_launch.hpp"
#include "support/has_device.hpp"

namespace karyon::detail {
namespace polynomial_kernels {

/// The plan's memory is the tables of roots, and then the workspace.
struct TransformSetup {
  Index length;
  int log_size;
  Modulus modulus;
  TargetRing target;
  std::variant<ComplexDomain, GoldilocksDomain, PrimeDomain> domain;  // with no table yet
  Index inverse_table = 0;  ///< where it begins, if a GPU walks back another way
  Index table_bytes = 0;
  Index workspace_bytes = 0;

  [[nodiscard]] Index size() const { return Index{1} << log_size; }
};

namespace {

template <class Number>
constexpr const char* call_name(const char* of_fft, const char* of_ntt) {
  return is_complex<Number> ? of_fft : of_ntt;
}

TransformSetup fft_setup(int log_length) {
  const int log_size = log_length - 1;
  return {Index{1} << log_length, log_size, {}, {}, ComplexDomain{{}, power_of_two(-log_size)}};
}

TransformSetup ntt_setup(const Checks& check, int log_length, Modulus modulus) {
  const std::uint64_t p = modulus.value;
  const bool goldilocks = p == Goldilocks::modulus;
  check.require(has_domain(p), "modulus is ", p, "; expected Goldilocks, or a prime below 2^62");
  check_modulus(check, modulus, log_length);
  const Index length = Index{1} << log_length;
  if (modulus.root == 0) {
    modulus.root = goldilocks ? Goldilocks::root_of_unity(log_length + 1).value()
                              : least_negacyclic_root(p, length);
  }
  const std::uint64_t factor = inverse_of_length(p, log_length);
  if (goldilocks) return {length, log_length, modulus, TargetRing(p), GoldilocksDomain(p, factor)};
  return {length, log_length, modulus, TargetRing(p), PrimeDomain(p, factor)};
}

/// Calls `function` with the setup's domain, whose spectra are of Number.
template <class Number, class Function>
void with_domain(const TransformSetup& setup, const Function& function) {
  if constexpr (is_complex<Number>) {
    function(std::get<ComplexDomain>(setup.domain));
  } else if (const auto* const goldilocks = std::get_if<GoldilocksDomain>(&setup.domain)) {
    function(*goldilocks);
  } else {
    function(std::get<PrimeDomain>(setup.domain));
  }
}

template <class Domain>
using RootOf = typename decltype(Domain::ring)::Root;

template <class Number>
Index batch_of(const Rows<Number>& rows) {
  return rows.in_integers ? rows.integers.extent[0] : rows.numbers.extent[0];
}

template <Direction Way, class Number>
void transform(const Checks& check, Executor exec, PlanState<TransformSetup> plan,
               const Rows<const Number>& from, const Rows<Number>& to) {
  const TransformSetup& setup = setup_of(check, plan);
  const char* const from_name = Way == Direction::forward ? "input" : "spectra";
  const char* const to_name = Way == Direction::forward ? "spectra" : "output";
  const Index batch = batch_of(from);
  const auto check_views = [&](const auto& input, Index input_size, const auto& output,
                               Index output_size) {
    check.input(from_name, input, {batch, input_size});
    check.output(to_name, output, {batch, output_size});
    if (from.in_integers || to.in_integers)
      return check.disjoint(to_name, output, from_name, input);
    check.same_or_disjoint(to_name, output, from_name, input);
  };
  if (from.in_integers) {
    check_views(from.integers, setup.length, to.numbers, setup.size());
  } else if (to.in_integers) {
    check_views(from.numbers, setup.size(), to.integers, setup.length);
  } else {
    check_views(from.numbers, setup.size(), to.numbers, setup.size());
  }
  if (batch == 0) return;

  const Region region(Way == Direction::forward ? "karyon::polynomial::forward"
                                                : "karyon::polynomial::inverse");
  with_domain<Number>(setup, [&]<class Domain>(Domain domain) {
    domain.ring.roots = reinterpret_cast<const RootOf<Domain>*>(
        plan.memory + (Way == Direction::inverse ? setup.inverse_table : 0));
    const TransformCall<Domain, Way> call{domain,
                                          setup.log_size,
                                          batch,
                                          from,
                                          to,
                                          plan.memory + setup.table_bytes,
                                          setup.workspace_bytes};
    if (setup.size() < radix) return FewPointTransforms<Domain>::run(exec, call);
    if constexpr (has_device) {
      if (on_device(exec)) return DeviceTransforms<Domain>::run(exec, call);
    }
    HostTransforms<Domain>::run(exec, call);
  });
}

}  // namespace
}  // namespace polynomial_kernels

using namespace polynomial_kernels;

template <class Number>
SizedSetup<TransformSetup> TransformSteps<Number>::set_up(Executor exec, Index length,
                                                          Modulus modulus) {
  const Checks check(call_name<Number>("karyon::NegacyclicFftPlan", "karyon::NegacyclicNttPlan"));
  const int log_length = checked_log_length(check, length, 2, "length is ");
  TransformSetup setup =
      is_complex<Number> ? fft_setup(log_length) : ntt_setup(check, log_length, modulus);
  with_domain<Number>(setup, [&]<class Domain>(const Domain&) {
    setup.table_bytes = aligned_bytes(setup.size() * Index{sizeof(RootOf<Domain>)});
    if (table_shape<typename Domain::Point>(exec, setup.log_size).top_levels > 0)
      setup.inverse_table = std::exchange(setup.table_bytes, 2 * setup.table_bytes);
    setup.workspace_bytes = HostTransforms<Domain>::workspace_bytes(exec, setup.log_size);
    if constexpr (has_device) {
      if (on_device(exec))
        setup.workspace_bytes = DeviceTransforms<Domain>::workspace_bytes(setup.log_size);
    }
  });
  return {std::make_shared<const TransformSetup>(setup), setup.table_bytes + setup.workspace_bytes};
}

template <class Number>
void TransformSteps<Number>::fill_tables(Executor exec, Plan plan) {
  const TransformSetup& setup = *plan.setup;
  FirstLaunch::make_all(exec);
  if (setup.log_size == 0) return;
  const Region region("karyon::polynomial::plan");
  const auto fill = [&](TableShape shape, std::byte* table) {
    if constexpr (is_complex<Number>) {
      fill_complex_roots(exec, shape, reinterpret_cast<ComplexPoint<double>*>(table));
    } else {
      fill_ntt_roots(exec, shape, setup.modulus, table);
    }
  };
  fill({setup.log_size, 0}, plan.memory);
  if (setup.inverse_table > 0)
    fill(table_shape<Number>(exec, setup.log_size), plan.memory + setup.inverse_table);
}

template <class Number>
Modulus TransformSteps<Number>::modulus(Plan plan) {
  return setup_of(Checks("karyon::NegacyclicNttPlan::modulus"), plan).modulus;
}

template <class Number>
void TransformSteps<Number>::forward(Executor exec, Plan plan, const Rows<const Number>& input,
                                     const Rows<Number>& spectra) {
  const Checks check(call_name<Number>("karyon::NegacyclicFftPlan::forward",
                                       "karyon::NegacyclicNttPlan::forward"));
  transform<Direction::forward>(check, exec, plan, input, spectra);
}

template <class Number>
void TransformSteps<Number>::inverse(Executor exec, Plan plan, const Rows<const Number>& spectra,
                                     const Rows<Number>& output) {
  const Checks check(call_name<Number>("karyon::NegacyclicFftPlan::inverse",
                                       "karyon::NegacyclicNttPlan::inverse"));
  transform<Direction::inverse>(check, exec, plan, spectra, output);
}

template <class Number>
void TransformSteps<Number>::multiply(Executor exec, Plan plan, Spectra a, Spectra b,
                                      Strided<Number, 2> c, bool accumulate) {
  const Checks check(accumulate ? call_name<Number>("karyon::NegacyclicFftPlan::multiply_add",
                                                    "karyon::NegacyclicNttPlan::multiply_add")
                                : call_name<Number>("karyon::NegacyclicFftPlan::multiply",
                                                    "karyon::NegacyclicNttPlan::multiply"));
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

template struct TransformSteps<Complex<double>>;
template struct TransformSteps<std::uint64_t>;

}  // namespace karyon::detail
