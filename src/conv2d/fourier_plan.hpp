#pragma once

#include "conv2d/fourier_pass.hpp"
#include "core/plan.hpp"

namespace karyon::detail::conv2d_kernels {

template <class T>
struct FourierPlan {
  FourierMachine machine;
  FilterShape shape;
  Tiling tiling;  ///< of the spectra
  bool reversed;  ///< their first axis has the lowest bits
  MemoryPart<T> spectra;
  MemoryPart<math::ComplexPoint<T>> roots;
  MemoryPart<T> bias;
  MemoryPart<T> batch;
  MemoryPart<T> buffers;

  FourierPlan(PlanSetup& setup, const Machine& given, const FilterShape& filter,
              const OutputHint& hint);

  void set_filter(Executor exec, std::byte* memory, const Filter<T>& filter) const;
  void run(Executor exec, std::byte* memory, const Images<T>& images) const;

 private:
  [[nodiscard]] int spectrum_shift(int along) const;
};

}  // namespace karyon::detail::conv2d_kernels
