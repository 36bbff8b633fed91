#include "histogram/host/bins.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numbers>

#include "backend/gather.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

constexpr int width = lanes<double>;
constexpr int depth_mask = (1 << Binning::depth_bits) - 1;
using Doubles = Vector<double>;

KARYON_INLINE void store_cells(Cell* to, Doubles numbers) {
  const auto cells = convert<Indices>(numbers);
  std::memcpy(to, &cells, sizeof cells);
}

/// Binning::bin on vectors, where `bins_of(i, x)` gives the bins of the positions from i on.
template <class T, class BinsOf>
KARYON_INLINE void write_codes(const Binning& axis, BinCodes codes, const T* positions, int count,
                               Cell* bins, const BinsOf& bins_of) {
  const Doubles last_bin = broadcast<double>(axis.bins - 1);
  const Doubles below = broadcast<double>(codes.missed[Grid::below]);
  const Doubles above = broadcast<double>(codes.missed[Grid::above]);
  const Doubles nan = broadcast<double>(codes.missed[Grid::nan]);
  for (int i = 0; i < count; i += width) {
    const Doubles x = to_doubles(positions + i);
    const Doubles bin = bins_of(i, x);
    const Doubles inside = (bin < last_bin ? bin : last_bin) + static_cast<double>(codes.first);
    store_cells(bins + i,
                x <= axis.hi ? (x >= axis.lo ? inside : below) : (x > axis.hi ? above : nan));
  }
}

/// Leaves the bins, or numbers past the last. Most entries of a guide have at most three edges,
/// among which two comparisons decide with no branch. Each step has a loop of its own, in which no
/// gather waits for another.
template <class T>
void search_by_guide(const Binning& axis, const T* positions, int count, Cell* bins) {
  using Words = Vector<std::uint32_t, width>;
  const Doubles last = broadcast<double>(axis.guide_size - 1);
  alignas(64) Indices found[chunk_size / width];
  const int vectors = ceil_div(count, width);
  Indices depths{};
  for (int k = 0; k < vectors; ++k) {
    Doubles x = to_doubles(positions + k * width);
    if (axis.guide_by_exponent)
      x = to_doubles(convert<Indices>(same_bits<Vector<std::int64_t>>(x) >> 32));
    const Doubles place = (x - axis.guide_start) * axis.scale;
    const Indices entries =
        gather(axis.guide, convert<Indices>(place > 0 ? (place < last ? place : last) : Doubles{}));
    std::memcpy(bins + k * width, &entries, sizeof entries);
    found[k] = same_bits<Indices>(same_bits<Words>(entries) >> Binning::depth_bits);
    depths |= entries & depth_mask;
  }
  for (int distance = any(depths != 0) ? 2 : 1; distance > 0; --distance) {
    for (int k = 0; k < vectors; ++k) {
      const auto reaches =
          to_doubles(positions + k * width) >= gather(axis.edges + distance, found[k]);
      found[k] += convert<Indices>(reaches) & distance;
    }
  }
  for (int k = 0; k < vectors; ++k) {
    Indices entries;
    std::memcpy(&entries, bins + k * width, sizeof entries);
    std::memcpy(bins + k * width, found + k, sizeof entries);
    if (!any(depths > 1) || !any((entries & depth_mask) > 1)) continue;
    for (int i = k * width; i < (k + 1) * width; ++i)
      bins[i] = axis.bin<Binning::Rule::guided>(positions[i]);
  }
}

/// For normal numbers, within 2^-38.
KARYON_INLINE Doubles binary_logarithm(Doubles x) {
  using Bits = Vector<std::int64_t>;
  constexpr std::int64_t root_of_half = 0x3fe6a09e667f3bcd;
  const Bits exponent = (same_bits<Bits>(x) - root_of_half) >> 52;
  const auto near_1 = same_bits<Doubles>(same_bits<Bits>(x) - exponent * (std::int64_t{1} << 52));
  // ln y = 2 atanh((y - 1) / (y + 1))
  const Doubles t = (near_1 - 1.0) / (near_1 + 1.0);
  Doubles series{};
  KARYON_UNROLL
  for (int k = 13; k > 0; k -= 2) series = series * (t * t) + 2 * std::numbers::log2e / k;
  return series * t + to_doubles(convert<Indices>(exponent));
}

