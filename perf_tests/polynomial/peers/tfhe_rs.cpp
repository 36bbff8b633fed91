// The classical bootstrap of tfhe-rs's CUDA back end, without a key switch. It takes 64-bit words,
// rounds its FFT, and gives only the sample of the constant coefficient.
#include <pbs/programmable_bootstrap.h>

#include <bit>

#include "perf/cuda_peer.hpp"
#include "polynomial/rotation_workload.hpp"

namespace karyon::perf {
namespace {

using Word = std::uint64_t;
using Rotations = check::RotationWorkload<Word>;
using Words = check::Array<Word>;

/// It has the levels of a step first, from the least significant one.
check::Buffer<double> converted_key(const Rotations& work) {
  const check::RotationShape& shape = work.shape;
  const int levels = shape.options.levels;
  const Index row_size = Index{shape.parts} * shape.length;
  std::vector<Word> words;
  for (Index step = 0; step < shape.steps; ++step) {
    for (int level = levels - 1; level >= 0; --level) {
      for (Index part = 0; part < shape.parts; ++part) {
        const Index row = step % Rotations::distinct_steps * shape.rows() + part * levels + level;
        std::copy_n(&work.key_words[row * row_size], row_size, std::back_inserter(words));
      }
    }
  }
  auto key = check::make_buffer<double>(std::ssize(words));
  cuda_convert_lwe_programmable_bootstrap_key_64_async(timed_stream(), 0, key.data(), words.data(),
                                                       shape.steps, shape.parts - 1, levels,
                                                       shape.length);
  Kokkos::fence();
  return key;
}

/// Samples whose masks round to the exponents, and whose bodies are 0.
Words samples_of(const Rotations& work) {
  const Index steps = work.shape.steps;
  const int shift = 63 - std::countr_zero(static_cast<unsigned>(work.shape.length));
  std::vector<Word> words(Rotations::distinct_items * (steps + 1));
  for (Index i = 0; i < std::ssize(work.powers); ++i)
    words[i + i / steps] = static_cast<Word>(work.powers[i]) << shift;
  Words samples({work.shape.batch, steps + 1});
  samples.fill({{{Rotations::distinct_items}, {steps + 1}}, words});
  return samples;
}

Words counting_modulo(Index count, Index period) {
  std::vector<Word> numbers(period);
  std::iota(numbers.begin(), numbers.end(), 0);
  Words array({count});
  array.fill({{{period}}, numbers});
  return array;
}

double phase_error(const Rotations& work, const Words& results) {
  const check::RotationShape& shape = work.shape;
  // The constant coefficients of the masks, and then the body, lie N apart.
  const Kokkos::View<Word***, Kokkos::LayoutStride> constants(
      results.data(), Kokkos::LayoutStride(shape.batch, results.span() / shape.batch, shape.parts,
                                           shape.length, 1, 1));
  const Words found({shape.batch, 1});
  Kokkos::parallel_for(check::each_index(shape.batch),
                       check::TakePhases{constants, found.view<Word**>()});
  check::Answers<Word> right{{{{Rotations::distinct_items}}, {}}};
  for (Index item = 0; item < Rotations::distinct_items; ++item)
    right.values.push_back(work.phases.values[item * shape.length]);
  return found.error(right);
}

Contender prepare_tfhe_rs(Rotations& work) {
  const check::RotationShape shape = work.shape;
  const auto batch = static_cast<std::uint32_t>(shape.batch);
  const auto key = converted_key(work);
  const Words samples = samples_of(work);
  const Words tables({std::ssize(work.inputs)});
  tables.fill({{{std::ssize(work.inputs)}}, work.inputs});
  const Words places = counting_modulo(batch, batch);
  const Words table_numbers = counting_modulo(batch, Rotations::distinct_items);
  const Words results({batch, (shape.parts - 1) * shape.length + 1});
  std::int8_t* memory = nullptr;
  scratch_cuda_programmable_bootstrap_64_async(timed_stream(), 0, &memory, shape.steps,
                                               shape.parts - 1, shape.length, shape.options.levels,
                                               batch, true, NO_REDUCTION);
  const std::shared_ptr<std::int8_t> workspace(memory, [](std::int8_t* owned) {
    cleanup_cuda_programmable_bootstrap_64(timed_stream(), 0, &owned);
  });
  const auto run = [=] {
    cuda_programmable_bootstrap_64_async(
        timed_stream(), 0, results.data(), places.data(), tables.data(), table_numbers.data(),
        samples.data(), places.data(), key.data(), workspace.get(), shape.steps, shape.parts - 1,
        shape.length, shape.options.base_bits, shape.options.levels, batch, 1, 0);
  };
  return {run, [results, &work] { return phase_error(work, results); }, work.noise()};
}

const bool tfhe_rs_added = add_peer<Rotations>(
    "tfhe-rs",
    [](const check::RotationShape& shape) {
      return shape.options.method == ProductMethod::inexact_fft && shape.layout == Layout::right;
    },
    prepare_tfhe_rs);

}  // namespace
}  // namespace karyon::perf
