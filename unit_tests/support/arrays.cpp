#include "arrays.hpp"

#include <numeric>

namespace karyon::test {

Placement::Placement(const std::vector<std::size_t>& extents, Layout kind)
    : offset(kind == Layout::padded || kind == Layout::strided ? 19 : 16), places{offset} {
  std::vector<std::size_t> fastest_first(extents.size());
  std::iota(fastest_first.begin(), fastest_first.end(), 0);
  if (kind != Layout::left) std::reverse(fastest_first.begin(), fastest_first.end());
  if ((kind == Layout::strided || kind == Layout::channels_last) && extents.size() > 2) {
    std::rotate(fastest_first.begin(), fastest_first.end() - 2, fastest_first.end() - 1);
  }
  std::size_t stride = kind == Layout::strided ? 2 : 1;
  for (const std::size_t axis : fastest_first) {
    layout.dimension[axis] = extents[axis];
    layout.stride[axis] = stride;
    stride *= std::max<std::size_t>(extents[axis], 1) + (kind == Layout::padded ? 3 : 0);
  }
  buffer_size = 2 * offset + stride;

  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    std::vector<std::size_t> longer;
    for (const std::size_t place : places) {
      for (std::size_t i = 0; i < extents[axis]; ++i)
        longer.push_back(place + i * layout.stride[axis]);
    }
    places = std::move(longer);
  }
}

}  // namespace karyon::test
