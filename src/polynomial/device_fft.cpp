// The GPU product by FFT: one team takes a product from its operands to its result.
#include "polynomial/device_transform.hpp"
#include "polynomial/fft.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <int LogSize>
struct MultiplyByFft {
  using Point = Complex<double>;
  using Operand = ThreadRow<const std::uint32_t>;
  using Transform = TeamTransform<Point, LogSize>;
  static constexpr int team_size = Transform::team_size;

  Product<std::uint32_t> product;
  const Point* roots;

  KOKKOS_FORCEINLINE_FUNCTION static void load_limb(const Operand& row, int index, int count,
                                                    Point (&x)[radix]) {
    row.for_each<2 * radix>([&](int k, std::uint32_t word) {
      const auto value = static_cast<double>(limb<std::int32_t>(word, index, count));
      if (k < radix) {
        x[k].re = value;
      } else {
        x[k - radix].im = -value;
      }
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t nearest_word(double x) {
    return static_cast<std::uint32_t>(
        same_bits<std::uint64_t>(x * (1.0 / (1 << LogSize)) + rounder));
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const ComplexRing<double> ring{roots, LogSize};
    const Transform transform(team);
    const Operand a(product.a, team, team_size);
    const Operand b(product.b, team, team_size);
    const auto [a_norm, b_norm] = transform.template norms<2 * radix>(TargetRing(), a, b);
    const Limbs limbs(larger(a_norm, b_norm), smaller(a_norm, b_norm), LogSize);
    const Operand large = a_norm < b_norm ? b : a;
    const Operand small = a_norm < b_norm ? a : b;

    std::uint32_t sums[2 * radix] = {};
    KARYON_NO_UNROLL
    for (int j = 0; j < limbs.of_smaller; ++j) {
      Point spectrum[radix];
      load_limb(small, j, limbs.of_smaller, spectrum);
      transform.template apply<Direction::forward>(ring, spectrum);
      team.team_barrier();
      KARYON_NO_UNROLL
      for (int i = 0; i < limbs.of_larger - j; ++i) {
        Point x[radix];
        load_limb(large, i, limbs.of_larger, x);
        transform.multiply(ring, x, spectrum);
        KARYON_UNROLL
        for (int k = 0; k < radix; ++k) {
          sums[k] += nearest_word(x[k].re) << 16 * (i + j);
          sums[k + radix] += nearest_word(-x[k].im) << 16 * (i + j);
        }
      }
    }
    const ThreadRow<std::uint32_t> c(product.c, team, team_size);
    c.for_each<2 * radix>([&](int k, std::uint32_t& word) { word = sums[k]; });
  }
};

}  // namespace

void multiply_by_fft_on_device(Executor exec, const Product<std::uint32_t>& product) {
  const FftRoots roots(exec, product.log_length() - 1);
  with_log_length(product, [&](auto log_length) {
    using Kernel = MultiplyByFft<log_length - 1>;
    constexpr int resident_teams = 512 / larger(Kernel::team_size, 32);  // 128 registers a thread
    for_each_team<Kernel::team_size, resident_teams>(
        exec, "karyon::polynomial::multiply_by_fft",
        {product.batch(), Kernel::team_size, Kernel::Transform::scratch_bytes},
        Kernel{product, roots.ring<double>().roots});
  });
}

}  // namespace karyon::detail::polynomial_kernels
