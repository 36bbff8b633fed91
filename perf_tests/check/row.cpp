#include "check/row.hpp"

#include <algorithm>
#include <utility>

namespace karyon::check {

Row::Row(std::string family_name, std::string workload_name, bool small_size,
         std::span<const Measurement> ranks)
    : family(std::move(family_name)),
      name(std::move(workload_name)),
      small(small_size),
      median(ranks.front()) {
  std::vector<Measurement> timed;
  for (const Measurement& rank : ranks) {
    if (!rank.right()) wrong.emplace_back(rank.place.data());
    if (rank.ran()) {
      timed.push_back(rank);
    } else {
      failures.push_back(wrong.back() + ": " + rank.failure.data());
    }
  }
  if (timed.empty()) return;

  // A host with fewer threads has a smaller workload, so ranks compare by their time for an item.
  const auto pace = [](const Measurement& rank) { return rank.seconds / rank.items; };
  std::sort(timed.begin(), timed.end(),
            [&](const auto& a, const auto& b) { return pace(a) < pace(b); });
  median = timed[(timed.size() - 1) / 2];
  least_seconds = most_seconds = median.seconds;
  for (const Measurement& rank : timed) {
    median.error = std::max(median.error, rank.error);
    least_seconds = std::min(least_seconds, rank.seconds);
    most_seconds = std::max(most_seconds, rank.seconds);
    if (!small && pace(rank) > slow_ratio * pace(median)) slow.emplace_back(rank.place.data());
  }
}

}  // namespace karyon::check
