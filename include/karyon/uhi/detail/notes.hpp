// What UHI's storage has no place for: the samples with a NaN, exact sums, and a profile's own
// sums. Each array of a snapshot has a note, which is a string of the JSON [entry, bits, entry,
// bits, ...] for those of its entries that the storage does not show, and that are not 0.
#pragma once

#include <karyon/histogram/detail/calls.hpp>
#include <karyon/histogram/detail/kinds.hpp>
#include <karyon/histogram/snapshot.hpp>
#include <karyon/uhi/detail/axes.hpp>

namespace karyon::detail::uhi {

inline constexpr int notes_format = 1;

/// Calls `visit(name, array, shown)` for each array of a snapshot. The storage shows the cells of
/// some as they are.
template <class Snapshot, class Visit>
void for_each_array(Snapshot& state, const Visit& visit) {
  visit("counts", state.counts, true);
  visit("sums", state.sums, true);
  visit("squares", state.squares, true);
  visit("exact", state.exact, false);
  visit("centres", state.centres, false);
  visit("deviations", state.deviations, false);
  visit("squared_deviations", state.squared_deviations, false);
}

/// A profile's mean and variance as they are stored. Where one is not defined it is 0, so that the
/// cell can still be added to others.
inline std::array<double, 2> stored_moments(const HistogramSnapshot& state, std::size_t entry) {
  if (state.sums(entry) == 0) return {0, 0};
  const auto [mean, variance] = moments_of(state, entry);
  return {mean, is_nan(variance) && !is_nan(mean) ? 0 : variance};
}

inline Json notes_on(const HistogramSnapshot& state, const std::vector<bool>& in_storage) {
  Json notes{{"format", notes_format}};
  for_each_array(state, [&](const char* name, const auto& array, bool shown) {
    if (array.size() == 0) return;
    Json pairs = Json::array();
    for (std::size_t entry = 0; entry < array.size(); ++entry) {
      const auto bits = Kokkos::bit_cast<std::uint64_t>(array(entry));
      if (bits == 0 || (shown && in_storage[entry])) continue;
      pairs.push_back(entry);
      pairs.push_back(bits);
    }
    notes[name] = pairs.dump();
  });
  return notes;
}

/// Completes a snapshot that holds what the storage shows.
inline void apply_notes(const Json& histogram, HistogramSnapshot& state) {
  const Json& format = note_of(histogram, "karyon", "format");
  if (format.is_null()) return;
  require(format == notes_format, "Karyon's notes have the format ", excerpt(format), "; expected ",
          notes_format, ": use a later Karyon");
  for_each_array(state, [&]<class Array>(const std::string& name, Array& array, bool shown) {
    const Json& note = note_of(histogram, "karyon", name);
    if (note.is_null()) return;
    if (name == "exact")
      array =
          Array("karyon::histogram::snapshot", state.sums.size() * ExactWeighing::hidden_planes);
    if (!shown) std::fill_n(array.data(), array.size(), 0);
    const Json pairs =
        note.is_string()
            ? Json::parse(as_strict_json(note.get_ref<const std::string&>()), nullptr, false)
            : Json();
    bool whole = array.size() > 0 && pairs.is_array() && pairs.size() % 2 == 0;
    for (std::size_t k = 0; whole && k < pairs.size(); k += 2) {
      whole = pairs[k].is_number_unsigned() && pairs[k + 1].is_number_unsigned() &&
              pairs[k].get<std::size_t>() < array.size();
      if (whole)
        array(pairs[k].get<std::size_t>()) =
            Kokkos::bit_cast<typename Array::value_type>(pairs[k + 1].get<std::uint64_t>());
    }
    require(whole, "Karyon's note \"", name,
            "\" does not fit the axes and the storage; expected the file as it was written, or one "
            "without \"writer_info\"");
  });
}

}  // namespace karyon::detail::uhi
