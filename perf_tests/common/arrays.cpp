#include "common/arrays.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "backend/scalar.hpp"

namespace karyon::check {

namespace {

/// Goes through an array in the order of its memory, and through the pattern that it repeats.
class Walk {
 public:
  Walk(const Placement& array, int parts, std::vector<Repeat> repeats) {
    repeats.resize(array.extent.size());
    if (parts > 1) axes_[rank_++] = {parts, 1, {parts}, 1};
    pattern_size_ = size_ = parts;
    for (auto axis = std::ssize(repeats) - 1; axis >= 0; --axis) {
      axes_[rank_++] = {array.extent[axis], parts * array.stride[axis], repeats[axis],
                        pattern_size_};
      pattern_size_ *= repeats[axis].size;
      size_ *= array.extent[axis];
    }
    std::stable_sort(axes_, axes_ + rank_, [](const Axis& a, const Axis& b) {
      return a.extent > 1 && (b.extent == 1 || a.stride < b.stride);
    });
  }

  [[nodiscard]] Index pattern_size() const { return pattern_size_; }
  [[nodiscard]] Index runs() const { return detail::ceil_div(size_, run_length); }

  /// Calls `visit(offset in the array, place in the pattern)` for each word of a run.
  template <class Visit>
  KOKKOS_FUNCTION void for_each_in(Index run, const Visit& visit) const {
    for (Index first = run * run_length, end = detail::smaller(first + run_length, size_);
         first < end;) {
      Index rest = first;
      const Index start = detail::pop_digit(rest, axes_[0].extent);
      Index offset = 0;
      Index place = 0;
      for (int axis = 1; axis < rank_; ++axis) {
        const Index cell = detail::pop_digit(rest, axes_[axis].extent);
        offset += cell * axes_[axis].stride;
        place += axes_[axis].place_of(cell);
      }
      for (Index cell = start; cell < axes_[0].extent && first < end; ++cell, ++first)
        visit(offset + cell * axes_[0].stride, place + axes_[0].place_of(cell));
    }
  }

 private:
  static constexpr Index run_length =
      std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace> ? 4096 : 1;

  struct Axis {
    Index extent;
    Index stride;
    Repeat repeat;
    Index pattern_stride;

    [[nodiscard]] KOKKOS_FUNCTION Index place_of(Index cell) const {
      if (repeat.hold > 1) cell /= repeat.hold;
      if (cell >= extent - repeat.edge) return (cell - (extent - repeat.size)) * pattern_stride;
      if (cell - repeat.edge >= repeat.period)
        cell = repeat.edge + (cell - repeat.edge) % repeat.period;
      return cell * pattern_stride;
    }
  };

  Axis axes_[5] = {};
  int rank_ = 0;
  Index size_;
  Index pattern_size_;
};

template <class T>
Buffer<T> to_device(const T* values, Index count) {
  auto buffer = make_buffer<T>(count);
  Kokkos::deep_copy(buffer, Kokkos::View<const T*, Kokkos::HostSpace>(values, count));
  return buffer;
}

struct Fill {
  Walk walk;
  char* array;
  const char* pattern;
  int word_bytes;

  template <class Word>
  KOKKOS_FUNCTION void fill(Index run) const {
    walk.for_each_in(run, [&](Index offset, Index place) {
      reinterpret_cast<Word*>(array)[offset] = reinterpret_cast<const Word*>(pattern)[place];
    });
  }

  KOKKOS_FUNCTION void operator()(Index run) const {
    if (word_bytes == 1) fill<std::uint8_t>(run);
    if (word_bytes == 4) fill<std::uint32_t>(run);
    if (word_bytes == 8) fill<std::uint64_t>(run);
  }
};

template <class Word>
struct Compare {
  Walk walk;
  const Word* array;
  const Exact<Word>* right;
  const double* scale;
  bool one_scale;

  KOKKOS_FUNCTION void operator()(Index run, double& worst) const {
    walk.for_each_in(run, [&](Index offset, Index place) {
      double difference = 0;
      if constexpr (std::is_integral_v<Word>) {
        difference = static_cast<double>(
            static_cast<std::make_signed_t<Word>>(array[offset] - right[place]));
      } else {
        difference = array[offset] - right[place];
      }
      const double error = Kokkos::abs(difference) / scale[one_scale ? 0 : place];
      worst = Kokkos::max(worst, Kokkos::isnan(error) ? HUGE_VAL : error);
    });
  }
};

}  // namespace

double largest_magnitude(const std::vector<double>& values) {
  const auto [least, greatest] = std::ranges::minmax(values);
  return std::max(-least, greatest);
}

Placement::Placement(std::vector<Index> extents, Layout layout)
    : extent(std::move(extents)), stride(extent.size()) {
  std::vector<int> fastest_first(extent.size());
  std::iota(fastest_first.rbegin(), fastest_first.rend(), 0);
  if (layout == Layout::left) std::ranges::reverse(fastest_first);
  if (layout == Layout::first_fastest || layout == Layout::second_fastest)
    std::ranges::stable_partition(
        fastest_first, [&](int axis) { return axis == (layout == Layout::first_fastest ? 0 : 1); });

  constexpr Index ghost_cells = 1;
  if (layout == Layout::strided) span = 2;
  if (layout == Layout::padded) offset = ghost_cells;
  for (const int axis : fastest_first) {
    stride[axis] = span;
    span *= extent[axis] + (axis == fastest_first[0] && extent[axis] > 0 ? 2 * offset : 0);
  }
}

void Placement::fill(void* data, int parts, int word_bytes, const std::vector<Repeat>& axes,
                     const void* values) const {
  const Walk walk(*this, parts, axes);
  const auto pattern =
      to_device(static_cast<const char*>(values), walk.pattern_size() * word_bytes);
  Kokkos::parallel_for("karyon::check::fill", each_index(walk.runs()),
                       Fill{walk, static_cast<char*>(data), pattern.data(), word_bytes});
  Kokkos::fence();
}

template <class Word>
double Placement::largest_error(const Word* data, int parts,
                                const Answers<Exact<Word>>& answers) const {
  const Walk walk(*this, parts, answers.axes);
  const auto right = to_device(answers.values.data(), walk.pattern_size());
  const auto scale = to_device(answers.scale.data(), std::ssize(answers.scale));
  double largest = 0;
  Kokkos::parallel_reduce("karyon::check::compare", each_index(walk.runs()),
                          Compare<Word>{walk, data, right.data(), scale.data(), scale.size() == 1},
                          Kokkos::Max<double>(largest));
  return std::max(largest, 0.0);
}

template double Placement::largest_error(const float*, int, const Answers<double>&) const;
template double Placement::largest_error(const double*, int, const Answers<double>&) const;
template double Placement::largest_error(const std::uint32_t*, int,
                                         const Answers<std::uint64_t>&) const;
template double Placement::largest_error(const std::uint64_t*, int,
                                         const Answers<std::uint64_t>&) const;

}  // namespace karyon::check
