#include "polynomial/transform_plan.hpp"

#include "backend/has_device.hpp"
#include "polynomial/dispatch.hpp"
#include "polynomial/roots.hpp"

namespace karyon::detail::polynomial_kernels {

namespace {

TransformSetup fft_setup(int log_length) {
  const int log_size = log_length - 1;
  return {{}, Index{1} << log_length, log_size, {}, {}, ComplexDomain{{}, power_of_two(-log_size)}};
}

TransformSetup ntt_setup(int log_length, Modulus modulus) {
  const std::uint64_t p = modulus.value;
  const bool goldilocks = p == Goldilocks::modulus;
  const Index length = Index{1} << log_length;
  if (modulus.root == 0) {
    modulus.root = goldilocks ? Goldilocks::root_of_unity(log_length + 1).value()
                              : least_negacyclic_root(p, length);
  }
  const std::uint64_t factor = inverse_of_length(p, log_length);
  if (goldilocks)
    return {{}, length, log_length, modulus, TargetRing(p), GoldilocksDomain(p, factor)};
  return {{}, length, log_length, modulus, TargetRing(p), PrimeDomain(p, factor)};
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

template <Direction Way, class Domain, class Number>
void run_kernel(Executor exec, PlanState<TransformSetup> plan, Domain domain, Index batch,
                const Rows<const Number>& from, const Rows<Number>& to) {
  const TransformSetup& setup = *plan.setup;
  const MemoryPart<std::byte> roots = Way == Direction::forward ? setup.roots : setup.inverse_roots;
  domain.ring.roots = reinterpret_cast<const RootOf<Domain>*>(roots.in(plan.memory));
  const TransformCall<Domain, Way> call{domain,
                                        setup.log_size,
                                        batch,
                                        from,
                                        to,
                                        setup.workspace.in(plan.memory),
                                        setup.workspace.count};
  const TransformKernel kernel = choose_transform_kernel(setup.size(), machine_of(exec));
  if (kernel == TransformKernel::few_points) return FewPointTransforms<Domain>::run(exec, call);
  if (kernel == TransformKernel::host_spectra) return HostTransforms<Domain>::run(exec, call);
  if constexpr (has_device) DeviceTransforms<Domain>::run(exec, call);
}

}  // namespace

template <class Number>
TransformSetup plan_transforms(Executor exec, int log_length, Modulus modulus) {
  const Machine machine = machine_of(exec);
  TransformSetup setup =
      is_complex<Number> ? fft_setup(log_length) : ntt_setup(log_length, modulus);
  with_domain<Number>(setup, [&]<class Domain>(const Domain&) {
    setup.roots = setup.inverse_roots =
        setup.reserve<std::byte>(setup.size() * Index{sizeof(RootOf<Domain>)});
    if (table_shape<Number>(setup.log_size, machine).top_levels > 0)
      setup.inverse_roots = setup.reserve<std::byte>(setup.roots.count);
    Index workspace = HostTransforms<Domain>::workspace_bytes(exec, setup.log_size);
    if constexpr (has_device) {
      if (machine.gpu) workspace = DeviceTransforms<Domain>::workspace_bytes(setup.log_size);
    }
    setup.workspace = setup.reserve<std::byte>(workspace);
  });
  return setup;
}

template <class Number>
void fill_transform_tables(Executor exec, PlanState<TransformSetup> plan) {
  const TransformSetup& setup = *plan.setup;
  const auto fill = [&](TableShape shape, std::byte* table) {
    if constexpr (is_complex<Number>) {
      fill_complex_roots(exec, fill_label, shape, reinterpret_cast<ComplexPoint<double>*>(table));
    } else {
      fill_ntt_roots(exec, shape, setup.modulus, table);
    }
  };
  if (setup.log_size == 0) return;
  fill({setup.log_size, 0}, setup.roots.in(plan.memory));
  const TableShape back = table_shape<Number>(setup.log_size, machine_of(exec));
  if (back.top_levels > 0) fill(back, setup.inverse_roots.in(plan.memory));
}

template <class Number>
void run_transform(Executor exec, PlanState<TransformSetup> plan, Direction way, Index batch,
                   const Rows<const Number>& from, const Rows<Number>& to) {
  with_domain<Number>(*plan.setup, [&](const auto& domain) {
    if (way == Direction::forward)
      return run_kernel<Direction::forward>(exec, plan, domain, batch, from, to);
    run_kernel<Direction::inverse>(exec, plan, domain, batch, from, to);
  });
}

KARYON_INSTANTIATE(KARYON_SPECTRUM_NUMBERS, plan_transforms)
KARYON_INSTANTIATE(KARYON_SPECTRUM_NUMBERS, fill_transform_tables)
KARYON_INSTANTIATE(KARYON_SPECTRUM_NUMBERS, run_transform)

}  // namespace karyon::detail::polynomial_kernels
