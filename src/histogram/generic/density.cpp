// The density of a histogram, as NumPy defines it.
#include "backend/spaces.hpp"
#include "histogram/totals.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

KOKKOS_INLINE_FUNCTION double width_of(const Binning& axis, int bin) {
  if (axis.rule == Binning::Rule::guided) return axis.edges[bin + 1] - axis.edges[bin];
  const bool ends_at_hi = axis.closed && bin + 1 == axis.bins;
  return (ends_at_hi ? axis.hi : axis.uniform_edge(bin + 1)) - axis.uniform_edge(bin);
}

template <class Kind>
struct SumBins {
  const TotalOf<Kind>* bins;

  KOKKOS_FUNCTION void operator()(Index bin, double& sum) const {
    const KeepSubnormals subnormals;
    sum += static_cast<double>(bins[bin]);
  }
};

template <class Kind>
struct Normalise {
  Grid grid;
  const TotalOf<Kind>* bins;
  const double* sum;
  Totals<Densities> result;

  KOKKOS_FUNCTION void operator()(Index bin) const {
    // The share first, which cannot overflow where the density itself does not.
    double density = static_cast<double>(bins[bin]) / *sum;
    auto rest = static_cast<int>(bin);
    for (int d = grid.rank - 1; d >= 0; --d) {
      density /= width_of(grid.axis[d], pop_digit(rest, grid.axis[d].bins));
    }
    result(0, 0, static_cast<Cell>(bin)) = density;
  }
};

}  // namespace

template <class Kind>
void find_density(Executor exec, const Grid& grid, const TotalOf<Kind>* bins, double* sum,
                  const Totals<Densities>& result) {
  with_space(exec, [&]<class Space>(const Space& space) {
    Kokkos::parallel_reduce(for_tools("karyon::histogram::sum"), range_policy(space, grid.bins),
                            SumBins<Kind>{bins},
                            Kokkos::View<double, typename Space::memory_space>(sum));
  });
  for_each_index(exec, "karyon::histogram::normalise", grid.bins,
                 Normalise<Kind>{grid, bins, sum, result});
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, find_density)

}  // namespace karyon::detail::histogram_kernels
