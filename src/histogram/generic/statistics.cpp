// What follows from each bin: its density, as NumPy defines it, and a profile's moments.
#include "backend/spaces.hpp"
#include "histogram/reading.hpp"
#include "histogram/totals.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

KOKKOS_INLINE_FUNCTION double width_of(const Binning& axis, int bin) {
  if (axis.rule == Binning::Rule::guided) return axis.edges[bin + 1] - axis.edges[bin];
  const bool ends_at_hi = axis.closed && bin + 1 == axis.bins;
  return (ends_at_hi ? axis.hi : axis.uniform_edge(bin + 1)) - axis.uniform_edge(bin);
}

/// A bin's index on each axis, which are the last of a BinArray.
struct Bin {
  int index[Grid::max_rank] = {};
  Cell cell = 0;

  KOKKOS_FORCEINLINE_FUNCTION Bin(const Grid& grid, Index in_c_order) {
    auto rest = static_cast<int>(in_c_order);
    Cell scale = 1;
    for (int d = grid.rank - 1; d >= 0; --d) {
      const int bin = pop_digit(rest, grid.axis[d].bins);
      index[Grid::max_rank - grid.rank + d] = bin;
      cell += scale * (bin + 1);
      scale *= grid.extent(d);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double& in(const BinArray<double>& array) const {
    return array(index[0], index[1], index[2], index[3], index[4], index[5]);
  }
};

template <class Total>
struct SumBins {
  const Total* bins;

  KOKKOS_FUNCTION void operator()(Index bin, double& sum) const {
    const KeepSubnormals subnormals;
    sum += static_cast<double>(bins[bin]);
  }
};

template <class Total>
struct Normalise {
  Grid grid;
  const Total* bins;
  const double* sum;
  BinArray<double> result;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Bin bin(grid, i);
    // The share first, which cannot overflow where the density itself does not.
    double density = static_cast<double>(bins[i]) / *sum;
    for (int d = grid.rank - 1; d >= 0; --d)
      density /= width_of(grid.axis[d], bin.index[Grid::max_rank - grid.rank + d]);
    bin.in(result) = density;
  }
};

struct FindMoments {
  Shown shown;
  BinArray<double> means;
  BinArray<double> variances;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Bin bin(shown.grid, i);
    const MeanAndVariance found = moments_of(tally_at<Averaging>(shown.totals, bin.cell));
    bin.in(means) = found.mean;
    bin.in(variances) = found.variance;
  }
};

}  // namespace

template <class Total>
void find_density(Executor exec, const Shown& shown, double* sum, const BinArray<double>& result) {
  const Total* bins = shown.bins[0] != nullptr ? static_cast<const Total*>(shown.bins[0])
                                               : &shown.totals.shown<Total>(0, 1);
  with_space(exec, [&]<class Space>(const Space& space) {
    Kokkos::parallel_reduce(for_tools("karyon::histogram::sum"),
                            range_policy(space, shown.bin_count()), SumBins<Total>{bins},
                            Kokkos::View<double, typename Space::memory_space>(sum));
  });
  for_each_index(exec, "karyon::histogram::normalise", shown.bin_count(),
                 Normalise<Total>{shown.grid, bins, sum, result});
}

KARYON_ONE_FUNCTION(find_density, std::uint64_t)
KARYON_ONE_FUNCTION(find_density, double)

void find_moments(Executor exec, const Shown& shown, const BinArray<double>& means,
                  const BinArray<double>& variances) {
  for_each_index(exec, "karyon::histogram::moments", shown.bin_count(),
                 FindMoments{shown, means, variances});
}

}  // namespace karyon::detail::histogram_kernels
