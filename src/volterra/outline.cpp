// Choosing how to nest each term, and which algorithm sums the nests.
#include "volterra/outline.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "support/device_limits.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

/// The lags of a kernel's axes.
struct Box {
  int order;
  std::array<Lags, 3> lags;
  bool conjugates;
};

/// The longest axis goes innermost, and the next one outermost, unless that is the conjugated one.
Nest unfolded(const Box& box) {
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
Nest folded(Box box) {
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

/// A nest, and its time for one output, in multiply-adds.
struct Priced {
  Nest nest;
  Index cost = 0;
};

Priced priced(Nest nest, Packing packing) {
  nest.packing = packing;
  Index cost = 0;
  const auto count = [&](const Block& block) {
    ++nest.blocks;
    // A matrix instruction has nearly twice the rate. Each row or column then takes a few more
    // steps.
    cost += packing.kind == Packing::Kind::tiles
                ? nest.size_of(block) * 5 / 8 + 8 * nest.tiles_across(block) + 32
                : (block.inner.size() + 2) * (block.outer.size() + 1);
  };
  nest.size = nest.for_each_block(count);
  return {nest, cost};
}

Priced cheaper_nest(const Box& box, Packing packing) {
  const Priced as_folded = priced(folded(box), packing);
  const Priced as_given = priced(unfolded(box), packing);
  return as_folded.cost <= as_given.cost ? as_folded : as_given;
}

template <class T>
bool adds_anything(const VolterraTerm<T>& term) {
  const auto& extent = term.coefficients.extent;
  return term.kind != VolterraTerm<T>::Kind::absent && extent[1] * extent[2] * extent[3] > 0;
}

template <class T>
Box box_of(const VolterraTerm<T>& term, int order, int least_delay, bool baseband) {
  Box box{order, {}, is_complex<T> && baseband && order > 1};
  for (int axis = 0; axis < order; ++axis) {
    const int begin = term.delay[axis] - least_delay;
    box.lags[axis] = {begin, begin + static_cast<int>(term.coefficients.extent[axis + 1])};
  }
  return box;
}

template <class T>
bool is_small_cube(const Box& box) {
  return box.lags[0].size() <= max_unrolled_side<T> &&
         std::count(box.lags.begin(), box.lags.begin() + box.order, box.lags[0]) == box.order;
}

/// Chooses the method, and the nests of the kernels for it.
template <class T>
void choose_nests(Executor exec, const std::vector<Box>& boxes, Packing rows, Outline& outline) {
  if (on_device(exec) && outline.span <= max_unrolled_span && std::is_floating_point_v<T> &&
      std::all_of(boxes.begin(), boxes.end(), is_small_cube<T>)) {
    outline.method = Method::unrolled;
    for (const Box& box : boxes)
      outline.nests[box.order] = priced(folded(box), Packing::cube(row_packet<T>)).nest;
    return;
  }
  Index saving = 0;
  Nest tiled[4];
  const bool may_tile = on_device(exec) && outline.span <= max_staged_span<T> &&
                        std::is_same_v<T, double> && device_limits(exec).matrix_instruction;
  for (const Box& box : boxes) {
    const Priced in_rows = cheaper_nest(box, rows);
    const Priced in_tiles = may_tile ? cheaper_nest(box, Packing::tiles()) : in_rows;
    outline.nests[box.order] = in_rows.nest;
    tiled[box.order] = in_tiles.nest;
    saving += in_rows.cost - in_tiles.cost;
  }
  if (saving <= 0) return;
  outline.method = Method::tiles;
  std::copy(tiled + 1, tiled + 4, outline.nests + 1);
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
Outline outline_of(Executor exec, const VolterraTerms<T>& terms, bool baseband) {
  Outline outline;
  outline.memory = static_cast<int>(memory_of(terms));
  outline.least_delay = outline.memory - 1;
  for (int order = 1; order <= 3; ++order) {
    if (!adds_anything(terms[order])) continue;
    for (int axis = 0; axis < order; ++axis)
      outline.least_delay = smaller(outline.least_delay, terms[order].delay[axis]);
  }
  outline.span = outline.memory - outline.least_delay;

  std::vector<Box> boxes;
  for (int order = 1; order <= 3; ++order) {
    if (adds_anything(terms[order]))
      boxes.push_back(box_of(terms[order], order, outline.least_delay, baseband));
  }
  const Packing rows =
      Packing::rows(on_device(exec) ? device_row_width<T> : host_row_width<T>, row_packet<T>);
  outline.nests[0] = priced(Nest{}, Packing::cube(row_packet<T>)).nest;  // 0 if absent
  choose_nests<T>(exec, boxes, rows, outline);

  for (int order = 0; order <= 3; ++order) {
    Nest& nest = outline.nests[order];
    nest.first_block = outline.blocks;
    nest.start = outline.size;
    nest.channel_stride = terms[order].kind == VolterraTerm<T>::Kind::per_channel ? nest.size : 0;
    outline.blocks += nest.blocks;
    outline.size += nest.size * terms[order].coefficients.extent[0];
  }
  return outline;
}

#define KARYON_INSTANTIATE(T)                        \
  template Index memory_of(const VolterraTerms<T>&); \
  template Outline outline_of(Executor, const VolterraTerms<T>&, bool);
KARYON_FOR_EACH_VOLTERRA_NUMBER(KARYON_INSTANTIATE)
#undef KARYON_INSTANTIATE

}  // namespace karyon::detail::volterra_kernels
