#include "histogram/device/tables.hpp"
#include "histogram/device/weight_table.hpp"

namespace karyon::detail::histogram_kernels {

template <class Weight>
void weigh_in_tables(Executor exec, const Problem& problem, const Coverage* surveyed, bool exact) {
  fill_tables<WeightTable<Weight>>(exec, "karyon::histogram::weigh_in_tables", problem, surveyed,
                                   exact);
}

KARYON_INSTANTIATE(KARYON_REALS, weigh_in_tables)

}  // namespace karyon::detail::histogram_kernels
