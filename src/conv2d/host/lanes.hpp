// Dealing fields out to the lanes of vectors, and moving them there and back. The arrays are (lane,
// channel, plane, row, column).
#pragma once

#include "conv2d/across.hpp"
#include "conv2d/boxes.hpp"
#include "conv2d/host/buffers.hpp"
#include "core/arrays.hpp"

namespace karyon::detail::conv2d_kernels {

inline constexpr int max_lane_vectors = 4;

/// The fields that a thread takes at once: neighbouring images in one group, or the reverse.
struct Bundle {
  Index image;
  Index group;
  Index fields;
};

struct LaneDeal {
  Index images;
  Index groups;
  bool across_groups = false;
  Index width = 1;  ///< the fields of a bundle, at most
  double cost = unfit;

  [[nodiscard]] Index dealt() const { return across_groups ? groups : images; }
  [[nodiscard]] Index image_sets() const {
    return across_groups ? images : ceil_div(images, width);
  }
  [[nodiscard]] Index group_sets() const {
    return across_groups ? ceil_div(groups, width) : groups;
  }
  [[nodiscard]] Index bundles() const { return image_sets() * group_sets(); }

  [[nodiscard]] Bundle bundle(Index image_set, Index group_set) const {
    const Index first = (across_groups ? group_set : image_set) * width;
    return {across_groups ? image_set : first, across_groups ? first : group_set,
            smaller(width, dealt() - first)};
  }

  template <class T>
  [[nodiscard]] Strided<T, 5> fields_of(const Strided<T, 5>& array, const Bundle& own) const {
    const Index channels = array.extent[1] / groups;
    Strided<T, 5> fields =
        sliced(sliced(array, 0, own.image, own.fields), 1, own.group * channels, channels);
    if (across_groups) fields.stride[0] = channels * array.stride[1];
    return fields;
  }
};

/// The deal for which `cost_of` is least.
template <class T, class Cost>
LaneDeal cheapest_deal(Index images, Index groups, const Cost& cost_of) {
  LaneDeal best{images, groups};
  for (const bool across_groups : {false, true}) {
    LaneDeal deal{images, groups, across_groups};
    const Index vectors = ceil_div(deal.dealt(), lanes<T>);
    for (int most = 1; deal.dealt() > 1 && most <= smaller<Index>(vectors, max_lane_vectors);
         ++most) {
      deal.width = most * lanes<T>;
      deal.cost = cost_of(deal);
      if (deal.cost < best.cost) best = deal;
    }
  }
  return best;
}

/// A thread's part of the workspace, which these kernels divide as they need.
template <class T>
struct alignas(cache_line_bytes) LaneMemory {
  static constexpr Index size = sizeof(BlockBuffers<T>);

  std::byte bytes[size];

  static std::span<LaneMemory> in(std::span<T> workspace) {
    return {reinterpret_cast<LaneMemory*>(workspace.data()), workspace.size_bytes() / size};
  }

  /// The cells of each field that it has room for, beside tables of so many bytes.
  static double cells_beside(Index table_bytes, Index fields) {
    return static_cast<double>(size - table_bytes - cache_line_bytes) /
           static_cast<double>(fields * sizeof(T));
  }

  static bool holds(Index table_bytes, double cells, Index fields) {
    return cells <= cells_beside(table_bytes, fields);
  }

