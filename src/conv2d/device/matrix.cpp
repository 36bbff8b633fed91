// Many small fields times their matrix, on the GPU. The matrix exists only in scratch: a team works
// out a stage of it while that stage's cells arrive. A warp has a few results for all its fields.
#include "backend/teams.hpp"
#include "conv2d/device/matrix_entries.hpp"
#include "conv2d/device/totals.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

template <class T, class Entries>
struct ConvolveAsMatrix {
  static constexpr int team_size = matrix_team_size;
  static constexpr int warps = team_size / 32;
  static constexpr int depth = matrix_depth;
  static constexpr int width = Packet<T>::count;
  static constexpr int own_results = matrix_results / warps;
  static constexpr int own_fields = matrix_fields<T> / 32;
  static constexpr int pitch = matrix_fields<T> + width;

  using Sums = T[own_results][own_fields];

  struct Cell {
    Index offset;
    Coordinates at;
  };

  struct Scratch {
    Packet<T> lines[depth][pitch / width];  ///< of cells, and at last of results
    Packet<T> entries[depth][matrix_results / width];
    Index field_offsets[matrix_fields<T>];
    Cell cells[2][depth];
    double padding[warps][matrix_results];
    Index result_offsets[matrix_results];
    T biases[matrix_results];

    KOKKOS_FORCEINLINE_FUNCTION T& at(int line, int field) {
      return reinterpret_cast<T*>(lines)[line * pitch + field];
    }
  };

  Images<T> images;
  Entries entries;
  Numbering fields;
  Numbering cells;
  Numbering results;
  Divisor result_tiles;
  Divisor groups;
  bool reads_along_cells;
  bool writes_along_results;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    int rank = team.league_rank();
    const int first_result = result_tiles.pop_digit(rank) * matrix_results;
    const int group = groups.pop_digit(rank);
    const int first_field = rank * matrix_fields<T>;
    const int thread = team.team_rank();
    const int lane = thread % 32;
    const int warp = thread / 32;
    Scratch& scratch = *team_scratch<Scratch>(team);
    const Coordinates result = results[first_result + lane];
    const int result_count = smaller(results.size() - first_result, matrix_results);

    find_fields(thread, first_field, images.input, scratch);
    find_cells(thread, 0, scratch.cells[0]);
    const T* const input = &images.input(0, group * channels_of(images.input), 0, 0, 0);
    Sums sums = {};
    T memory[own_results * own_fields];
    Totals<T, own_results, own_fields> totals(cells.size(), memory);
    const int end = cells.size();
    KARYON_NO_UNROLL
    for (int first = 0, turn = 0; first < end; first += depth, turn ^= 1) {
      const int count = smaller(end - first, depth);
      const Cell* const stage = scratch.cells[turn];
      plain_barrier(team);
      for_each_element(thread, reads_along_cells, count, [&](int line, int field) {
        copy_to_scratch<true>(&scratch.at(line, field),
                              input + (scratch.field_offsets[field] + stage[line].offset));
      });
      find_cells(thread, first + depth, scratch.cells[turn ^ 1]);
      KARYON_NO_UNROLL
      for (int line = warp; line < count; line += warps)
        reinterpret_cast<T*>(scratch.entries[line])[lane] =
            entries.entry(group, stage[line].at, result);
      await_scratch_copies(team);
      if (warp * own_results < result_count) add_stage(scratch, warp, lane, count, sums);
      totals.count(depth, sums);
    }
    totals.add_to(sums);

