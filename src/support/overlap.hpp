#pragma once

#include <karyon/detail/strided.hpp>

#include <array>
#include <cstdint>

namespace karyon::detail {

/// The bytes that a View covers. Unused axes have extent 1.
struct Footprint {
  static constexpr int max_rank = 4;

  std::uintptr_t address = 0;
  Index element_bytes = 0;
  std::array<Index, max_rank> extent{1, 1, 1, 1};
  std::array<Index, max_rank> stride_bytes{};

  template <class T, int Rank>
  explicit Footprint(const Strided<T, Rank>& view)
      : address(reinterpret_cast<std::uintptr_t>(view.data)), element_bytes(sizeof(T)) {
    for (int axis = 0; axis < Rank; ++axis) {
      extent[axis] = view.extent[axis];
      if (extent[axis] > 1) stride_bytes[axis] = view.stride[axis] * element_bytes;
    }
  }

  bool operator==(const Footprint&) const = default;
};

/// Whether the two share a byte. Interleaved Views, such as two columns of one array, do not.
bool overlap(const Footprint& a, const Footprint& b);

/// Whether two elements of one View share a byte, as under a stride of 0.
bool overlaps_itself(const Footprint& view);

}  // namespace karyon::detail
