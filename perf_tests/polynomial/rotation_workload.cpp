#include "polynomial/rotation_workload.hpp"

namespace karyon::check {

Cost RotationShape::cost(double word_bytes) const {
  const auto each_step = static_cast<double>(rows() + parts) * fft_multiply_adds(length) +
                         2 * static_cast<double>(rows() * parts * length);
  return {2 * word_bytes * parts * length, steps * each_step};
}

template <class Word>
WorkloadEntry rotation_entry(Size size, const RotationShape& shape) {
  const auto [levels, base_bits, method] = shape.options;
  const std::string name =
      text("N=", shape.length, ",rotation,steps=", shape.steps, ",parts=", shape.parts,
           ",digits=", levels, "x", base_bits, ",uint", 8 * sizeof(Word),
           method == ProductMethod::inexact_fft ? ",inexact_fft" : "", ",batch=", shape.batch,
           word_for(shape.layout));
  return entry_of<RotationWorkload<Word>>("polynomial", name, size, shape);
}

KARYON_INSTANTIATE(KARYON_WORDS, rotation_entry)

}  // namespace karyon::check
