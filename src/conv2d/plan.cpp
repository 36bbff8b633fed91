#include "conv2d/plan.hpp"

namespace karyon::detail::conv2d_kernels {

namespace {

template <class T>
typename Convolver<T>::Method method_for(PlanSetup& setup, const Machine& machine,
                                         const FilterShape& shape, Conv2dMethod asked,
                                         const OutputHint& hint) {
  if (shape.factors > 0) return SeparablePlan<T>(setup, machine, shape, hint);
  const bool transforms =
      shape.filters > 0 && shape.channels > 0 && shape.taps() > 1 &&
      (asked == Conv2dMethod::fft ||
       (asked == Conv2dMethod::fastest && fft_is_faster(fourier_machine<T>(machine), shape, hint)));
  if (transforms) return FourierPlan<T>(setup, machine, shape, hint);
  return DirectPlan<T>(setup, machine, choose_packing(shape, asked, machine), hint);
}

}  // namespace

template <class T>
Convolver<T>::Convolver(const Machine& machine, const FilterShape& shape, Conv2dMethod asked,
                        const OutputHint& hint)
    : method(method_for<T>(*this, machine, shape, asked, hint)) {}

template <class T>
void Convolver<T>::set_filter(Executor exec, std::byte* memory, const Filter<T>& filter) const {
  std::visit([&](const auto& plan) { plan.set_filter(exec, memory, filter); }, method);
}

template <class T>
void Convolver<T>::run(Executor exec, std::byte* memory, const Images<T>& images) const {
  std::visit([&](const auto& plan) { plan.run(exec, memory, images); }, method);
}

template <class T>
bool Convolver<T>::run_unpacked(Executor exec, const Filter<T>& filter,
                                const Images<T>& images) const {
  if (const auto* direct = std::get_if<DirectPlan<T>>(&method))
    return direct->run_unpacked(exec, filter, images);
  return filter.factors && SeparablePlan<T>::run_unpacked(exec, filter, images);
}

template <class T>
double Convolver<T>::cycles(const Images<T>& images, int threads) const {
  if (const auto* direct = std::get_if<DirectPlan<T>>(&method))
    return direct->cycles(images, threads);
  const auto* separable = std::get_if<SeparablePlan<T>>(&method);
  return separable == nullptr ? 0 : separable->cycles(images, threads);
}

KARYON_INSTANTIATE_STRUCT(KARYON_REALS, Convolver)

}  // namespace karyon::detail::conv2d_kernels
