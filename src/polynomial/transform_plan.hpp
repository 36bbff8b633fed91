// The plans of the FFT and of the NTT.
#pragma once

#include "core/plan.hpp"
#include "polynomial/spectra.hpp"

namespace karyon::detail::polynomial_kernels {

struct TransformSetup : PlanSetup {
  Index length;
  int log_size;
  bool bit_reversed;
  NttPrimes primes;  ///< none for the FFT
  MemoryPart<std::byte> roots = {};
  MemoryPart<std::byte> inverse_roots = {};  ///< the same, unless a GPU walks back another way
  MemoryPart<std::byte> workspace = {};

  [[nodiscard]] Index size() const { return Index{1} << log_size; }
  [[nodiscard]] bool is_fft() const { return primes.moduli.empty(); }
};

/// For arguments that are checked.
TransformSetup plan_transforms(Executor exec, int log_length, NttPrimes primes,
                               SpectrumOrder order);

void fill_transform_tables(Executor exec, PlanState<TransformSetup> plan);

void run_transform(Executor exec, PlanState<TransformSetup> plan, Direction way,
                   const SpectraCall& items, const CellRows<const std::byte>& from,
                   const CellRows<std::byte>& to);

void run_pointwise(Executor exec, const PointwiseCall& call);

}  // namespace karyon::detail::polynomial_kernels
