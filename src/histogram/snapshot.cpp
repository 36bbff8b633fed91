// Between an accumulating histogram and its copy on the host.
#include "histogram/snapshot.hpp"

#include <cstring>

#include "core/workspace.hpp"
#include "histogram/accumulating.hpp"
#include "histogram/checks.hpp"

namespace karyon::detail {

using namespace histogram_kernels;

namespace {

template <class T>
HistogramSnapshot::Array<T> snapshot_array(std::size_t size) {
  return HistogramSnapshot::Array<T>("karyon::histogram::snapshot", size);
}

/// Copies the planes of a histogram from the host or to it, and waits for that.
struct Transfer {
  Executor exec;
  const Totals& totals;
  bool to_host;

  void words(void* host, void* own, Index count) const {
    void* const to = to_host ? host : own;
    const void* const from = to_host ? own : host;
    const std::size_t bytes = count * sizeof(std::uint64_t);
    if (exec.kind == Executor::Kind::device)
      return (to_host ? download : upload)(exec, to, from, bytes);
    wait_for(exec, "karyon::histogram::snapshot");
    std::memcpy(to, from, bytes);
  }

  template <class T>
  void shown(int plane, T* host) const {
    words(host, totals.cells[plane], totals.cell_count);
    words(host + totals.cell_count, totals.rest[plane], totals.kept - totals.cell_count);
  }

  void hidden(int planes, std::uint64_t* host) const {
    for (int plane = 0; plane < planes; ++plane)
      words(host + Index{plane} * totals.kept, totals.hidden_word(plane, 0), totals.kept);
  }
};

/// A profile's totals on the host.
struct ProfileWords {
  std::vector<std::uint64_t> hidden;
  Totals totals;

