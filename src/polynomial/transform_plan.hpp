// The plans of the FFT, whose Number is Complex<double>, and of the NTT.
#pragma once

#include <variant>

#include "core/plan.hpp"
#include "polynomial/spectra.hpp"

namespace karyon::detail::polynomial_kernels {

struct TransformSetup : PlanSetup {
  Index length;
  int log_size;
  Modulus modulus;
  TargetRing target;
  std::variant<ComplexDomain, GoldilocksDomain, PrimeDomain> domain;  ///< with no table yet
  MemoryPart<std::byte> roots = {};
  MemoryPart<std::byte> inverse_roots = {};  ///< the same, unless a GPU walks back another way
  MemoryPart<std::byte> workspace = {};

  [[nodiscard]] Index size() const { return Index{1} << log_size; }
};

/// For arguments that are checked. The FFT ignores the modulus.
template <class Number>
TransformSetup plan_transforms(Executor exec, int log_length, Modulus modulus);

template <class Number>
void fill_transform_tables(Executor exec, PlanState<TransformSetup> plan);

template <class Number>
void run_transform(Executor exec, PlanState<TransformSetup> plan, Direction way, Index batch,
                   const Rows<const Number>& from, const Rows<Number>& to);

}  // namespace karyon::detail::polynomial_kernels
