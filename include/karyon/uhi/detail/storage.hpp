// The arrays of a UHI storage: nested, sparse, or left out.
#pragma once

#include <karyon/uhi/detail/axes.hpp>

#include <algorithm>
#include <functional>

namespace karyon::detail::uhi {

class Storage {
 public:
  using Take = std::function<void(std::size_t entry, const Json& value)>;

  /// Checks every array's shape, so that nothing is allocated for a file that is wrong.
  Storage(const Json& json, std::vector<Dimension> dimensions)
      : json_(json), dimensions_(std::move(dimensions)) {
    const Json& named = member(json, "type", "the storage");
    std::vector<const char*> keys;
    if (named == "int" || named == "double") keys = {"values"};
    if (named == "weighted") keys = {"values", "variances"};
    if (named == "mean") keys = {"counts", "values", "variances"};
    if (named == "weighted_mean")
      keys = {"sum_of_weights", "sum_of_weights_squared", "values", "variances"};
    require(!keys.empty(), "the storage has the type ", excerpt(named),
            "; expected int, double, weighted, mean or weighted_mean");
    type = named.get<std::string>();
    if (json.contains("index")) read_index();
    for (const char* key : keys) for_each(key, [](std::size_t /*entry*/, const Json& /*value*/) {});
  }

  void for_each(const char* key, const Take& take) const {
    if (json_.size() == 1) return;  // only a type
    const Json& array = member(json_, key, "the storage");
    if (!json_.contains("index")) return walk(key, array, 0, 0, take);
    require_length(key, array, entries_.size(), "as the index has");
    for (std::size_t k = 0; k < entries_.size(); ++k) take(entries_[k], array[k]);
  }

  std::string type;

 private:
  static void require_length(const char* key, const Json& array, std::size_t length,
                             std::string_view why) {
    if (array.is_array() && array.size() == length) return;
    require(!array.is_string(), "\"", key, "\" refers to the file ", excerpt(array),
            "; expected its numbers in place");
    require(false, "\"", key, "\" has ",
            array.is_array() ? "an array of " + std::to_string(array.size()) : excerpt(array),
            "; expected an array of ", length, ", ", why);
  }

  void walk(const char* key, const Json& array, std::size_t d, std::size_t outer,
            const Take& take) const {
    if (d == dimensions_.size()) return take(outer, array);
    require_length(key, array, dimensions_[d].length(), "for an axis' bins and flow cells");
    for (std::size_t index = 0; index < array.size(); ++index)
      walk(key, array[index], d + 1, dimensions_[d].entry(outer, index), take);
  }

  void read_index() {
    const Json& index = json_["index"];
    require_length("index", index, dimensions_.size(), "with one for each axis");
    entries_.resize(index[0].size());
    for (std::size_t d = 0; d < dimensions_.size(); ++d) {
      require_length("index", index[d], entries_.size(), "for every axis alike");
      for (std::size_t k = 0; k < entries_.size(); ++k) {
        const std::int64_t place = integer_in(index[d][k], "\"index\"");
        require(place >= 0 && std::cmp_less(place, dimensions_[d].length()), "\"index\" holds ",
                place, " for axis ", d, "; expected 0 to ", dimensions_[d].length() - 1);
        entries_[k] = dimensions_[d].entry(entries_[k], place);
      }
    }
    std::vector<std::size_t> sorted = entries_;
    std::ranges::sort(sorted);
    require(std::ranges::adjacent_find(sorted) == sorted.end(),
            "\"index\" names a cell twice; expected each once");
  }

  const Json& json_;
  std::vector<Dimension> dimensions_;
  std::vector<std::size_t> entries_;
};

}  // namespace karyon::detail::uhi
