#include "volterra/envelope_plan.hpp"

#include "backend/has_device.hpp"
#include "core/copy.hpp"

namespace karyon::detail::volterra_kernels {

template <class T>
EnvelopeSetup<T>::EnvelopeSetup(const Machine& machine, std::span<const EnvelopeTerm> terms,
                                const EnvelopeCoefficients<T>& c, Index streams)
    : program(terms),
      shape(c),
      channels(streams),
      passes(reserve<EnvelopePass>(std::ssize(program.passes))),
      steps(reserve<EnvelopeStep>(std::ssize(program.steps))),
      sources(reserve<int>(std::ssize(program.sources))),
      slots(reserve<T>(c.values.extent[0] * program.slots)),
      workspace(
          reserve<RealOf<T>>(machine.gpu ? 0 : machine.threads * envelope_workspace_size<T>())),
      past(reserve<T>(channels * (program.lags.size() - 1))) {}

template <class T>
void EnvelopeSetup<T>::initialise(Executor exec, std::byte* memory,
                                  const EnvelopeCoefficients<T>& c) const {
  // The three tables lie first in the memory, and go there together.
  std::vector<int> tables(sources.offset / sizeof(int) + sources.count);
  auto* const image = reinterpret_cast<std::byte*>(tables.data());
  std::ranges::copy(std::as_bytes(std::span(program.passes)), image + passes.offset);
  std::ranges::copy(std::as_bytes(std::span(program.steps)), image + steps.offset);
  std::ranges::copy(program.sources, sources.in(image));
  send_elements<int>(exec, "karyon::volterra::write_table", tables, reinterpret_cast<int*>(memory));
  set_coefficients(exec, memory, c);
}

template <class T>
void EnvelopeSetup<T>::set_coefficients(Executor exec, std::byte* memory,
                                        const EnvelopeCoefficients<T>& c) const {
  pack_envelopes(exec, sources.in(memory), c.values, slots_in(memory));
}

template <class T>
void EnvelopeSetup<T>::run(Executor exec, std::byte* memory, const Signals<T>& signals) const {
  const PackedEnvelopes<T> packed{passes.in(memory), steps.in(memory),
                                  slots_in(memory),  static_cast<int>(passes.count),
                                  program.span,      program.even_powers};
  if constexpr (has_device) {
    if (on_device(exec)) return filter_envelopes_on_device(exec, packed, signals);
  }
  filter_envelopes_on_host(exec, packed, signals, workspace.span_in(memory));
}

KARYON_INSTANTIATE_STRUCT(KARYON_REALS_AND_COMPLEX, EnvelopeSetup)

}  // namespace karyon::detail::volterra_kernels