    const Index first_filter = group * channels_of(images.output);
    scratch.padding[warp][lane] = entries.padding_sum(group, result, images.fill, warp, warps);
    if (warp == 0) {
      scratch.result_offsets[lane] = offset_in(images.output, result);
      scratch.biases[lane] = entries.bias_of(first_filter + result.along[1]);
    }
    find_fields(thread, first_field, images.output, scratch);
    write(team, &images.output(0, first_filter, 0, 0, 0), fields.size() - first_field, result_count,
          sums);
  }

  template <class Element>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index
  channels_of(const Strided<Element, 5>& array) const {
    auto channels = static_cast<int>(array.extent[1]);
    groups.pop_digit(channels);
    return channels;
  }

  template <class Element>
  KOKKOS_FORCEINLINE_FUNCTION void find_fields(int thread, int first,
                                               const Strided<Element, 5>& array,
                                               Scratch& scratch) const {
    KARYON_NO_UNROLL
    for (int field = thread; field < matrix_fields<T>; field += team_size)
      scratch.field_offsets[field] = offset_in(array, fields[first + field]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void find_cells(int thread, int first, Cell* stage) const {
    if (thread >= depth) return;
    const Coordinates at = cells[first + thread];
    stage[thread] = {offset_in(images.input, at), at};
  }

  /// Deals out some lines of all fields, so that neighbouring threads touch neighbouring memory.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_element(unsigned thread, bool along_lines,
                                                           int lines, const Visit& visit) {
    if (along_lines) {
      const auto line = static_cast<int>(thread % depth);
      if (line >= lines) return;
      KARYON_UNROLL_BY(8)
      for (int field = 0; field < matrix_fields<T>; field += team_size / depth)
        visit(line, field + static_cast<int>(thread / depth));
      return;
    }
    KARYON_UNROLL_BY(4)
    for (int line = 0; line < lines; ++line) {
      KARYON_UNROLL
      for (int field = 0; field < matrix_fields<T>; field += team_size)
        visit(line, field + static_cast<int>(thread));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_stage(const Scratch& scratch, int warp, int lane,
                                                    int lines, Sums& sums) {
    KARYON_UNROLL_BY(2)
    for (int line = 0; line < lines; ++line) {
      const Packet<T> x[] = {scratch.lines[line][lane], scratch.lines[line][32 + lane]};
      KARYON_UNROLL
      for (int first = 0; first < own_results; first += width) {
        const Packet<T> own = scratch.entries[line][(warp * own_results + first) / width];
        KARYON_UNROLL
        for (int j = 0; j < width; ++j) {
          if (!has_terms(own.value[j])) continue;
          KARYON_UNROLL
          for (int i = 0; i < own_fields; ++i)
            sums[first + j][i] += own.value[j] * x[i / width].value[i % width];
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(const Team& team, T* output, int field_count,
                                         int result_count, const Sums& sums) const {
    Scratch& scratch = *team_scratch<Scratch>(team);
    const int thread = team.team_rank();
    const int own_first = thread / 32 * own_results;
    KARYON_NO_UNROLL
    for (int first = 0; first < result_count; first += depth) {
      plain_barrier(team);
      if (own_first / depth == first / depth) {
        KARYON_UNROLL
        for (int j = 0; j < own_results; ++j) {
          double padding = 0;
          for (const auto& part : scratch.padding) padding += part[own_first + j];
          Packet<T> packets[own_fields / width];
          KARYON_UNROLL
          for (int i = 0; i < own_fields; ++i)
            packets[i / width].value[i % width] = sums[j][i] + static_cast<T>(padding);
          scratch.lines[own_first - first + j][thread % 32] = packets[0];
          scratch.lines[own_first - first + j][32 + thread % 32] = packets[1];
        }
      }
      plain_barrier(team);
      const int lines = smaller(result_count - first, depth);
      for_each_element(thread, writes_along_results, lines, [&](int line, int field) {
        if (field >= field_count) return;
        images.finish(scratch.at(line, field), scratch.biases[first + line],
                      output[scratch.field_offsets[field] + scratch.result_offsets[first + line]]);
      });
    }
  }
};

/// Whether the places of `box` lie closer together than the fields do.
template <class T>
bool lies_inside(const ConvExtents& box, const ConvExtents& fields, const Strided<T, 5>& array) {
  const auto least_stride = [&](const ConvExtents& extents) {
    Index least = std::numeric_limits<Index>::max();
    for (int axis = 0; axis < 5; ++axis) {
      if (extents[axis] > 1) least = smaller(least, array.stride[axis]);
    }
    return least;
  };
  return least_stride(box) < least_stride(fields);
}

template <class Entries, class T, class Problem>
void multiply_fields(Executor exec, const Problem& problem, Written written) {
  using Functor = ConvolveAsMatrix<T, Entries>;
  const FieldShape shape(problem);
  const Numbering results(shape.results, problem.output);
  for_each_team<matrix_team_size, 4>(
      exec, "karyon::conv2d::convolve_as_matrix",
      {static_cast<Index>(shape.teams<T>()), matrix_team_size, sizeof(typename Functor::Scratch)},
      Functor{problem, Entries(problem, shape, written), Numbering(shape.fields, problem.input),
              Numbering(shape.cells, problem.input), results,
              digit_of(ceil_div(results.size(), matrix_results)), digit_of(shape.groups),
              lies_inside(shape.cells, shape.fields, problem.input),
              lies_inside(shape.results, shape.fields, problem.output)});
}

}  // namespace

template <class T>
void convolve_as_matrix(Executor exec, const Convolution<T>& problem, Written written) {
  multiply_fields<DenseEntries<T>, T>(exec, problem, written);
}

template <class T>
void pass_as_matrix(Executor exec, const SeparableConvolution<T>& problem, Written written) {
  multiply_fields<SeparableEntries<T>, T>(exec, problem, written);
}

KARYON_INSTANTIATE(KARYON_REALS, convolve_as_matrix)
KARYON_INSTANTIATE(KARYON_REALS, pass_as_matrix)

}  // namespace karyon::detail::conv2d_kernels
