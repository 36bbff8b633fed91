// Choosing the layout of each term, and the method that sums them.
#include "volterra/series_layout.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

namespace karyon::detail::volterra_kernels {
namespace {

/// Three such windows fit the scratch of any GPU.
constexpr int max_level_lags = 128;

/// The lags of a kernel's axes.
struct Box {
  int order;
  std::array<Lags, 3> lags;
  bool conjugates;
};

/// The longest axis goes innermost, and the next one outermost, unless that is the conjugated one.
TermLayout unfolded(const Box& box) {
  std::array axes{0, 1, 2};
  std::stable_sort(axes.begin(), axes.begin() + box.order - (box.conjugates ? 1 : 0),
                   [&](int a, int b) { return box.lags[a].size() > box.lags[b].size(); });
  if (box.order < 3 || !box.conjugates) std::swap(axes[1], axes[2]);
  return {.order = box.order,
          .inner = box.lags[axes[0]],
          .middle = box.lags[axes[1]],
          .outer = box.lags[axes[2]],
          .axes = {axes[0], axes[1], axes[2]},
          .conjugates = box.conjugates};
}

/// The k-th smallest of a few lags lies between the k-th smallest begin and end of their ranges.
TermLayout folded(Box box) {
  const int symmetric_axes = box.order - (box.conjugates ? 1 : 0);
  for (int pass = 1; pass < symmetric_axes; ++pass) {
    for (int axis = 1; axis < symmetric_axes; ++axis) {
      Lags& a = box.lags[axis - 1];
      Lags& b = box.lags[axis];
      if (a.begin > b.begin) std::swap(a.begin, b.begin);
      if (a.end > b.end) std::swap(a.end, b.end);
    }
  }
  const int j_axis = box.order == 3 ? 1 : 2;
  return {.order = box.order,
          .inner = box.lags[0],
          .middle = box.lags[j_axis],
          .outer = box.lags[3 - j_axis],
          .axes = {0, j_axis, 3 - j_axis},
          .fold = symmetric_axes < 2    ? Fold::none
                  : symmetric_axes == 3 ? Fold::i_j_l
                  : box.order == 3      ? Fold::i_j
                                        : Fold::i_l,
          .conjugates = box.conjugates};
}

/// A term, and its time for one output, in multiply-adds.
struct Priced {
  TermLayout term;
  Index cost = 0;
};

Priced priced(TermLayout term, Packing packing) {
  term.packing = packing;
  Index cost = 0;
  const auto count = [&](const Block& block) {
    ++term.blocks;
    // A matrix instruction has nearly twice the rate. Each row or column then takes a few more
    // steps.
    cost += packing.kind == Packing::Kind::tiles
                ? term.size_of(block) * 5 / 8 + 8 * term.tiles_across(block) + 32
                : (block.inner.size() + 2) * (block.outer.size() + 1);
  };
  term.size = term.for_each_block(count);
  return {term, cost};
}

Priced cheaper_layout(const Box& box, Packing packing) {
  const Priced as_folded = priced(folded(box), packing);
  const Priced as_given = priced(unfolded(box), packing);
  return as_folded.cost <= as_given.cost ? as_folded : as_given;
}

template <class T>
bool adds_anything(const VolterraTerm<T>& given) {
  const auto& extent = given.coefficients.extent;
  return given.kind != VolterraTerm<T>::Kind::absent && extent[1] * extent[2] * extent[3] > 0;
}

template <class T>
Box box_of(const VolterraTerm<T>& given, int order, int least_delay, bool baseband) {
  Box box{order, {}, is_complex<T> && baseband && order > 1};
  for (int axis = 0; axis < order; ++axis) {
    const int begin = given.delay[axis] - least_delay;
    box.lags[axis] = {begin, begin + static_cast<int>(given.coefficients.extent[axis + 1])};
  }
  return box;
}

template <class T>
bool is_small_cube(const Box& box) {
  return box.lags[0].size() <= max_unrolled_side<T> &&
         std::count(box.lags.begin(), box.lags.begin() + box.order, box.lags[0]) == box.order;
}

/// Chooses the method, and the layout of each term for it.
template <class T>
void choose_layouts(const Machine& machine, const std::vector<Box>& boxes, Packing rows,
                    SeriesLayout& layout) {
  if (machine.gpu && layout.span <= max_unrolled_span && can_unroll<T> &&
      std::all_of(boxes.begin(), boxes.end(), is_small_cube<T>)) {
    layout.method = Method::unrolled;
    for (const Box& box : boxes)
      layout.terms[box.order] = priced(folded(box), Packing::cube(row_packet<T>)).term;
    return;
  }
  Index saving = 0;
  TermLayout tiled[4];
  const bool may_tile = machine.gpu && layout.span <= max_staged_span<T> &&
                        std::is_same_v<T, double> && machine.gpu->matrix_instruction;
  for (const Box& box : boxes) {
    const Priced in_rows = cheaper_layout(box, rows);
    const Priced in_tiles = may_tile ? cheaper_layout(box, Packing::tiles()) : in_rows;
    layout.terms[box.order] = in_rows.term;
    tiled[box.order] = in_tiles.term;
    saving += in_rows.cost - in_tiles.cost;
  }
  if (saving <= 0) return;
  layout.method = Method::tiles;
  std::copy(tiled + 1, tiled + 4, layout.terms + 1);
}

/// A window for each level saves staging the samples between far delays.
template <class T>
void choose_windows(const Machine& machine, SeriesLayout& layout) {
  const int segment = machine.gpu ? 512 : 96;  // roughly the outputs that share a staging
  int longest = 1;
  Index apart = -segment;
  for (const TermLayout& term : layout.terms) {
    const std::array levels{term.inner, term.outer, term.middle};
    for (const Lags lags : std::span(levels).first(term.order)) {
      longest = larger(longest, lags.size());
      apart += segment + lags.size();
    }
    layout.windows = larger(layout.windows, term.order);
  }
  if (layout.span <= max_staged_span<T> &&
      (layout.span <= larger<Index>(apart, longest) || layout.method != Method::rows)) {
    layout.windows = 1;
    layout.window_lags = layout.span;
  } else {
    layout.window_lags =
        smaller(longest, layout.windows == 1 ? max_staged_span<T> : max_level_lags);
  }
}

}  // namespace

template <class T>
Index memory_of(const VolterraTerms<T>& terms) {
  Index memory = 1;
  for (int order = 1; order <= 3; ++order) {
    for (int axis = 0; axis < order; ++axis) {
      memory =
          larger(memory, terms[order].delay[axis] + terms[order].coefficients.extent[axis + 1]);
    }
  }
  return memory;
}

template <class T>
SeriesLayout layout_of(const VolterraTerms<T>& terms, bool baseband, const Machine& machine) {
  SeriesLayout layout;
  layout.memory = static_cast<int>(memory_of(terms));
  layout.least_delay = layout.memory - 1;
  for (int order = 1; order <= 3; ++order) {
    if (!adds_anything(terms[order])) continue;
    for (int axis = 0; axis < order; ++axis)
      layout.least_delay = smaller(layout.least_delay, terms[order].delay[axis]);
  }
  layout.span = layout.memory - layout.least_delay;

  std::vector<Box> boxes;
  for (int order = 1; order <= 3; ++order) {
    if (adds_anything(terms[order]))
      boxes.push_back(box_of(terms[order], order, layout.least_delay, baseband));
  }
  const Packing rows =
      Packing::rows(machine.gpu ? device_row_width<T> : host_row_width<T>, row_packet<T>);
  layout.terms[0] = priced(TermLayout{}, Packing::cube(row_packet<T>)).term;  // 0 if absent
  choose_layouts<T>(machine, boxes, rows, layout);
  choose_windows<T>(machine, layout);

  for (int order = 0; order <= 3; ++order) {
    TermLayout& term = layout.terms[order];
    term.first_block = layout.blocks;
    term.start = layout.size;
    term.channel_stride = terms[order].kind == VolterraTerm<T>::Kind::per_channel ? term.size : 0;
    if (term.channel_stride != 0) layout.is_shared = false;
    layout.blocks += term.blocks;
    layout.size += term.size * terms[order].coefficients.extent[0];
  }
  return layout;
}

KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, memory_of)
KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, layout_of)

}  // namespace karyon::detail::volterra_kernels
