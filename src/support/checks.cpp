#include "support/checks.hpp"

#include <algorithm>
#include <stdexcept>

namespace karyon::detail {
namespace {

std::string listed(std::span<const Index> values) {
  std::string text;
  for (const Index value : values) text += (text.empty() ? "(" : ", ") + std::to_string(value);
  return text + ")";
}

}  // namespace

void Checks::fail(const std::string& message) const {
  throw std::invalid_argument(std::string(call_) + ": " + message);
}

void Checks::extents(const char* name, std::span<const Index> found,
                     std::span<const Index> expected) const {
  if (std::equal(found.begin(), found.end(), expected.begin(), expected.end())) return;
  fail(std::string(name) + " has extents " + listed(found) + "; expected " + listed(expected));
}

void Checks::addressable(const char* name, const void* data, std::span<const Index> extent,
                         std::span<const Index> stride, Index element_bytes) const {
  // Far below 2^63, so that sums of a few sizes or offsets cannot overflow either.
  constexpr double max_bytes = 0x1p56;
  const bool empty = std::find(extent.begin(), extent.end(), 0) != extent.end();
  double elements = 1;
  double last_offset = 0;
  for (std::size_t axis = 0; axis < extent.size(); ++axis) {
    // A size_t past 2^63 arrives negative.
    const auto unsigned_value = [](Index value) {
      return static_cast<double>(static_cast<std::uint64_t>(value));
    };
    const double count = std::max(unsigned_value(extent[axis]), 1.0);
    elements *= count;
    if (!empty) last_offset += (count - 1) * unsigned_value(stride[axis]);
  }
  if (std::max(elements, last_offset) * static_cast<double>(element_bytes) > max_bytes) {
    fail(std::string(name) + " has extents " + listed(extent) + " and strides " + listed(stride) +
         "; expected a View of at most 2^56 bytes");
  }
  if (!empty && data == nullptr) {
    fail(std::string(name) + " has extents " + listed(extent) +
         " but no memory; expected an allocated View");
  }
}

}  // namespace karyon::detail
