// The host product by FFT.
#include <utility>

#include "polynomial/fft.hpp"
#include "polynomial/host_transform.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

constexpr int fft_lanes = lanes<double>;

/// One thread's buffers, and the steps that take a vector of products through them.
class LaneFft {
 public:
  using Doubles = Vector<double>;
  using Point = Complex<Doubles>;
  using Words = Vector<std::uint32_t, fft_lanes>;
  using Integers = Vector<std::int32_t, fft_lanes>;
  static constexpr Index word_buffers = 3;

  /// `points` holds N points, and `words` holds word_buffers times N.
  LaneFft(ComplexRing<Doubles> ring, Point* points, Words* words)
      : ring_(ring), size_(1 << ring.log_size), points_(points), words_(words) {}

  void multiply(const Product<std::uint32_t>& product, Index first_row) const {
    const int length = product.length();
    Words* large = words_;
    Words* small = large + length;
    Words* const sums = small + length;
    double large_norm = gather({product.a, first_row}, large);
    double small_norm = gather({product.b, first_row}, small);
    if (large_norm < small_norm) {
      std::swap(large, small);
      std::swap(large_norm, small_norm);
    }
    const Limbs limbs(large_norm, small_norm, ring_.log_size);

    Point* const spectrum = points_ + size_;
    std::fill_n(sums, length, Words{});
    for (int j = 0; j < limbs.of_smaller; ++j) {
      load_limb(small, j, limbs.of_smaller, spectrum);
      transform_in_memory<Direction::forward>(ring_, spectrum);
      for (int i = 0; i < limbs.of_larger - j; ++i) {
        load_limb(large, i, limbs.of_larger, points_);
        multiply_in_memory(ring_, points_, spectrum);
        add_rounded(points_, 16 * (i + j), sums);
      }
    }
    const LaneRows<std::uint32_t, fft_lanes> c(product.c, first_row);
    for (int k = 0; k < length; ++k) {
      for (int lane = 0; lane < fft_lanes; ++lane) c(lane, k) = sums[k][lane];
    }
  }

 private:
  /// Returns the largest square of a row's norm.
  double gather(const LaneRows<const std::uint32_t, fft_lanes>& rows, Words* words) const {
    Doubles norms{};
    for (int k = 0; k < 2 * size_; ++k) {
      words[k] = make_vector<std::uint32_t, fft_lanes>([&](int lane) { return rows(lane, k); });
      const Doubles x = to_doubles(same_bits<Integers>(words[k]));
      norms += x * x;
    }
    return largest_lane(norms);
  }

  void load_limb(const Words* words, int index, int count, Point* x) const {
    for (int k = 0, size = size_; k < size; ++k) {
      x[k] = {to_doubles(limb<Integers>(words[k], index, count)),
              -to_doubles(limb<Integers>(words[k + size], index, count))};
    }
  }

  void add_rounded(const Point* x, int shift, Words* sums) const {
    const double scale = 1.0 / size_;
    const auto nearest_words = [&](Doubles value) {
      return convert<Words>(same_bits<Vector<std::uint64_t>>(value * scale + rounder));
    };
    for (int k = 0, size = size_; k < size; ++k) {
      sums[k] += nearest_words(x[k].re) << shift;
      sums[k + size] += nearest_words(-x[k].im) << shift;
    }
  }

  ComplexRing<Doubles> ring_;
  int size_;
  Point* points_;
  Words* words_;
};

}  // namespace

void multiply_by_fft_on_host(Executor exec, const Product<std::uint32_t>& product) {
  const Index length = product.length();
  const Index groups = ceil_div(product.batch(), fft_lanes);
  const int workers = lane_workers(exec, groups, product.length());
  const FftRoots roots(exec, product.log_length() - 1);
  const Workspace<LaneFft::Point> points(exec, "karyon::polynomial::spectra", workers * length);
  const Workspace<LaneFft::Words> words(exec, "karyon::polynomial::operands",
                                        workers * LaneFft::word_buffers * length);
  for_each_share(exec, "karyon::polynomial::multiply_by_fft", groups, workers, [&](Share share) {
    const LaneFft fft(roots.ring<LaneFft::Doubles>(), points.data() + share.worker * length,
                      words.data() + share.worker * LaneFft::word_buffers * length);
    for (Index group = share.begin; group < share.end; ++group)
      fft.multiply(product, group * fft_lanes);
  });
}

}  // namespace karyon::detail::polynomial_kernels
