// From UHI to a snapshot.
#pragma once

#include <karyon/uhi/detail/notes.hpp>
#include <karyon/uhi/detail/storage.hpp>

namespace karyon::detail::uhi {

/// A file is one histogram, or an object of several by name.
inline Json histogram_in(Json file, const std::string& name) {
  require(file.is_object(), "the text holds ", excerpt(file), "; expected a UHI histogram");
  const bool single = file.contains("uhi_schema") && !file["uhi_schema"].is_object();
  require(!single || name.empty(),
          "the text is one histogram with no name; expected no name for it");
  if (single) return file;
  if (!name.empty() && file.contains(name)) return std::move(file[name]);
  std::string names;
  for (const auto& [key, value] : file.items()) {
    if (value.contains("uhi_schema") && names.size() < 200)
      names += (names.empty() ? "" : ", ") + excerpt(key);
  }
  require(!names.empty(), "the text has no \"uhi_schema\"; expected a UHI histogram");
  require(name.empty() && file.size() == 1, "the text holds the histograms ", names,
          "; expected one of these names");
  return std::move(file.front());
}

inline bool is_count(double number) {
  return is_finite(number) && number >= 0 && number < 0x1p64 && number == std::floor(number);
}

inline std::uint64_t count_in(const Json& value) {
  if (value.is_number_unsigned()) return value.get<std::uint64_t>();
  require(value.is_number() && is_count(value.get<double>()), "\"values\" holds ", excerpt(value),
          "; expected a count from 0 to 2^64 - 1");
  return static_cast<std::uint64_t>(value.get<double>());
}

class Reader {
 public:
  explicit Reader(const Json& histogram)
      : histogram_(histogram),
        storage_(member(histogram, "storage", "the histogram"), read_dimensions()) {}

  HistogramSnapshot read() {
    const Json& axes = histogram_["axes"];
    for (std::size_t d = 0; d < rank_; ++d) state_.axes.push_back(StoredAxis(axes[d], d).axis());
    if (storage_.type == "int") {
      state_.counts = allocate<std::uint64_t>();
      storage_.for_each("values", [&](std::size_t entry, const Json& value) {
        state_.counts(entry) = count_in(value);
      });
    } else if (storage_.type == "double") {
      read_doubles();
    } else if (storage_.type == "weighted") {
      state_.sums = numbers("values");
      state_.squares = numbers("variances");
    } else {
      read_profile();
    }
    apply_notes(histogram_, state_);
    check_snapshot("karyon::read_uhi", state_);
    if (state_.centres.size() > 0 && !note_of(histogram_, "karyon", "format").is_null())
      check_moments();
    return state_;
  }

 private:
  std::vector<Dimension> read_dimensions() {
    const Json& schema = member(histogram_, "uhi_schema", "the histogram");
    require(schema == 1, "uhi_schema is ", excerpt(schema), "; expected 1");
    const Json& axes = member(histogram_, "axes", "the histogram");
    require(axes.is_array() && !axes.empty(),
            "the histogram has no array of axes; expected 1 to 6");
    const bool many = axes.size() > 1 && StoredAxis(axes.back(), axes.size() - 1).numbers_weights();
    rank_ = axes.size() - many;
    require(rank_ <= Grid::max_rank, "the histogram has ", rank_,
            " axes; expected 1 to 6: project some out");

    std::vector<Dimension> dimensions;
    double bins = 1;
    double cells = 1;
    for (const Json& axis : axes) {
      Dimension& dimension =
          dimensions.emplace_back(StoredAxis(axis, dimensions.size()).dimension());
      dimension.margin = dimensions.size() <= rank_ ? 1 : 0;
      if (dimension.margin > 0) bins *= static_cast<double>(dimension.bins);
      cells *= static_cast<double>(dimension.extent());
    }
    require(bins <= UniformAxis::max_bins && cells <= Grid::max_cells, "the axes declare ", cells,
            " cells; expected at most 2^30 bins, and 2^31 cells with their flow: rebin or project");
    state_.weights_per_sample = many ? static_cast<int>(dimensions.back().bins) : 0;
    entries_ = static_cast<std::size_t>(cells) +
               Grid::sides * rank_ * std::max(state_.weights_per_sample, 1);
    return dimensions;
  }

  template <class T = double>
  [[nodiscard]] HistogramSnapshot::Array<T> allocate() const {
    return HistogramSnapshot::Array<T>("karyon::histogram::snapshot", entries_);
  }

  [[nodiscard]] HistogramSnapshot::Array<double> numbers(const char* key) const {
    const std::string name = '"' + (key + std::string("\""));
    auto array = allocate();
    storage_.for_each(
        key, [&](std::size_t entry, const Json& value) { array(entry) = number_in(value, name); });
    return array;
  }

  /// hist's default. Whole numbers are taken for counts; with others, the squares are unknown.
  void read_doubles() {
    state_.sums = numbers("values");
    state_.squares = allocate();
    const bool whole = std::all_of(state_.sums.data(), state_.sums.data() + entries_, is_count);
    if (whole) state_.counts = allocate<std::uint64_t>();
    for (std::size_t entry = 0; entry < entries_; ++entry) {
      const double sum = state_.sums(entry);
      state_.squares(entry) = whole || sum == 0 ? sum : quiet_nan<double>();
      if (whole) state_.counts(entry) = static_cast<std::uint64_t>(sum);
    }
  }

  void read_profile() {
    const bool plain = storage_.type == "mean";
    state_.sums = numbers(plain ? "counts" : "sum_of_weights");
    state_.squares = numbers(plain ? "counts" : "sum_of_weights_squared");
    state_.centres = numbers("values");
    state_.deviations = allocate();
    state_.squared_deviations = numbers("variances");
    for (std::size_t entry = 0; entry < entries_; ++entry) {
      const double weights = state_.sums(entry);
      const double pairs = rounded_product(weights, weights) - state_.squares(entry);
      double& deviations = state_.squared_deviations(entry);
      // Boost leaves NaN where it has too few samples.
      const bool undefined = pairs <= 0 || (is_nan(deviations) && !is_nan(state_.centres(entry)));
      deviations = weights == 0 || undefined ? 0 : deviations * (pairs / weights);
      if (weights == 0) state_.centres(entry) = 0;
    }
  }

  void check_moments() const {
    for (const int moment : {0, 1}) {
      const char* const key = moment == 0 ? "values" : "variances";
      storage_.for_each(key, [&](std::size_t entry, const Json& value) {
        const double noted = stored_moments(state_, entry)[moment];
        const double stored = number_in(value, key);
        // Another machine may round the last steps otherwise.
        const bool agree = is_finite(noted) && is_finite(stored)
                               ? std::abs(noted - stored) <= 1e-9 * std::abs(stored)
                               : is_finite(noted) == is_finite(stored);
        require(agree, "\"", key, "\" holds ", stored, " where Karyon's notes give ", noted,
                "; expected the file as it was written, or one without \"writer_info\"");
      });
    }
  }

  const Json& histogram_;
  HistogramSnapshot state_;
  std::size_t rank_ = 0;
  std::size_t entries_ = 0;
  Storage storage_;
};

}  // namespace karyon::detail::uhi