  T* cells_after(const std::byte* tables) {
    return reinterpret_cast<T*>(bytes + round_up(tables - bytes, cache_line_bytes));
  }
};

/// The time of so many equal tasks.
inline double on_threads(Index tasks, int threads, double each) {
  return static_cast<double>(ceil_div(tasks, threads)) * each;
}

/// A job has a deal for any number of threads, the tasks of a deal, and a way to run some of them.
template <class Job, class T>
void run_job(Executor exec, const char* label, const Job& job, std::span<T> workspace) {
  const std::span memory = LaneMemory<T>::in(workspace);
  const int threads = smaller(concurrency(exec), static_cast<int>(memory.size()));
  const LaneDeal deal = job.deal(threads);
  const Index tasks = job.tasks(deal);
  for_each_worker(exec, label, tasks, static_cast<int>(smaller<Index>(threads, tasks)),
                  [&](WorkerRange own) { job.run(deal, own, memory[own.worker]); });
}

template <class T>
double cells_of_each(const Strided<T, 5>& fields) {
  return volume_of({1, fields.extent[1], fields.extent[2], fields.extent[3], fields.extent[4]});
}

/// In cycles, roughly, for a bundle.
template <class T>
double cost_of_moving(const Strided<T, 5>& fields, Index width) {
  const auto count = static_cast<double>(width);
  const auto share_of_line = [&](int axis) {
    return smaller(static_cast<double>(fields.stride[axis]) * sizeof(T) / cache_line_bytes, 1);
  };
  // Where neighbouring cells share no line, each waits for all the lines of its lanes.
  const double waits = share_of_line(4) < 1 ? 0 : 30 + 12 * count * share_of_line(0);
  return cells_of_each(fields) *
         (waits + count * (cost_of_a_cell(fields) + (fields.stride[0] == 1 ? 0 : 2.3)));
}

/// Lanes past `count` hold zeros.
template <class T>
KARYON_INLINE Vector<T> load_lanes(const T* from, Index apart, Index count) {
  if (count >= lanes<T>)
    return apart == 1 ? load(from) : make_vector<T>([&](int lane) { return from[lane * apart]; });
  T values[lanes<T>] = {};
  for (Index lane = 0; lane < count; ++lane) values[lane] = from[lane * apart];
  return load(values);
}

/// Writes `result`, plus beta times what was there.
template <class T>
KARYON_INLINE void finish_lanes(Vector<T> result, T beta, T* to, Index apart, Index count) {
  if (beta != 0) result += beta * load_lanes(to, apart, count);
  const auto used = static_cast<int>(smaller<Index>(count, lanes<T>));
  if (apart == 1) return store_first(to, used, result);
  for (int lane = 0; lane < used; ++lane) to[lane * apart] = result[lane];
}

/// Calls `visit` with each cell of the first lane, in C order.
template <class T, class Visit>
KARYON_INLINE void for_each_cell(const Strided<T, 5> fields, const Visit& visit) {
  for (Index c = 0; c < fields.extent[1]; ++c) {
    for (Index d = 0; d < fields.extent[2]; ++d) {
      for (Index h = 0; h < fields.extent[3]; ++h) {
        for (Index w = 0; w < fields.extent[4]; ++w) visit(&fields(0, c, d, h, w));
      }
    }
  }
}

/// A copy at `memory`, with its lanes innermost, and zeros to fill the last vector.
template <class T>
Strided<const T, 5> copy_to_lanes(const Strided<const T, 5>& fields, T* memory) {
  const Index width = round_up(fields.extent[0], lanes<T>);
  const Index apart = fields.stride[0];
  // Neighbouring lanes are read together, and others a vector at a time, in few streams.
  const Index together = apart == 1 ? width : lanes<T>;
  for (Index first = 0; first < width; first += together) {
    const Index left = fields.extent[0] - first;
    T* to = memory + first;
    for_each_cell(sliced(fields, 0, first, left), [&](const T* from) {
      for (Index lane = 0; lane < together; lane += lanes<T>)
        store(to + lane, load_lanes(from + lane, apart, left - lane));
      to += width;
    });
  }
  Strided<const T, 5> copy{memory, {width}, {1}};
  for (Index axis = 4, stride = width; axis > 0; stride *= fields.extent[axis--]) {
    copy.extent[axis] = fields.extent[axis];
    copy.stride[axis] = stride;
  }
  return copy;
}

}  // namespace karyon::detail::conv2d_kernels
