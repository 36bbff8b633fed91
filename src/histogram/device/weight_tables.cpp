#include "histogram/device/tables.hpp"
#include "histogram/device/weight_table.hpp"

namespace karyon::detail::histogram_kernels {

template <class Weight>
void weigh_in_tables(Executor exec, const Problem& problem, const Coverage* surveyed,
                     Spilling spilling) {
  constexpr const char* label = "karyon::histogram::weigh_in_tables";
  if constexpr (sizeof(Weight) == 4) {
    fill_tables<WeightTable<Weight>, Specialisation::one_uniform_float,
                Specialisation::uniform_floats, Specialisation::binned>(exec, label, problem,
                                                                        surveyed, spilling);
  } else {
    fill_tables<WeightTable<Weight>, Specialisation::binned>(exec, label, problem, surveyed,
                                                             spilling);
  }
}

KARYON_INSTANTIATE(KARYON_REALS, weigh_in_tables)

}  // namespace karyon::detail::histogram_kernels
