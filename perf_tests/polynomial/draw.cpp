// Random products, transforms and rotations.
#include <karyon/polynomial/goldilocks.hpp>

#include <bit>

#include "polynomial/shape.hpp"

namespace karyon::check {

namespace {

// All are 1 modulo 2^17, and so serve every length.
constexpr std::uint64_t prime20 = 786433;
constexpr std::uint64_t prime32 = 4293918721;
// No NTT works modulo these.
constexpr std::uint64_t power_of_two = 8192;
constexpr std::uint64_t even52 = 4503599627370486;

int draw_length(Draw& draw, int least) {
  return static_cast<int>(std::bit_floor<unsigned>(draw.size(least, (1 << 17) - 1)));
}

Layout draw_layout(Draw& draw) {
  using enum Layout;
  return draw.one_of({right, right, right, left, padded, strided});
}

/// The least that brings the terms of the reference loops within the workload's size.
int spacing_for(const Draw& draw, Index terms, int points) {
  return static_cast<int>(
      std::min<Index>(std::bit_ceil<std::uint64_t>(terms / draw.bytes), points));
}

template <class T>
WorkloadEntry draw_product(Draw& draw) {
  for (;;) {
    ProductShape shape{0, draw_length(draw, 1)};
    if (std::is_unsigned_v<T> && draw.one_in(2)) {
      shape.options.modulus = Modulus{
          sizeof(T) == 4 ? draw.one_of({prime20, prime32, power_of_two})
                         : draw.one_of({prime20, prime50, prime59, Goldilocks::modulus, even52})};
    }
    shape.small_b = !shape.options.modulus && draw.one_in(2);
    if (draw.one_in(4)) {
      shape.matrix_rows = draw.size(1, 8);
      shape.options.terms = draw.size(1, 8);
    } else if (shape.options.modulus && draw.one_in(3)) {
      shape.options.modulus.reset();
      const int bits = sizeof(T) == 4 ? 30 : draw.one_of({30, 40, 50, 60});
      shape.options.basis = {ntt_primes(bits, draw.size(1, 32), shape.length)};
    }
    shape.planned = !shape.prepared() && draw.one_in(2);
    shape.layout = draw_layout(draw);
    shape.spacing = spacing_for(
        draw, shape.primes() * shape.rows() * shape.terms() * shape.length * shape.length,
        shape.length);
    shape.batch = draw.items(shape.cost(sizeof(T)));
    if (shape.batch > 0) return product_entry<T>(Size::full, shape);
  }
}

WorkloadEntry draw_transform(Draw& draw) {
  for (;;) {
    SpectraShape shape{
        0, draw_length(draw, 2), draw.one_in(2),
        draw.one_of<std::uint64_t>({0, 0, prime20, prime50, prime59, Goldilocks::modulus}),
        draw_layout(draw)};
    const auto length = static_cast<Index>(shape.length);
    shape.spacing = spacing_for(draw, length * length, shape.length / 2);
    shape.order = draw.one_of({SpectrumOrder::natural, SpectrumOrder::bit_reversed});
    shape.batch = draw.items({16.0 * shape.length});
    if (shape.batch > 0) return spectra_entry(Size::full, shape);
  }
}

/// A small workload may have no room for one item, and gets it all the same.
template <class Word>
WorkloadEntry draw_rotation(Draw& draw) {
  constexpr int bits = 8 * sizeof(Word);
  RotationShape shape{0,
                      draw.size(2, 16),
                      256 << draw.one_of({0, 1, 2, 3, 4, 5}),
                      draw.size(2, 5),
                      {draw.size(1, 4)},
                      draw_layout(draw)};
  auto& [levels, base_bits, method] = shape.options;
  base_bits = draw.size(4, bits / levels);
  // Only then do the phases tell a right result from a wrong one.
  if (levels * base_bits >= 12 && base_bits <= 32 && draw.one_in(2))
    method = ProductMethod::inexact_fft;
  shape.batch = std::max<Index>(draw.items(shape.cost(sizeof(Word))), 1);
  return rotation_entry<Word>(Size::full, shape);
}

}  // namespace

WorkloadEntry draw_polynomial(Draw& draw) {
  if (draw.one_in(12))
    return draw.by_one_of({draw_rotation<std::uint32_t>, draw_rotation<std::uint64_t>});
  return draw.by_one_of({draw_product<std::int32_t>, draw_product<std::uint32_t>,
                         draw_product<std::uint64_t>, draw_transform});
}

}  // namespace karyon::check
