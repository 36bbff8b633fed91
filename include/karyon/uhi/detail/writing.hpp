// From a snapshot to UHI.
#pragma once

#include <karyon/uhi/detail/notes.hpp>

#include <span>

namespace karyon::detail::uhi {

/// Nested arrays of `value(entry)`.
template <class Value>
Json nested(std::span<const Dimension> dimensions, std::size_t outer, const Value& value) {
  if (dimensions.empty()) return value(outer);
  Json array = Json::array();
  for (std::size_t index = 0; index < dimensions[0].length(); ++index)
    array.push_back(nested(dimensions.subspan(1), dimensions[0].entry(outer, index), value));
  return array;
}

inline Json json_of(const HistogramSnapshot& state) {
  Json histogram{{"uhi_schema", 1}};
  Json& axes = histogram["axes"];
  for (const Axis& axis : state.axes) axes.push_back(json_of(axis));
  if (state.weights_per_sample > 0) axes.push_back(json_of_weights(state.weights_per_sample));
  std::vector<Dimension> dimensions;
  for (const Json& axis : axes)
    dimensions.push_back(StoredAxis(axis, dimensions.size()).dimension());

  Json& storage = histogram["storage"];
  std::vector<bool> in_storage(std::max(state.counts.size(), state.sums.size()));
  const auto store = [&](const char* key, const auto& value) {
    storage[key] = nested(dimensions, 0, [&](std::size_t entry) {
      in_storage[entry] = true;
      return value(entry);
    });
  };
  const auto sums = [&](std::size_t entry) { return json_of(state.sums(entry)); };
  const auto squares = [&](std::size_t entry) { return json_of(state.squares(entry)); };
  HistogramSnapshot kept = state;
  if (state.counts.size() > 0) {
    kept = {state.axes, state.weights_per_sample, state.counts};
    storage["type"] = "int";
    store("values", [&](std::size_t entry) { return Json(state.counts(entry)); });
  } else if (state.centres.size() == 0) {
    storage["type"] = "weighted";
    store("values", sums);
    store("variances", squares);
  } else {
    const bool plain =
        std::equal(state.sums.data(), state.sums.data() + state.sums.size(), state.squares.data(),
                   [](double a, double b) { return bits_of(a) == bits_of(b); });
    storage["type"] = plain ? "mean" : "weighted_mean";
    store(plain ? "counts" : "sum_of_weights", sums);
    if (!plain) store("sum_of_weights_squared", squares);
    store("values", [&](std::size_t entry) { return json_of(stored_moments(state, entry)[0]); });
    store("variances", [&](std::size_t entry) { return json_of(stored_moments(state, entry)[1]); });
  }
  histogram["writer_info"]["karyon"] = notes_on(kept, in_storage);
  return histogram;
}

}  // namespace karyon::detail::uhi
