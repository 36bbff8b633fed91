#include "histogram/host/cells.hpp"

#include <algorithm>
#include <cstring>

#include "backend/vector.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

constexpr int width = lanes<double>;
using Doubles = Vector<double>;
using Cells = Vector<std::int32_t, width>;

template <class T>
void read_positions(const Binning axis, const T* samples, Index stride, int count, double* x) {
  if (stride == 1) {
    for (int i = 0; i < count; ++i) x[i] = axis.position(samples[i]);
  } else {
    for (int i = 0; i < count; ++i) x[i] = axis.position(samples[i * stride]);
  }
  for (int i = count; i % width != 0; ++i) x[i] = 0;
}

/// Binning::bin on vectors.
template <Binning::Rule Using>
KARYON_INLINE Doubles bins_of(const Binning& axis, Doubles x) {
  if constexpr (Using == Binning::Rule::nearest_edge) {
    const Doubles nearest = ((x - axis.lo) * axis.scale + rounder) - rounder;
    const Doubles edge = unfused(nearest * axis.step) + axis.lo;
    const Doubles bin = x < edge ? nearest - 1.0 : nearest;
    const Doubles last_bin = broadcast<double>(axis.bins - 1);
    return bin < last_bin ? bin : last_bin;
  } else {
    return make_vector<double>([&](int lane) { return axis.bin<Using>(x[lane]); });
  }
}

/// Grid::refine on vectors, for positions that fill whole ones.
template <Binning::Rule Using, bool FirstAxis, class T>
void refine(const Grid& grid, int d, const T* positions, int count, Cell* cells) {
  const Binning axis = grid.axis[d];
  const Doubles bins = broadcast<double>(grid.bins);
  const Doubles underflow = broadcast<double>(grid.flow_cell[Grid::underflow][d]);
  const Doubles overflow = broadcast<double>(grid.flow_cell[Grid::overflow][d]);
  const Doubles nan = broadcast<double>(grid.flow_cell[Grid::nan][d]);
  for (int i = 0; i < count; i += width) {
    const Doubles x = to_doubles(positions + i);
    Doubles cell = bins_of<Using>(axis, x);
    Doubles before{};
    if constexpr (!FirstAxis) {
      before = to_doubles(reinterpret_cast<const std::int32_t*>(cells) + i);
      cell += before * static_cast<double>(axis.bins);
    }
    cell = x >= axis.lo ? cell : underflow;
    cell = x <= axis.hi ? cell : (x > axis.hi ? overflow : nan);
    if constexpr (!FirstAxis) cell = before < bins ? cell : before;
    const auto numbers = convert<Cells>(cell);
    std::memcpy(cells + i, &numbers, sizeof numbers);
  }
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
  bool operator()(const float* samples, Cell* cells) const {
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
      store(cells + i, bin);
    }
    return !any((highest_bin >= bins_) | (farthest > same_bits<std::uint32_t>(sure_within_)));
  }

 private:
  float scale_;
  float shift_;
  float sure_within_;
  std::uint32_t bins_;
};

/// The first axis for floats. Returns how many it did: none if it is unsure of the first block,
/// because then the samples are likely to lie on edges or outside.
int guess_cells(const Grid& grid, const float* samples, int count, Cell* cells) {
  const FloatGuess guess(grid.axis[0]);
  int done = 0;
  for (; guess.worth_trying && done + guess.block <= count; done += guess.block) {
    if (guess(samples + done, cells + done)) continue;
    if (done == 0) break;
    refine<Binning::Rule::nearest_edge, true>(grid, 0, samples + done, guess.block, cells + done);
  }
  return done;
}

template <class T>
void refine_by_rule(const Grid& grid, int d, const T* positions, int count, Cell* cells) {
  with_constant<0, 2>(static_cast<int>(grid.axis[d].rule), [&](auto rule) {
    constexpr auto Using = static_cast<Binning::Rule>(rule());
    (d == 0 ? refine<Using, true, T> : refine<Using, false, T>)(grid, d, positions, count, cells);
  });
}

}  // namespace

void find_cells(const Points& points, Index row, Index first, int count, Cell* cells) {
  const Grid& grid = points.grid;
  for (int d = 0; d < grid.rank; ++d) {
    with_type(points.column[d], [&]<class T>(const Strided<const T, 2>& samples) {
      if constexpr (std::is_floating_point_v<T>) {
        if (samples.stride[1] == 1 && count % width == 0 && grid.axis[d].origin == 0) {
          const T* start = &samples(row, first);
          int done = 0;
          if constexpr (std::is_same_v<T, float>)
            done = d == 0 ? guess_cells(grid, start, count, cells) : 0;
          if (done < count) refine_by_rule(grid, d, start + done, count - done, cells + done);
          return;
        }
      }
      alignas(vector_bytes) double x[chunk_size];
      read_positions(grid.axis[d], &samples(row, first), samples.stride[1], count, x);
      refine_by_rule(grid, d, x, count, cells);
    });
  }
}

}  // namespace karyon::detail::histogram_kernels
