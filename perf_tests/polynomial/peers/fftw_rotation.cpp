// The usual loop of a blind rotation on the host: one FFT by FFTW for each digit and each part,
// rounded whatever its error.
#include "perf/host_peer.hpp"
#include "polynomial/peers/fftw.hpp"
#include "polynomial/rotation_workload.hpp"

namespace karyon::perf {
namespace {

using Word = std::uint32_t;
using Rotations = check::RotationWorkload<Word>;

class FftwRotation {
 public:
  explicit FftwRotation(const Rotations& work) : shape_(work.shape) {
    const Index step_size = shape_.rows() * shape_.parts;
    key_.resize(shape_.steps * step_size);
    for (Index i = 0; i < std::ssize(key_); ++i) {
      const Word* const words = &work.key_words[i % (Rotations::distinct_steps * step_size) * n];
      fft_.forward(reinterpret_cast<const int*>(words), key_[i]);
    }
  }

  void rotate(const int* exponents, Word* accumulator) const {
    std::vector<Spectrum> sums(shape_.parts);
    const Spectrum* key = key_.data();
    for (int step = 0; step < shape_.steps; ++step) {
      std::ranges::fill(sums, Spectrum{});
      for (Index part = 0; part < shape_.parts; ++part) {
        const Polynomial words = difference(accumulator + part * n, exponents[step]);
        for (int level = 0; level < shape_.options.levels; ++level) {
          Spectrum spectrum;
          fft_.forward(digits(words, level).data(), spectrum);
          for (Spectrum& sum : sums) {
            for (int j = 0; j < points; ++j) sum[j] += spectrum[j] * (*key)[j];
            ++key;
          }
        }
      }
      for (Index part = 0; part < shape_.parts; ++part) {
        std::array<int, n> terms;
        fft_.inverse(sums[part], terms.data());
        for (int k = 0; k < n; ++k) accumulator[part * n + k] += terms[k];
      }
    }
  }

 private:
  static constexpr int n = 2 * points;
  using Polynomial = std::array<Word, n>;

  /// With half of the base added to each digit, and half of the last one's weight.
  [[nodiscard]] Polynomial difference(const Word* words, int exponent) const {
    Word offset = 0;
    for (int level = 0; level <= shape_.options.levels; ++level)
      offset += static_cast<Word>(std::uint64_t{1} << 31 >> level * shape_.options.base_bits);
    const int shift = exponent % n;
    const Word sign = exponent < n ? 1 : ~Word{0};
    Polynomial result;
    for (int k = 0; k < shift; ++k) result[k] = offset - sign * words[k + n - shift] - words[k];
    for (int k = shift; k < n; ++k) result[k] = offset + sign * words[k - shift] - words[k];
    return result;
  }

  [[nodiscard]] std::array<int, n> digits(const Polynomial& words, int level) const {
    const int bits = shape_.options.base_bits;
    std::array<int, n> result;
    for (int k = 0; k < n; ++k)
      result[k] = static_cast<int>((words[k] << level * bits >> (32 - bits)) - (1U << (bits - 1)));
    return result;
  }

  check::RotationShape shape_;
  TwistedFftw fft_;
  std::vector<Spectrum> key_;
};

Contender prepare_fftw_rotation(Rotations& work) {
  const auto rotate = [&work, loop = std::make_shared<FftwRotation>(work)](int /*thread*/,
                                                                           Index begin, Index end) {
    for (Index item = begin; item < end; ++item)
      loop->rotate(work.exponents.data() + item * work.shape.steps,
                   work.accumulators.data() + item * work.shape.parts * work.shape.length);
  };
  return {[&work, rotate] { split_between_threads(work.shape.batch, std::cref(rotate)); },
          [&work] { return work.phase_error(); }, work.noise()};
}

const bool fftw_rotation_added = add_peer<Rotations>(
    "fftw",
    [](const check::RotationShape& shape) {
      return shape.length == 2 * points && shape.layout == Layout::right;
    },
    prepare_fftw_rotation);

}  // namespace
}  // namespace karyon::perf
