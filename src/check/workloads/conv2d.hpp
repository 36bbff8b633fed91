#pragma once

#include <karyon/conv2d.hpp>
#include <karyon/reference/conv2d.hpp>

#include <algorithm>
#include <optional>

#include "check/random_inputs.hpp"
#include "check/repeating.hpp"

namespace karyon::check {

enum class ImageLayout { nchw, channels_last, left };

/// Square images under square filters.
struct Conv2dShape {
  int images;
  int channels;
  int side;
  int filters;
  int taps = 3;
  int stride = 1;
  int padding = 0;
  int groups = 1;
  Boundary boundary = Boundary::constant;
  ImageLayout layout = ImageLayout::nchw;
  Conv2dMethod method = Conv2dMethod::automatic;
  bool planned = false;

  [[nodiscard]] int output_side() const { return (side + 2 * padding - taps) / stride + 1; }
  [[nodiscard]] Index terms() const { return Index{channels} / groups * taps * taps; }
  [[nodiscard]] Index input_size() const { return Index{images} * channels * side * side; }
  [[nodiscard]] Index output_size() const {
    return Index{images} * filters * output_side() * output_side();
  }
  [[nodiscard]] Conv2dOptions options() const {
    return {.stride = {stride, stride},
            .padding = {padding, padding, padding, padding},
            .groups = groups,
            .boundary = boundary,
            .method = method};
  }
};

/// A large batch that is a smaller one with more periods inside each axis, and more images.
struct Repetition {
  static constexpr int period = 11;

  Index images;
  Index planes;
  int side;
  ImageLayout layout;
  int small_images;
  int small_side;
  int edge;  ///< the cells at each end that do not repeat

  [[nodiscard]] Kokkos::LayoutStride strides() const {
    const Index area = Index{side} * side;
    if (layout == ImageLayout::nchw)
      return Kokkos::LayoutStride(images, planes * area, planes, area, side, side, side, 1);
    if (layout == ImageLayout::channels_last)
      return Kokkos::LayoutStride(images, planes * area, planes, 1, side, planes * side, side,
                                  planes);
    return Kokkos::LayoutStride(images, 1, planes, images, side, images * planes, side,
                                images * planes * side);
  }

  [[nodiscard]] KOKKOS_FUNCTION Index small_cell(Index cell) const {
    if (cell < edge) return cell;
    return cell >= side - edge ? cell - (side - small_side) : edge + (cell - edge) % period;
  }
};

/// The error is relative to the largest output.
template <class T>
class Conv2dWorkload : public Workload {
 public:
  explicit Conv2dWorkload(Conv2dShape extents)
      : shape(extents),
        input(make_buffer<T>(shape.input_size())),
        filter(make_buffer<T>(shape.filters * shape.terms())),
        output(make_buffer<T>(shape.output_size())) {
    constexpr int period = Repetition::period;
    Conv2dShape small = shape;
    small.images = std::min(shape.images, 3);
    while (small.output_side() >= 2 * (shape.padding + period)) small.side -= period * shape.stride;
    const Repetition inputs{shape.images, shape.channels, shape.side, shape.layout,
                            small.images, small.side,     0};
    outputs_ = {shape.images, shape.filters,       shape.output_side(), shape.layout,
                small.images, small.output_side(), shape.padding};

    Random random(4);
    std::vector<T> cells = uniform_values<T>(random, small.input_size(), -1, 1);
    const auto x = host_array<T***>(cells, small.images * shape.channels, small.side, small.side);
    for (Index i = 0; i < std::ssize(cells); ++i) {
      const Index row = i / small.side;
      cells[i] = x(row / small.side, row % small.side % period, i % small.side % period);
    }
    std::vector<T> weights = uniform_values<T>(random, static_cast<Index>(filter.size()), -1, 1);
    repeat(weights, filter);
    std::vector<double> results(small.output_size());
    reference::conv2d(
        host_array<T****>(cells, small.images, shape.channels, small.side, small.side),
        host_array<T****>(weights, shape.filters, shape.channels / shape.groups, shape.taps,
                          shape.taps),
        host_array<double****>(results, small.images, shape.filters, small.output_side(),
                               small.output_side()),
        shape.options());
    answers_ = make_buffer<double>(small.output_size());
    repeat(results, answers_);
    largest_ = Answers::relative_to_largest(results).scale[0];
    x_ = Images(input.data(), inputs.strides());
    y_ = Images(output.data(), outputs_.strides());
    enlarge(cells, inputs, x_);
    if (shape.planned) plan_.emplace(exec_, filter_view(), shape.options());

    tolerance = 16 * std::numeric_limits<T>::epsilon() *
                std::max(std::sqrt(static_cast<double>(shape.terms())) / 12, 1.0);
    items = static_cast<double>(output.size());
    item_name = "outputs";
    cost = {static_cast<double>(input.size() + filter.size() + output.size()) * sizeof(T),
            items * static_cast<double>(shape.terms()), std::is_same_v<T, float>};
  }

  void reset() override { repeat({std::numeric_limits<T>::quiet_NaN()}, output); }

  void run() override {
    if (plan_) return plan_->apply(exec_, x_, y_);
    conv2d(exec_, x_, filter_view(), y_, shape.options());
  }

  [[nodiscard]] double error() const override {
    double largest = 0;
    Kokkos::parallel_reduce("karyon::check::compare", each_of(y_),
                            Compare{{y_, outputs_}, answers_}, Kokkos::Max<double>(largest));
    return largest / largest_;
  }

  Conv2dShape shape;
  Buffer<T> input;
  Buffer<T> filter;
  Buffer<T> output;

  using Images = Kokkos::View<T****, Kokkos::LayoutStride>;

  struct Cells {
    Images images;
    Repetition repetition;

    /// Cell `i` in C order, and its place in the small batch.
    KOKKOS_FUNCTION Kokkos::pair<T*, Index> operator[](Index i) const {
      const Repetition& r = repetition;
      const Index w = i % r.side;
      const Index h = i / r.side % r.side;
      const Index plane = i / r.side / r.side;
      const Index small_plane = plane % (r.small_images * r.planes);
      return {&images(plane / r.planes, plane % r.planes, h, w),
              (small_plane * r.small_side + r.small_cell(h)) * r.small_side + r.small_cell(w)};
    }
  };

  struct Enlarge {
    Cells cells;
    Buffer<T> small;

    KOKKOS_FUNCTION void operator()(Index i) const { *cells[i].first = small(cells[i].second); }
  };

  struct Compare {
    Cells cells;
    Buffer<double> answers;

    KOKKOS_FUNCTION void operator()(Index i, double& worst) const {
      const double error = Kokkos::abs(*cells[i].first - answers(cells[i].second));
      worst = Kokkos::max(worst, Kokkos::isnan(error) ? HUGE_VAL : error);
    }
  };

 private:
  static void enlarge(const std::vector<T>& cells, const Repetition& repetition,
                      const Images& images) {
    const auto small = make_buffer<T>(std::ssize(cells));
    repeat(cells, small);
    Kokkos::parallel_for("karyon::check::repeat", each_of(images),
                         Enlarge{{images, repetition}, small});
    Kokkos::fence();
  }

  [[nodiscard]] auto filter_view() const {
    return array<T****>(filter, shape.filters, shape.channels / shape.groups, shape.taps,
                        shape.taps);
  }

  Kokkos::DefaultExecutionSpace exec_;
  Images x_;
  Images y_;
  Repetition outputs_{};
  Buffer<double> answers_;
  double largest_;
  std::optional<Conv2dPlan<T>> plan_;
};

}  // namespace karyon::check
