#include "volterra/plan.hpp"

#include "backend/has_device.hpp"
#include "core/workspace.hpp"

namespace karyon::detail::volterra_kernels {

namespace {

template <class T>
void run_kernel(Executor exec, Choice choice, const Packed<T>& series, const Signals<T>& signals,
                std::span<T> workspace) {
  const Strided<T, 2>& y = signals.y;
  Sums<T> sums = whole_sums(y);
  if (choice.parts > 1)
    sums = {workspace.data(), {choice.parts, y.extent[0], y.extent[1]}, {y.size(), y.extent[1], 1}};

  const Kernel kernel = choice.kernel;
  if (kernel == Kernel::plain) filter_plainly(exec, series, signals, sums);
  if (kernel == Kernel::host_rows) filter_rows_on_host(exec, series, signals, workspace);
  if constexpr (has_device) {
    if (kernel == Kernel::device_rows)
      filter_rows_on_device(exec, series, signals, sums, choice.row_choice);
    if constexpr (can_unroll<T>) {
      if (kernel == Kernel::device_unrolled) filter_unrolled(exec, series, signals);
      if (kernel == Kernel::device_across_channels) filter_across_channels(exec, series, signals);
    }
    if constexpr (std::is_same_v<T, double>) {
      if (kernel == Kernel::device_tiles) filter_tiles(exec, series, signals, sums);
    }
  }
  if (choice.parts > 1) add_parts(exec, sums, y);
}

}  // namespace

template <class T>
Setup<T>::Setup(const Machine& machine, const VolterraTerms<T>& terms, bool baseband, Index streams)
    : shapes(terms),
      layout(layout_of(terms, baseband, machine)),
      channels(streams),
      coefficients(reserve<T>(layout.size + row_packet<T>)),  // the row kernels read a packet ahead
      table(reserve<Block>(layout.blocks)),
      workspace(reserve<T>(workspace_size<T>(layout, machine))),
      past(reserve<T>(channels * (layout.memory - 1))) {}

template <class T>
void Setup<T>::initialise(Executor exec, std::byte* memory, const VolterraTerms<T>& terms) const {
  write_table(exec, layout, table.in(memory));
  pack(exec, terms, series(memory));
}

template <class T>
void Setup<T>::run(Executor exec, std::byte* memory, const VolterraOperands<T>& operands,
                   Strided<T, 2> before, Index first_time) const {
  const Signals<T> signals{operands.x, operands.y, before, first_time - layout.least_delay};
  run_kernel(exec, choose_kernel(layout, signals, workspace.count, machine_of(exec)),
             series(memory), signals, workspace.span_in(memory));
}

template <class T>
void run_once(Executor exec, const VolterraCall<T>& call, Strided<T, 2> before, Index first_time) {
  if (call.y.size() == 0) return;
  const Region region("karyon::volterra::filter");
  const Machine machine = machine_of(exec);
  const Setup<T> setup(machine, call.terms, call.options.baseband, 0);
  if constexpr (has_device && can_unroll<T>) {
    // This kernel can fold the terms for itself, which saves the memory and two launches.
    const Signals<T> signals{call.x, call.y, before, first_time - setup.layout.least_delay};
    if (choose_kernel(setup.layout, signals, 0, machine).kernel == Kernel::device_unrolled)
      return filter_unrolled(exec, Packed<T>{setup.layout, nullptr, nullptr}, signals, &call.terms);
  }
  const Workspace<std::byte> memory(exec, "karyon::volterra::folded_series", setup.bytes);
  setup.initialise(exec, memory.data(), call.terms);
  setup.run(exec, memory.data(), call, before, first_time);
}

KARYON_INSTANTIATE_STRUCT(KARYON_VOLTERRA_NUMBERS, Setup)
KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, run_once)

}  // namespace karyon::detail::volterra_kernels