/// As search_by_guide, for a logarithmic axis whose tables are too large for the caches. Only a
/// position that lies nearer to an edge than the logarithms can err needs those.
template <class T>
void search_by_logarithm(const Binning& axis, const T* positions, int count, Cell* bins) {
  const double first = std::log2(axis.lo);
  const double scale = 1 / axis.step;
  const double sure_within = 0.5 - 0x1p-36 * scale;
  const Doubles middle = broadcast(std::exp2(first + axis.step / 2));
  for (int i = 0; i < count; i += width) {
    const Doubles x = to_doubles(positions + i);
    const Doubles inside = ((x >= axis.lo) & (x <= axis.hi)) ? x : middle;
    const Doubles from_centre = (binary_logarithm(inside) - first) * scale - 0.5;
    const Doubles nearest = (from_centre + rounder) - rounder;
    store_cells(bins + i, nearest);
    const auto unsure =
        (from_centre - nearest > sure_within) | (nearest - from_centre > sure_within);
    if (!any(unsure)) continue;
    for (int lane = 0; lane < width; ++lane) {
      if (unsure[lane] != 0) bins[i + lane] = axis.bin<Binning::Rule::guided>(x[lane]);
    }
  }
}

bool suits_logarithm(const Binning& axis) {
  return axis.bins > 1 << 16 && axis.step > 0x1p-30 &&
         axis.lo >= std::numeric_limits<double>::min();
}

template <class T>
void find_exactly(const Binning axis, BinCodes codes, const T* positions, int count, Cell* bins) {
  if (axis.rule == Binning::Rule::nearest_edge) {
    return write_codes(axis, codes, positions, count, bins, [&](int /*i*/, Doubles x) {
      const Doubles nearest = ((x - axis.lo) * axis.scale + rounder) - rounder;
      const Doubles edge = unfused(nearest * axis.step) + axis.lo;
      return x < edge ? nearest - 1.0 : nearest;
    });
  }
  if (axis.rule == Binning::Rule::guided) {
    (suits_logarithm(axis) ? search_by_logarithm<T> : search_by_guide<T>)(axis, positions, count,
                                                                          bins);
  } else {
    for (int i = 0; i < round_up(count, width); ++i)
      bins[i] = axis.bin<Binning::Rule::bisection>(positions[i]);
  }
  write_codes(axis, codes, positions, count, bins, [&](int i, Doubles /*x*/) {
    return to_doubles(reinterpret_cast<const std::int32_t*>(bins) + i);
  });
}

/// A sum that is not exact is not 0.
KARYON_INLINE Doubles add_rounding_down(Doubles a, Doubles b) {
  using Bits = Vector<std::int64_t>;
  const Doubles sum = a + b;
  const Doubles from_b = sum - a;
  const Doubles lost = (a - (sum - from_b)) + (b - from_b);
  const Doubles below = same_bits<Doubles>(same_bits<Bits>(sum) - (same_bits<Bits>(sum) >> 63 | 1));
  return lost < 0 ? below : sum;
}

/// Bins floats in their own precision, at twice the width. That is right for a sample that lies
/// inside the axis and further from every edge than the arithmetic can err.
class FloatGuess {
 public:
  explicit FloatGuess(const Binning& axis)
      : scale_(static_cast<float>(std::min(axis.scale, 0x1p100))),
        shift_(static_cast<float>(-axis.lo * axis.scale - 0.5)),
        bins_(axis.bins) {
    // The scale, the shift, their product and their sum are each rounded once, and no term is
    // larger than `reach`. The edges themselves are off by far less.
    const double reach = std::abs(axis.lo * axis.scale) + axis.bins + 1;
    const double error = 4.01 * 0x1p-24 * reach;
    sure_within_ = static_cast<float>(0.5 - error - 0x1p-24);
    worth_trying = axis.rule == Binning::Rule::nearest_edge && axis.origin == 0 &&
                   axis.scale > 0x1p-100 && axis.scale < 0x1p100 && error * block < 0.125;
  }

