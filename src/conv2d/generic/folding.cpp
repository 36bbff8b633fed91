// The adjoint's own two kernels.
#include "backend/spaces.hpp"
#include "conv2d/adjoint.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

/// Deals out the rows of an array in runs, one for each thread. On a GPU, a row's runs are
/// interleaved.
class Runs {
 public:
  template <class T>
  Runs(Executor exec, const Strided<T, 5>& array) {
    const bool on_gpu = exec.kind == Executor::Kind::device;
    const Index length = on_gpu ? 8 : 4096;
    std::copy_n(array.extent, 5, extent_);
    runs_ = ceil_div(extent_[4], length);
    run_step_ = on_gpu ? 1 : length;
    cell_step_ = on_gpu ? runs_ : 1;
    span_ = length * cell_step_;
  }

  [[nodiscard]] Index count() const {
    return extent_[0] * extent_[1] * extent_[2] * extent_[3] * runs_;
  }

  /// Puts the run's first cell in `at`, and returns where it ends along the last axis.
  KOKKOS_FORCEINLINE_FUNCTION Index find(Index run, Index (&at)[5]) const {
    at[4] = runs_ == 1 ? 0 : pop_digit(run, runs_) * run_step_;
    for (int axis = 3; axis >= 0; --axis)
      at[axis] = extent_[axis] == 1 ? 0 : pop_digit(run, extent_[axis]);
    return smaller(at[4] + span_, extent_[4]);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index step() const { return cell_step_; }

 private:
  Index extent_[5];
  Index runs_;
  Index run_step_;
  Index cell_step_;
  Index span_;
};

/// The fastest in memory that has more than a few cells.
template <class T>
int row_axis(const Strided<T, 5>& array) {
  return std::ranges::min({4, 3, 2, 1, 0}, {}, [&](int axis) {
    return std::tuple(array.extent[axis] == 1, array.extent[axis] < 8, array.stride[axis]);
  });
}

/// Makes longer rows of the axes that continue them in both arrays. The second may be missing.
template <class T>
void join_rows(Strided<T, 5>& array, Strided<const T, 5>& other) {
  for (int pass = 0; pass < 4; ++pass) {
    for (int axis = 0; axis < 4; ++axis) {
      const auto continues = [&](const auto& own) {
        return own.stride[axis] == array.extent[4] * own.stride[4];
      };
      if (continues(array) && continues(other))
        array.extent[4] *= std::exchange(array.extent[axis], 1);
    }
  }
  std::copy_n(array.extent, 5, other.extent);
}

template <class T>
struct ScaleCells {
  Runs runs;
  Strided<T, 5> array;
  T factor;
  Strided<const T, 5> addend;

  KOKKOS_FUNCTION void operator()(Index run) const {
    Index at[5];
    for (const Index end = runs.find(run, at); at[4] < end; at[4] += runs.step()) {
      T& cell = array(at[0], at[1], at[2], at[3], at[4]);
      const T scaled = factor == 0 ? 0 : factor * cell;
      cell = addend.data == nullptr ? scaled : scaled + addend(at[0], at[1], at[2], at[3], at[4]);
    }
  }
};

/// An axis of a box of the padded input.
struct FoldedAxis {
  static constexpr Index never = Index{1} << 60;

  ImageAxis axis;
  Index first = 0;  ///< its position
  /// None of these cells shows the same as another.
  Index single_begin = 0;
  Index single_end = never;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index shown(Index cell) const {
    return axis.source(first + cell);
  }

  /// The nearest other cell that shows the same, in a direction of 1 or -1. It may be outside the
  /// box.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index alias(Index cell, Index direction) const {
    const bool is_single = cell >= single_begin && cell < single_end;
    return cell + direction * (is_single ? never : distance(first + cell, direction));
  }

  [[nodiscard]] KOKKOS_FUNCTION Index distance(Index position, Index direction) const {
    if (axis.boundary == Boundary::clamp || axis.size == 1)
      return axis.source(position + direction) == axis.source(position) ? 1 : never;
    if (axis.boundary == Boundary::periodic) return axis.size;
    const Index repeated_edge = axis.boundary == Boundary::symmetric ? 1 : 0;
    const Index period = 2 * (axis.size - 1 + repeated_edge);
    Index gap = direction * (-2 * position - repeated_edge);
    if (gap > period || gap < -period) gap %= period;
    return gap > 0 ? gap : gap > -period ? gap + period : period;
  }
};

