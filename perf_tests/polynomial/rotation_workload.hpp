#pragma once

#include <karyon/polynomial.hpp>
#include <karyon/reference/polynomial.hpp>

#include <optional>

#include "common/arrays.hpp"
#include "polynomial/shape.hpp"

namespace karyon::check {

/// What ciphertexts decrypt to, where every polynomial of the secret is 1: the last part less the
/// others.
template <class Ciphertexts, class Phases>
struct TakePhases {
  Ciphertexts ciphertexts;
  Phases phases;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const Index item = index / phases.extent_int(1);
    const Index k = index % phases.extent_int(1);
    const int masks = ciphertexts.extent_int(1) - 1;
    phases(item, k) = ciphertexts(item, masks, k);
    for (int part = 0; part < masks; ++part) phases(item, k) -= ciphertexts(item, part, k);
  }
};

template <class Ciphertexts, class Phases>
TakePhases(Ciphertexts, Phases) -> TakePhases<Ciphertexts, Phases>;

/// The key encrypts bits under that secret, with sparse masks, which shorten the reference loops.
/// An inexact step changes every later digit, so only the phases of its results can be compared.
template <class Word>
class RotationWorkload : public Workload {
 public:
  using Shape = RotationShape;
  static constexpr int bits = 8 * sizeof(Word);
  static constexpr Index distinct_items = 3;
  static constexpr Index distinct_steps = 5;

  explicit RotationWorkload(const Shape& given)
      : shape(given),
        exponents({shape.batch, shape.steps}, shape.layout),
        accumulators({shape.batch, shape.parts, shape.length}, shape.layout) {
    Random random(5);
    key_words = encrypted_bits(random);
    powers = uniform_values(random, distinct_items * shape.steps, 0, 2 * shape.length - 1);
    inputs = uniform_values<Word>(random, distinct_items * shape.parts * shape.length, 0, ~Word{0});
    exponents.fill({{{distinct_items}, {shape.steps}}, powers});
    answer();

    const Array<Word> key({shape.steps, shape.rows(), shape.parts, shape.length});
    key.fill({{{distinct_steps}, {shape.rows()}, {shape.parts}, {shape.length}}, key_words});
    plan_.emplace(exec_, key.template view<Word****>(), shape.options);
    exec_.fence();
    if (shape.options.method == ProductMethod::inexact_fft) tolerance = noise();
    items = static_cast<double>(shape.batch);
    item_name = "rotations";
    cost = {2 * accumulators.bytes() + exponents.bytes() + key.bytes(),
            items * shape.cost(sizeof(Word)).multiply_adds};
  }

  void reset() override {
    accumulators.fill({{{distinct_items}, {shape.parts}, {shape.length}}, inputs});
  }

  void run() override {
    plan_->rotate(exec_, exponents.view<int**>(), accumulators.template view<Word***>());
  }

  [[nodiscard]] double error() const override {
    return tolerance == 0 ? accumulators.error(results_) : phase_error();
  }

  [[nodiscard]] double phase_error() const {
    const Array<Word> found({shape.batch, shape.length});
    Kokkos::parallel_for(
        each_index(shape.batch * shape.length),
        TakePhases{accumulators.template view<Word***>(), found.template view<Word**>()});
    return found.error(phases);
  }

  /// Ten standard deviations of what rounding adds to the difference of two phases.
  [[nodiscard]] double noise() const {
    const auto [levels, base_bits, method] = shape.options;
    return 4 * std::sqrt(shape.steps * shape.parts) *
           (std::ldexp(1, bits - levels * base_bits) + std::ldexp(1, bits + base_bits - 48));
  }

  Shape shape;
  Array<int> exponents;
  Array<Word> accumulators;
  // The patterns of the arguments, and of the results' phases.
  std::vector<Word> key_words;
  std::vector<int> powers;
  std::vector<Word> inputs;
  Answers<std::uint64_t> phases;

 private:
  [[nodiscard]] std::vector<Word> encrypted_bits(Random& random) const {
    const auto [levels, base_bits, method] = shape.options;
    std::vector<Word> words(distinct_steps * shape.rows() * shape.parts * shape.length);
    const auto key =
        host_array<Word****>(words, distinct_steps, shape.rows(), shape.parts, shape.length);
    for (int step = 0; step < distinct_steps; ++step) {
      for (int row = 0; row < shape.rows(); ++row) {
        for (int part = 0; part + 1 < shape.parts; ++part) {
          const auto k = random() % shape.length;
          key(step, row, part, k) = static_cast<Word>(random());
          key(step, row, shape.parts - 1, k) += key(step, row, part, k);
        }
        if (step % 2 == 0)
          key(step, row, row / levels, 0) += Word{1} << (bits - (row % levels + 1) * base_bits);
      }
    }
    return words;
  }

  void answer() {
    std::vector<Word> words = inputs;
    const auto results = host_array<Word***>(words, distinct_items, shape.parts, shape.length);
    const auto key =
        host_array<Word****>(key_words, distinct_steps, shape.rows(), shape.parts, shape.length);
    const auto all = Kokkos::ALL;
    for (Index first = 0; first < shape.steps; first += distinct_steps) {
      const Index count = std::min(shape.steps - first, distinct_steps);
      reference::blind_rotate(
          Kokkos::subview(key, std::pair(Index{0}, count), all, all, all), shape.options,
          Kokkos::subview(host_array<int**>(powers, distinct_items, shape.steps), all,
                          std::pair(first, first + count)),
          results);
    }
    results_ = {{{{distinct_items}, {shape.parts}, {shape.length}}, exact_parts(words)}};
    std::vector<Word> plain(distinct_items * shape.length);
    const TakePhases take{results, host_array<Word**>(plain, distinct_items, shape.length)};
    for (Index index = 0; index < std::ssize(plain); ++index) take(index);
    phases = {{{{distinct_items}, {shape.length}}, exact_parts(plain)}};
  }

  Kokkos::DefaultExecutionSpace exec_;
  Answers<std::uint64_t> results_;
  std::optional<BlindRotationPlan<Word>> plan_;
};

}  // namespace karyon::check