  explicit ProfileWords(const HistogramSnapshot& state)
      : hidden(Averaging::hidden_planes * state.sums.size()),
        totals{{state.sums.data(), state.squares.data()},
               {},
               hidden.data(),
               std::ssize(state.sums),
               static_cast<Cell>(state.sums.size()),
               static_cast<Cell>(state.sums.size())} {}
};

std::vector<std::uint64_t> profile_planes(const HistogramSnapshot& state) {
  ProfileWords words(state);
  for (Cell cell = 0; cell < words.totals.kept; ++cell) {
    const Averaging::Tally tally = tally_in(state, cell);
    const auto [weights, first, second] = tally.sums;
    if (weights == 0 && first == 0 && second == 0 && tally.squares == 0) continue;
    *words.totals.hidden_word(Averaging::centre, cell) = Averaging::centre_bits(tally.centre);
    Averaging::hidden(words.totals, Averaging::first_high, cell) = first;
    Averaging::hidden(words.totals, Averaging::second_high, cell) = second;
  }
  return std::move(words.hidden);
}

/// Sums that were rounded count as one weight each.
HistogramSnapshot with_exact_sums(HistogramSnapshot state) {
  if (state.exact.size() > 0) return state;
  state.exact = snapshot_array<std::uint64_t>(ExactWeighing::hidden_planes * state.sums.size());
  for (std::size_t entry = 0; entry < state.sums.size(); ++entry) {
    exact_sum_in(state, 0, entry).add<false>(state.sums(entry));
    exact_sum_in(state, 1, entry).add<false>(state.squares(entry));
  }
  return state;
}

void check_exact_sums(const Checks& check, const HistogramSnapshot& state) {
  for (std::size_t entry = 0; entry < state.sums.size(); ++entry) {
    for (int plane = 0; plane < 2; ++plane) {
      const double given = (plane == 0 ? state.sums : state.squares)(entry);
      const double exact = rounded(exact_sum_in(state, plane, entry));
      check.require(given == exact || (is_nan(given) && is_nan(exact)), "entry ", entry, " of ",
                    plane == 0 ? "sums" : "squares", " is ", given, ", but its exact sum is ",
                    exact, "; expected both from one snapshot, or no exact sums");
    }
  }
}

void check_arrays(const Checks& check, const HistogramSnapshot& state) {
  const KeepSubnormals subnormals;
  const Grid grid = checked_grid(check, state.axes, state.weights_per_sample);
  const std::size_t entries = std::size_t{grid.size()} * larger(state.weights_per_sample, 1);
  const auto expect = [&](const char* name, std::size_t size, bool wanted, std::size_t planes = 1) {
    if (!wanted) return;
    check.require(size == planes * entries, name, " has ", size, " entries; expected ",
                  planes * entries, " for these axes");
  };
  const bool profile =
      state.centres.size() + state.deviations.size() + state.squared_deviations.size() > 0;
  const bool weighted =
      profile || state.sums.size() + state.squares.size() + state.exact.size() > 0;
  expect("counts", state.counts.size(), state.counts.size() > 0 || !weighted);
  expect("sums", state.sums.size(), weighted);
  expect("squares", state.squares.size(), weighted);
  expect("exact", state.exact.size(), state.exact.size() > 0, ExactWeighing::hidden_planes);
  expect("centres", state.centres.size(), profile);
  expect("deviations", state.deviations.size(), profile);
  expect("squared_deviations", state.squared_deviations.size(), profile);
  if (state.exact.size() > 0) check_exact_sums(check, state);
}

void check_fits(const OpenHistogram& histogram, const HistogramSnapshot& state) {
  const Checks& check = histogram.check;
  check_same_axes(check, histogram.setup.axes, "the snapshot", state.axes);
  check.require(state.weights_per_sample == histogram.setup.weights_per_sample,
                "the snapshot's weights_per_sample is ", state.weights_per_sample, "; expected ",
                histogram.setup.weights_per_sample);
  check_arrays(check, state);
  const bool profile = state.centres.size() > 0;
  const bool fits =
      histogram.type == HistogramType::plain
          ? state.counts.size() > 0
          : state.sums.size() > 0 && profile == (histogram.type == HistogramType::profile);
  check.require(fits, "the snapshot is that of a ",
                profile                 ? "Profile"
                : state.sums.size() > 0 ? "WeightedHistogram"
                                        : "Histogram",
                "; expected one of this histogram's own type");
}

}  // namespace

void check_snapshot(const char* call, const HistogramSnapshot& state) {
  check_arrays(Checks(call), state);
}

std::array<double, 2> moments_of(const HistogramSnapshot& state, std::size_t entry) {
  const KeepSubnormals subnormals;
  const MeanAndVariance found = histogram_kernels::moments_of(tally_in(state, entry));
  return {found.mean, found.variance};
}

HistogramSnapshot HistogramSteps::snapshot(Executor exec) const {
  const OpenHistogram histogram(*this, "snapshot");
  const Region region("karyon::histogram::snapshot");
  const Transfer transfer{exec, histogram.shown.totals, true};
  const std::size_t entries = transfer.totals.kept;
  HistogramSnapshot state{histogram.setup.axes, histogram.setup.weights_per_sample};
  if (type == HistogramType::plain) {
    state.counts = snapshot_array<std::uint64_t>(entries);
    transfer.shown(0, state.counts.data());
    return state;
  }
  for (auto* array : {&state.sums, &state.squares}) *array = snapshot_array<double>(entries);
  transfer.shown(0, state.sums.data());
  transfer.shown(1, state.squares.data());
  if (histogram.setup.exact) {
    state.exact = snapshot_array<std::uint64_t>(ExactWeighing::hidden_planes * entries);
    transfer.hidden(ExactWeighing::hidden_planes, state.exact.data());
  }
  if (type == HistogramType::profile) {
    for (auto* array : {&state.centres, &state.deviations, &state.squared_deviations})
      *array = snapshot_array<double>(entries);
    ProfileWords words(state);
    transfer.hidden(Averaging::hidden_planes, words.hidden.data());
    for (Cell cell = 0; cell < entries; ++cell)
      store_tally(state, cell, tally_at<Averaging>(words.totals, cell));
  }
  return state;
}

void HistogramSteps::restore(Executor exec, const HistogramSnapshot& state, std::size_t fillers,
                             const FillerMemory& memory_of) const {
  const OpenHistogram histogram(*this, "restore");
  check_fits(histogram, state);
  const Region region("karyon::histogram::restore");
  const Transfer transfer{exec, histogram.shown.totals, false};
  // What allocates comes before anything is written.
  if (histogram.setup.exact)
    transfer.hidden(ExactWeighing::hidden_planes, with_exact_sums(state).exact.data());
  if (type == HistogramType::profile)
    transfer.hidden(Averaging::hidden_planes, profile_planes(state).data());
  if (type == HistogramType::plain) {
    transfer.shown(0, state.counts.data());
  } else {
    transfer.shown(0, state.sums.data());
    transfer.shown(1, state.squares.data());
  }
  for (std::size_t k = 0; k < fillers; ++k) clear_words(exec, memory_of(k));
  histogram.publish(exec);
}

}  // namespace karyon::detail
