#include "histogram/device/count_table.hpp"
#include "histogram/device/tables.hpp"

namespace karyon::detail::histogram_kernels {

void count_in_tables(Executor exec, const Problem& problem, const Coverage* surveyed) {
  fill_tables<CountTable, Specialisation::one_uniform_float, Specialisation::uniform_floats>(
      exec, "karyon::histogram::count_in_tables", problem, surveyed, {});
}

}  // namespace karyon::detail::histogram_kernels
