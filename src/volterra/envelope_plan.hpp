#pragma once

#include "backend/device_limits.hpp"
#include "core/plan.hpp"
#include "volterra/envelope_kernels.hpp"

namespace karyon::detail::volterra_kernels {

template <class T>
struct EnvelopeSetup : PlanSetup {
  EnvelopeProgram program;
  EnvelopeCoefficients<T> shape;  ///< its values may be gone
  Index channels;                 ///< that are streamed
  MemoryPart<EnvelopePass> passes;
  MemoryPart<EnvelopeStep> steps;
  MemoryPart<int> sources;
  MemoryPart<T> slots;
  MemoryPart<RealOf<T>> workspace;
  MemoryPart<T> past;

  /// For terms that are checked.
  EnvelopeSetup(const Machine& machine, std::span<const EnvelopeTerm> terms,
                const EnvelopeCoefficients<T>& c, Index streams);

  [[nodiscard]] Index latency() const { return -program.lags.begin; }
  [[nodiscard]] Strided<T, 2> past_in(std::byte* memory) const {
    const Index kept = program.lags.size() - 1;
    return {past.in(memory), {channels, kept}, {kept, 1}};
  }

  /// Writes the program, and then the coefficients.
  void initialise(Executor exec, std::byte* memory, const EnvelopeCoefficients<T>& c) const;
  void set_coefficients(Executor exec, std::byte* memory, const EnvelopeCoefficients<T>& c) const;
  void run(Executor exec, std::byte* memory, const Signals<T>& signals) const;

 private:
  [[nodiscard]] Strided<T, 2> slots_in(std::byte* memory) const {
    return {slots.in(memory),
            {shape.values.extent[0], program.slots},
            {shape.per_channel ? program.slots : 0, 1}};
  }
};

}  // namespace karyon::detail::volterra_kernels
