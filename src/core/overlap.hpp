#pragma once

#include <karyon/detail/strided.hpp>

#include <algorithm>
#include <array>

namespace karyon::detail {

/// The memory that an array of any type and rank covers.
struct Footprint {
  static constexpr int max_rank = 6;

  const void* data;
  Index element_bytes;
  int rank;
  std::array<Index, max_rank> extent{};
  std::array<Index, max_rank> stride{};

  template <class T, int Rank>
  Footprint(const Strided<T, Rank>& view) : data(view.data), element_bytes(sizeof(T)), rank(Rank) {
    static_assert(Rank <= max_rank, "raise Footprint::max_rank");
    std::copy_n(view.extent, Rank, extent.begin());
    std::copy_n(view.stride, Rank, stride.begin());
  }

  /// `count` axes from `first` on. That is the caller's own View, where the others were added.
  [[nodiscard]] Footprint axes(int first, int count) const;
};

/// Whether the two are the very same View.
bool same_elements(const Footprint& a, const Footprint& b);

/// Whether the two share a byte. Interleaved Views, such as two columns of one array, do not.
bool overlap(const Footprint& a, const Footprint& b);

/// Whether two elements of one View share a byte, as under a stride of 0.
bool overlaps_itself(const Footprint& footprint);

}  // namespace karyon::detail
