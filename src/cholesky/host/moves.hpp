// The fast ways between a View of real matrices and the slots of whole groups. A core waits for
// memory unless it asks for it well ahead, so each also prefetches.
#pragma once

#include <array>

#include "backend/streaming.hpp"
#include "cholesky/host/lanes.hpp"
#include "cholesky/kernels.hpp"

namespace karyon::detail::cholesky_kernels {

/// AOS: a group moves as squares of lanes x lanes numbers, which are transposed in registers.
template <class Entry>
class Squares {
 public:
  using T = std::remove_const_t<Entry>;

  Squares(const Matrices<Entry>& view, Slot slot) : view_(view) {
    const auto [inner, outer] = std::minmax(view.stride[1], view.stride[2]);
    if (slot.n > max_order || (view.packed ? outer != 1 : inner != 1 || outer != slot.n)) return;
    size_ = view.entries();
    matrices_ahead_ = width * ceil_div(bytes_ahead, size_ * vector_bytes);
    std::fill_n(places_.begin(), round_up(size_, width), static_cast<std::int16_t>(slot.spare()));
    for (int i = 0; i < slot.n; ++i) {
      for (int j = 0; j < (view.packed ? i + 1 : slot.n); ++j)
        places_[&view(0, i, j) - view.data] = static_cast<std::int16_t>(slot.place(i, j));
    }
  }

  [[nodiscard]] bool usable() const { return size_ > 0; }

  /// Meanwhile the results of the group before are written.
  void read(Index first, Vector<T>* slot, StreamedCopy<T>& results) const {
    for_each_square(&view_(first, 0, 0), distance_ahead(first),
                    [&](const std::int16_t* places, const auto& for_each_row) {
                      Vector<T> square[width];
                      for_each_row([&](int lane, const T* row, int count) {
                        square[lane] = load_first(row, count);
                      });
                      transpose<T>(square);
                      KARYON_UNROLL
                      for (int k = 0; k < width; ++k) slot[places[k]] = square[k];
                      results.advance(width);
                    });
  }

  void write(Index first, const Vector<T>* slot) const {
    write(&view_(first, 0, 0), distance_ahead(first), slot);
  }

  /// Whether the View is large, and each group is whole vectors of memory, of which there is `room`
  /// for a copy.
  [[nodiscard]] bool can_stream(int room) const {
    return usable() && size_ <= room && view_.stride[0] == size_ &&
           view_.extent[0] * size_ * Index{sizeof(T)} > streamed_bytes &&
           reinterpret_cast<std::uintptr_t>(view_.data) % vector_bytes == 0;
  }

  void stream(Index first, const Vector<T>* slot, Vector<T>* room, StreamedCopy<T>& results) const {
    results.finish();
    write(reinterpret_cast<T*>(room), 0, slot);
    results.start(&view_(first, 0, 0), room, size_);
  }

 private:
  static constexpr int width = lanes<T>;
  static constexpr int max_order = max_order_without_workspace;
  static constexpr int bytes_ahead = 12 << 10;

  [[nodiscard]] Index distance_ahead(Index first) const {
    return first + matrices_ahead_ + width <= view_.extent[0] ? matrices_ahead_ * view_.stride[0]
                                                              : 0;
  }

  void write(Entry* matrices, Index ahead, const Vector<T>* slot) const {
    for_each_square(matrices, ahead, [&](const std::int16_t* places, const auto& for_each_row) {
      Vector<T> square[width];
      KARYON_UNROLL
      for (int k = 0; k < width; ++k) square[k] = slot[places[k]];
      transpose<T>(square);
      for_each_row([&](int lane, T* row, int count) { store_first(row, count, square[lane]); });
    });
  }

  template <class Move>
  KARYON_INLINE void for_each_square(Entry* matrices, Index ahead, const Move& move) const {
    const Index stride = view_.stride[0];
    for (int at = 0, size = size_; at < size; at += width) {
      move(&places_[at], [&](const auto& move_row) {
        KARYON_UNROLL
        for (int lane = 0; lane < width; ++lane) {
          Entry* const row = matrices + lane * stride + at;
          prefetch(row + ahead);
          move_row(lane, row, size - at);
        }
      });
    }
  }

  Matrices<Entry> view_;
  int size_ = 0;
  int matrices_ahead_ = 0;
  std::array<std::int16_t, max_order * max_order> places_;
};

/// SOA: each entry is a stream of its own, so many groups move at once, to use each page of a
/// stream in one visit.
template <class Entry>
class Streams {
 public:
  using T = std::remove_const_t<Entry>;

  Streams(const Matrices<Entry>& view, Slot slot) : view_(view), slot_(slot) {}

  [[nodiscard]] bool usable() const { return view_.stride[0] == 1; }

  void read(Index first, int groups, Vector<T>* slots) const {
    const Index step = slot_.size();
    for_each_stream(first, [&](const T* stream, int place) {
      for (int g = 0; g < groups; ++g) slots[g * step + place] = load(stream + g * width);
    });
  }

  void write(Index first, int groups, const Vector<T>* slots) const {
    const Index step = slot_.size();
    for_each_stream(first, [&](T* stream, int place) {
      for (int g = 0; g < groups; ++g) store(stream + g * width, slots[g * step + place]);
    });
  }

  /// Each group of a window asks for its share of the streams of the next window, so that the
  /// memory works while groups are computed.
  void prefetch_share(Index first) const {
    constexpr int window = 16;
    const int n = slot_.n;
    const int share = static_cast<int>(first / width % window);
    const Index next = first + (window - share) * width;
    if (next + window * width > view_.extent[0]) return;
    for (int entry = share * n * n / window, end = (share + 1) * n * n / window; entry < end;
         ++entry) {
      if (lower_only() && entry % n > entry / n) continue;
      const T* const stream = &view_(next, entry / n, entry % n);
      for (int g = 0; g < window; ++g) prefetch(stream + g * width);
    }
  }

 private:
  static constexpr int width = lanes<T>;

  [[nodiscard]] bool lower_only() const { return std::is_const_v<Entry> || view_.packed; }

  template <class Move>
  KARYON_INLINE void for_each_stream(Index first, const Move& move) const {
    const int n = slot_.n;
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < (lower_only() ? i + 1 : n); ++j)
        move(&view_(first, i, j), slot_.place(i, j));
    }
  }

  Matrices<Entry> view_;
  Slot slot_;
};

}  // namespace karyon::detail::cholesky_kernels
