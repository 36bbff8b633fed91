// Each row costs a host some cycles of its own, so short rows are best taken end to end.
#pragma once

#include <optional>

#include "conv2d/problem.hpp"

namespace karyon::detail::conv2d_kernels {

/// Whether the rows end to end are one line under dilated taps. They are where each output has only
/// its own column, and memory leaves no gap between them.
template <class T>
bool rows_join(const Images<T>& problem) {
  const ImageAxis& rows = problem.rows;
  const ImageAxis& columns = problem.columns;
  const auto has_no_gap = [&](const auto& array) {
    return array.extent[4] == columns.size && array.stride[3] == array.stride[4] * columns.size;
  };
  const Index outputs = problem.output.extent[3];
  const bool is_padded =
      rows.padding_before > 0 || rows.span(outputs) - rows.padding_before > rows.size;
  const bool line_pads_alike =
      !is_padded || rows.boundary == Boundary::constant || rows.boundary == Boundary::periodic;
  return columns.taps == 1 && columns.stride == 1 && columns.padding_before == 0 && outputs > 1 &&
         rows.stride == 1 && rows.reach() < max_32_bit_extent / larger(columns.size, 1) &&
         line_pads_alike && has_no_gap(problem.input) && has_no_gap(problem.output);
}

/// The same problem in fewer and longer rows, if it has such a form.
template <class Problem>
std::optional<Problem> with_rows_joined(const Problem& given) {
  Problem problem = along_memory(given);
  if (!rows_join(problem)) return std::nullopt;
  while (rows_join(problem)) {
    problem.swap(1, 2);
    const Index width = std::exchange(problem.rows, {}).size;
    ImageAxis& line = problem.columns;
    line.size *= width;
    line.padding_before *= width;
    line.dilation = line.taps > 1 ? line.dilation * static_cast<int>(width) : 1;
    const auto join = [](auto& array) {
      array.extent[4] *= std::exchange(array.extent[3], 1);
      array.stride[4] = array.stride[3];
    };
    join(problem.input);
    join(problem.output);
    problem.swap(0, 1);
  }
  return problem;
}

}  // namespace karyon::detail::conv2d_kernels
