#include "core/checks.hpp"

#include <algorithm>
#include <span>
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
  const std::string member = member_ != nullptr ? std::string("::") + member_ : "";
  throw std::invalid_argument(call_ + member + ": " + message);
}

void Checks::input(const char* name, const Footprint& view) const {
  const auto extent = std::span(view.extent).first(view.rank);
  const auto stride = std::span(view.stride).first(view.rank);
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
  if (std::max(elements, last_offset) * static_cast<double>(view.element_bytes) > max_bytes) {
    fail(std::string(name) + " has extents " + listed(extent) + " and strides " + listed(stride) +
         "; expected a View of at most 2^56 bytes");
  }
  if (!empty && view.data == nullptr) {
    fail(std::string(name) + " has extents " + listed(extent) +
         " but no memory; expected an allocated View");
  }
}

void Checks::input(const char* name, const Footprint& view,
                   std::initializer_list<Index> expected) const {
  const auto found = std::span(view.extent).first(view.rank);
  const auto wanted = std::span(expected).first(view.rank);
  if (!std::equal(found.begin(), found.end(), wanted.begin()))
    fail(std::string(name) + " has extents " + listed(found) + "; expected " + listed(wanted));
  input(name, view);
}

void Checks::output(const char* name, const Footprint& view,
                    std::initializer_list<Index> expected) const {
  input(name, view, expected);
  require(!overlaps_itself(view), name,
          " has elements that share memory; expected strides that keep them apart");
}

void Checks::disjoint(const char* a_name, const Footprint& a, const char* b_name,
                      const Footprint& b) const {
  require(!overlap(a, b), a_name, " overlaps ", b_name, "; expected separate memory");
}

void Checks::same_or_disjoint(const char* a_name, const Footprint& a, const char* b_name,
                              const Footprint& b) const {
  require(same_elements(a, b) || !overlap(a, b), a_name, " overlaps ", b_name,
          "; expected separate memory, or the very same View");
}

}  // namespace karyon::detail
