#include "polynomial/transform_plan.hpp"

#include "backend/has_device.hpp"
#include "polynomial/dispatch.hpp"
#include "polynomial/roots.hpp"

namespace karyon::detail::polynomial_kernels {

namespace {

TableShape shape_of_blocks(const TransformSetup& setup, const Machine& machine) {
  if (!machine.gpu && !setup.bit_reversed) return {setup.log_size};
  return table_shape_for(setup.primes.arithmetic, setup.log_size, machine);
}

}  // namespace

TransformSetup plan_transforms(Executor exec, int log_length, NttPrimes primes,
                               SpectrumOrder order) {
  const Machine machine = machine_of(exec);
  const int log_size = primes.moduli.empty() ? log_length - 1 : log_length;
  TransformSetup setup{{},
                       Index{1} << log_length,
                       log_size,
                       order == SpectrumOrder::bit_reversed,
                       std::move(primes)};
  const TransformKernel kernel = choose_transform_kernel(setup.size(), machine);
  Index table_bytes = setup.size() * Index{sizeof(ComplexPoint<double>)};
  if (!setup.is_fft()) {
    setup.primes.arithmetic =
        choose_arithmetic(setup.primes, 64, kernel == TransformKernel::few_points, machine);
    choose_roots(setup.primes, log_length, true);
    table_bytes = reserve_domains(setup, setup.primes, log_length);
  }
  setup.roots = setup.inverse_roots = setup.reserve<std::byte>(table_bytes);
  if (shape_of_blocks(setup, machine).top_levels > 0 && !setup.bit_reversed)
    setup.roots = setup.reserve<std::byte>(table_bytes);
  if (kernel != TransformKernel::few_points)
    setup.workspace = setup.reserve<std::byte>(
        machine.gpu ? device_transform_bytes(log_size) : host_transform_bytes(exec, setup.length));
  return setup;
}

void fill_transform_tables(Executor exec, PlanState<TransformSetup> plan) {
  const TransformSetup& setup = *plan.setup;
  const auto fill = [&](TableShape shape, std::byte* table) {
    if (!setup.is_fft()) return fill_ntt_roots(exec, setup.primes, shape, plan.memory, table);
    if (shape.log_size > 0)
      fill_complex_roots(exec, fill_label, shape, reinterpret_cast<ComplexPoint<double>*>(table));
  };
  if (!setup.is_fft()) write_domains(exec, setup.primes, setup.log_size, plan.memory);
  fill(shape_of_blocks(setup, machine_of(exec)), setup.inverse_roots.in(plan.memory));
  if (setup.roots.offset != setup.inverse_roots.offset)
    fill({setup.log_size, 0}, setup.roots.in(plan.memory));
}

void run_transform(Executor exec, PlanState<TransformSetup> plan, Direction way,
                   const SpectraCall& items, const CellRows<const std::byte>& from,
                   const CellRows<std::byte>& to) {
  const TransformSetup& setup = *plan.setup;
  const MemoryPart<std::byte> roots = way == Direction::forward ? setup.roots : setup.inverse_roots;
  const AnyTransform call{items,
                          way,
                          setup.bit_reversed,
                          roots.in(plan.memory),
                          from,
                          to,
                          setup.workspace.in(plan.memory),
                          setup.workspace.count};
  const TransformKernel kernel = choose_transform_kernel(setup.size(), machine_of(exec));
  if (kernel == TransformKernel::few_points) return transform_few_points(exec, call);
  if (kernel == TransformKernel::host_spectra) return transform_on_host(exec, call);
  with_domain<ComplexDomain>(call.arithmetic, [&]<class Domain>(std::type_identity<Domain>) {
    if constexpr (has_device) transform_on_device<Domain>(exec, call);
  });
}

void run_pointwise(Executor exec, const PointwiseCall& call) {
  const bool in_vectors = !on_device(exec) && call.arithmetic != RingKind::complex &&
                          call.log_size >= min_host_pointwise_log_size && call.a.stride == 1 &&
                          call.b.stride == 1 && call.c.stride == 1;
  in_vectors ? multiply_pointwise_on_host(exec, call) : multiply_pointwise(exec, call);
}

}  // namespace karyon::detail::polynomial_kernels