  static constexpr int block = 64;
  bool worth_trying;

  /// Returns whether it is sure of all of a block of samples.
  bool operator()(const float* samples, Cell first_cell, Cell* cells) const {
    using Words = Vector<std::uint32_t>;
    constexpr float to_integer = 0x1.8p23F;
    Words highest_bin{};
    Words farthest{};
    KARYON_UNROLL
    for (int i = 0; i < block; i += lanes<float>) {
      const Vector<float> from_centre = load(samples + i) * scale_ + shift_;
      const Vector<float> rounded = from_centre + to_integer;
      const Words bin = same_bits<Words>(rounded) - same_bits<std::uint32_t>(to_integer);
      const Words distance = same_bits<Words>(from_centre - (rounded - to_integer)) & 0x7fffffffU;
      highest_bin = bin > highest_bin ? bin : highest_bin;
      farthest = distance > farthest ? distance : farthest;
      store(cells + i, bin + first_cell);
    }
    return !any((highest_bin >= bins_) | (farthest > same_bits<std::uint32_t>(sure_within_)));
  }

 private:
  float scale_;
  float shift_;
  float sure_within_;
  std::uint32_t bins_;
};

}  // namespace

void find_bins(const Binning& axis, BinCodes codes, const double* positions, int count,
               Cell* bins) {
  find_exactly(axis, codes, positions, count, bins);
}

void look_up_bins(const Cell* table, int bin_count, BinCodes codes, int count, Cell* bins) {
  const auto code = [](Cell cell) { return Indices{} + static_cast<int>(cell); };
  for (int i = 0; i < count; i += width) {
    Indices found;
    std::memcpy(&found, bins + i, sizeof found);
    found = gather(table, found);
    found = found < 0            ? code(codes.missed[Grid::below])
            : found == bin_count ? code(codes.missed[Grid::above])
                                 : found + code(codes.first);
    std::memcpy(bins + i, &found, sizeof found);
  }
}

void wrap(const Binning& axis, double* positions, int count) {
  const double lo = axis.lo;
  const double hi = axis.hi;
  const double phase = axis.phase;
  const Doubles period = broadcast(axis.period);
  const Doubles none{};
  for (int i = 0; i < count; i += width) {
    const Doubles x = load(positions + i);
    const auto inside = (x >= lo) & (x < hi);
    if (!any(~inside)) continue;
    // The remainder of a number within two periods takes one exact subtraction.
    Doubles rest = x >= period ? x - period : x <= -period ? x + period : x;
    const auto near = (rest < period) & (rest > -period);
    rest = add_rounding_down(rest, rest >= phase + period ? -period : rest < phase ? period : none);
    // Only a positive phase lies more than a period above a remainder.
    if (phase > 0) rest = add_rounding_down(rest, rest < phase ? period : none);
    const auto in_phase = rest >= phase;
    if (lo != phase) rest = add_rounding_down(rest, broadcast(lo - phase));
    store(positions + i, inside ? x : rest);
    const auto done = inside | (near & in_phase & (rest >= lo) & (rest < hi) & (x != hi));
    if (!any(~done)) continue;
    for (int lane = 0; lane < width; ++lane) {
      if (done[lane] == 0) positions[i + lane] = axis.wrapped(x[lane]);
    }
  }
}

/// Where the first block is unsure, the samples are likely to lie on edges or outside.
void find_bins(const Binning& axis, BinCodes codes, const float* positions, int count, Cell* bins) {
  const FloatGuess guess(axis);
  int done = 0;
  for (; guess.worth_trying && done + guess.block <= count; done += guess.block) {
    if (guess(positions + done, codes.first, bins + done)) continue;
    if (done == 0) break;
    find_exactly(axis, codes, positions + done, guess.block, bins + done);
  }
  if (done < count) find_exactly(axis, codes, positions + done, count - done, bins + done);
}

}  // namespace karyon::detail::histogram_kernels
