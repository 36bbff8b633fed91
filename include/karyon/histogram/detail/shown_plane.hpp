// One plane of a histogram's totals, as the Views that its user sees.
#pragma once

#include <Kokkos_Core.hpp>
#include <karyon/histogram/detail/grid.hpp>

#include <string>
#include <utility>

namespace karyon::detail {

template <class T, int Rank>
struct WithRank {
  using type = typename WithRank<T*, Rank - 1>::type;
};
template <class T>
struct WithRank<T, 0> {
  using type = T;
};

/// With `Many` weights for each sample, every View has one more extent, for those.
template <class Total, int Rank, bool Many, class Space>
class ShownPlane {
  template <class T, int Axes>
  using Array = Kokkos::View<typename WithRank<T, Axes + Many>::type, Kokkos::LayoutRight,
                             typename Space::memory_space>;

  /// Otherwise the bins are not contiguous among the cells, and so are kept a second time.
  static constexpr bool bins_among_cells = Rank == 1 && !Many;

 public:
  using Bins = Array<const Total, Rank>;
  using PerAxis = Array<const Total, 1>;

  ShownPlane() = default;

  ShownPlane(const Space& exec, const Grid& grid, int weights_per_sample) {
    const auto allocate = [&]<class View>(View& view, const std::string& label,
                                          const auto& extent) {
      Kokkos::LayoutRight extents;
      for (int d = 0; d < static_cast<int>(View::rank); ++d)
        extents.dimension[d] =
            Many && d + 1 == static_cast<int>(View::rank) ? weights_per_sample : extent(d);
      view = View(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label), extents);
    };
    allocate(cells_, "karyon::histogram::cells",
             [&](int d) { return static_cast<int>(grid.extent(d)); });
    allocate(rest_, "karyon::histogram::flow", [](int) { return 2 * Grid::sides * Rank; });
    if (!bins_among_cells)
      allocate(bins_, "karyon::histogram::bins", [&](int d) { return grid.axis[d].bins; });
  }

  [[nodiscard]] Bins cells() const { return cells_; }

  [[nodiscard]] Bins bins() const {
    if constexpr (bins_among_cells) {
      return cells_.size() == 0 ? cells_ : part(cells_, 1, cells_.size() - 2);
    } else {
      return bins_;
    }
  }

  [[nodiscard]] PerAxis missed(Grid::Side side) const {
    if (rest_.size() == 0) return rest_;
    if constexpr (bins_among_cells) {
      if (side == Grid::nan) return part(rest_, side, 1);
      return part(cells_, side == Grid::below ? 0 : cells_.size() - 1, 1);
    } else {
      return part(rest_, (Grid::sides + side) * Rank, Rank);
    }
  }

  [[nodiscard]] std::size_t bytes() const {
    return (cells_.size() + rest_.size() + bins_.size()) * sizeof(Total);
  }

  void tell_addresses(void*& cells, void*& rest, void*& bins) const {
    cells = cells_.data();
    rest = rest_.data();
    bins = bins_.data();
  }

 private:
  static Array<Total, 1> part(const Array<Total, 1>& array, std::size_t first, std::size_t count) {
    if constexpr (Many) {
      return Kokkos::subview(array, std::pair(first, first + count), Kokkos::ALL);
    } else {
      return Kokkos::subview(array, std::pair(first, first + count));
    }
  }

  Array<Total, Rank> cells_;
  Array<Total, 1> rest_;
  Array<Total, Rank> bins_;
};

}  // namespace karyon::detail