/// Of the box's cells that show one cell of the input, the first adds them all, in order.
template <class T>
struct FoldPadding {
  Runs runs;
  FoldedAxis axes[5];
  Strided<T, 5> box;
  Strided<T, 5> input;

  KOKKOS_FUNCTION void operator()(Index run) const {
    Index at[5];
    const Index end = runs.find(run, at);
    T* row = input.data;
    for (int axis = 0; axis < 4; ++axis) {
      if (axes[axis].alias(at[axis], -1) >= 0) return;
      row += axes[axis].shown(at[axis]) * input.stride[axis];
    }
    for (; at[4] < end; at[4] += together * runs.step()) {
      Cells cells;
      KARYON_UNROLL_WHOLE
      for (int i = 0; i < together; ++i) {
        const Index cell = at[4] + i * runs.step();
        cells.first[i] = cell < end && axes[4].alias(cell, -1) < 0 ? cell : FoldedAxis::never;
      }
      add_aliases<0>(box.data, at, cells);
      KARYON_UNROLL_WHOLE
      for (int i = 0; i < together; ++i) {
        if (cells.first[i] == FoldedAxis::never) continue;
        T& cell = row[axes[4].shown(cells.first[i]) * input.stride[4]];
        cell = static_cast<T>(cell + cells.sums[i]);
      }
    }
  }

  /// So many cells of a row share the search for its aliases.
  static constexpr int together = 8;

  struct Cells {
    Index first[together];
    double sums[together] = {};
  };

  template <int Axis>
  KOKKOS_FORCEINLINE_FUNCTION void add_aliases(const T* from, const Index (&at)[5],
                                               Cells& cells) const {
    const FoldedAxis& own = axes[Axis];
    if constexpr (Axis < 4) {
      for (Index cell = at[Axis]; cell < box.extent[Axis]; cell = own.alias(cell, 1))
        add_aliases<Axis + 1>(from + cell * box.stride[Axis], at, cells);
    } else {
      KARYON_UNROLL_WHOLE
      for (int i = 0; i < together; ++i) {
        for (Index cell = cells.first[i]; cell < box.extent[Axis]; cell = own.alias(cell, 1))
          cells.sums[i] += from[cell * box.stride[Axis]];
      }
    }
  }
};

}  // namespace

template <class T>
void scale_cells(Executor exec, const Strided<T, 5>& array, T factor, Strided<const T, 5> addend) {
  if (factor == 1 && addend.data == nullptr) return;
  Strided<T, 5> in_rows = array;
  const int rows = row_axis(array);
  swap_axes(in_rows, 4, rows);
  swap_axes(addend, 4, rows);
  join_rows(in_rows, addend);
  const Runs runs(exec, in_rows);
  for_each_index(exec, "karyon::conv2d::scale_cells", runs.count(),
                 ScaleCells<T>{runs, in_rows, factor, addend});
}

template <class T>
void fold_padding(Executor exec, const Images<T>& forward, const Strided<T, 5>& box,
                  const std::array<Index, 3>& first, const Strided<T, 5>& input) {
  FoldPadding<T> kernel{Runs(exec, box), {}, box, input};
  for (const int axis : {0, 1}) kernel.axes[axis].axis.size = box.extent[axis];
  for (int along = 0; along < 3; ++along) {
    const ImageAxis& axis = forward.axis(along);
    // Cells repeat only across a turn of the boundary.
    const Index begin = first[along];
    const Index end = begin + box.extent[2 + along];
    const Index depth = axis.boundary == Boundary::clamp ? 1 : axis.size - 1;
    const bool distinct = (begin >= 0 && end <= axis.size) || (begin >= -depth && end <= 0) ||
                          (begin >= axis.size && end <= axis.size + depth);
    const Index shown = larger(-begin, end - axis.size) + 1;
    kernel.axes[2 + along] = distinct ? FoldedAxis{axis, begin}
                                      : FoldedAxis{axis, begin, larger<Index>(shown, 0) - begin,
                                                   axis.size - larger<Index>(shown, 0) - begin};
  }
  const int rows = row_axis(box);
  std::swap(kernel.axes[4], kernel.axes[rows]);
  swap_axes(kernel.box, 4, rows);
  swap_axes(kernel.input, 4, rows);
  kernel.runs = Runs(exec, kernel.box);
  for_each_index(exec, "karyon::conv2d::fold_padding", kernel.runs.count(), kernel);
}

KARYON_INSTANTIATE(KARYON_REALS, scale_cells)
KARYON_INSTANTIATE(KARYON_REALS, fold_padding)

}  // namespace karyon::detail::conv2d_kernels
