// What the ranks found for one workload, each alone and then together.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

namespace karyon::check {

/// One rank's. It is sent as bytes.
struct Measurement {
  double error = 0;
  double tolerance = 0;
  double seconds = 0;
  double limit_seconds = 0;
  double items = 0;
  std::array<char, 16> item_name = {};
  std::array<char, 512> failure = {};  ///< why the workload could not run, if so
  std::array<char, 96> place = {};     ///< the host, and the GPU

  [[nodiscard]] bool ran() const { return failure[0] == 0; }
  [[nodiscard]] bool right() const { return ran() && error <= tolerance; }
};

/// As much of `text` as fits.
template <std::size_t Size>
void set(std::array<char, Size>& field, const std::string& text) {
  field = {};
  text.copy(field.data(), Size - 1);
}

/// A rank that takes this many times as long for an item as the median rank is slow.
inline constexpr double slow_ratio = 1.25;

struct Row {
  /// Only a workload that fills the machine can show that a rank is slow.
  Row(std::string family_name, std::string workload_name, bool small_size,
      std::span<const Measurement> ranks);

  std::string family;
  std::string name;
  bool small;
  Measurement median;  ///< by time, but with the worst error; a failure only if no rank ran
  double least_seconds = 0;
  double most_seconds = 0;
  std::vector<std::string> wrong;  ///< the places of those ranks
  std::vector<std::string> slow;
  std::vector<std::string> failures;  ///< "place: cause"

  [[nodiscard]] bool right() const { return wrong.empty(); }
};

}  // namespace karyon::check
