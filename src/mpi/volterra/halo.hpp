// The samples that a rank needs from the ranks before it.
#pragma once

#include <numeric>

#include "core/copy.hpp"
#include "mpi/message_buffer.hpp"
#include "volterra/checks.hpp"

namespace karyon::detail::volterra_kernels {

/// Where x lies in a signal that may be longer.
struct SignalPart {
  Index before = 0;  ///< samples
  bool last = true;

  /// Counted from the start of x.
  [[nodiscard]] Index time_of_first_output(Index memory, VolterraMode mode) const {
    return mode == VolterraMode::valid ? std::max<Index>(memory - 1 - before, 0) : 0;
  }
  [[nodiscard]] Index outputs(Index samples, Index memory, VolterraMode mode) const {
    if (mode == VolterraMode::full && last) return samples + memory - 1;
    return std::max<Index>(samples - time_of_first_output(memory, mode), 0);
  }
};

/// How a signal is split over the ranks.
class Split {
 public:
  Split(const Ranks& ranks, Index samples) : rank_(ranks.rank()), bounds_(ranks.gather(samples)) {
    bounds_.insert(bounds_.begin(), 0);
    // Lengths that will be refused must not overflow first.
    for (Index& length : bounds_) length = std::clamp<Index>(length, 0, Index{1} << 56);
    std::partial_sum(bounds_.begin(), bounds_.end(), bounds_.begin(),
                     [](Index sum, Index length) { return smaller(sum + length, Index{1} << 62); });
  }

  [[nodiscard]] int ranks() const { return static_cast<int>(bounds_.size()) - 1; }
  [[nodiscard]] SignalPart own_part() const { return {bounds_[rank_], rank_ + 1 == ranks()}; }

  /// How many of the `reach` samples before the part of rank `to` lie on the earlier rank `from`.
  /// They are the last that it has.
  [[nodiscard]] Index needed(int from, int to, Index reach) const {
    const bool has_outputs = bounds_[to] < bounds_[to + 1] || to + 1 == ranks();
    return has_outputs
               ? larger<Index>(bounds_[from + 1] - larger(bounds_[from], bounds_[to] - reach), 0)
               : 0;
  }

 private:
  int rank_;
  std::vector<Index> bounds_;
};

/// One buffer holds the samples before x, and then the last of x, each with all its channels. So
/// every message is contiguous.
template <class T>
class Halo {
 public:
  Halo(Executor exec, const Ranks& ranks, const Split& split, Strided<const T, 2> x, Index reach)
      : channels_(x.extent[0]),
        before_(smaller(reach, split.own_part().before)),
        own_(smaller(reach, x.extent[1])),
        buffer_(exec, ranks, "karyon::volterra::halo",
                (before_ + own_) * channels_ * Index{sizeof(T)}) {
    if (own_ * channels_ > 0) {
      const Strided<const T, 2> last{
          &x(0, x.extent[1] - own_), {channels_, own_}, {x.stride[0], x.stride[1]}};
      copy_elements(exec, "karyon::volterra::pack_halo", last, samples(before_, own_));
    }
    buffer_.hand_to_ranks();

    const auto list = [&](std::vector<Ranks::Message>& messages, int partner, Index end,
                          Index count) {
      const std::size_t sample_bytes = channels_ * sizeof(T);
      if (count > 0)
        messages.push_back({partner, buffer_.for_ranks<std::byte>().subspan(
                                         (end - count) * sample_bytes, count * sample_bytes)});
    };
    for (int to = ranks.rank() + 1; to < split.ranks(); ++to)
      list(sent_, to, before_ + own_, split.needed(ranks.rank(), to, reach));
    Index end = before_;
    for (int from = ranks.rank() - 1; from >= 0; --from) {
      const Index count = split.needed(from, ranks.rank(), reach);
      list(received_, from, end, count);
      end -= count;
    }
  }

  void exchange(const Ranks& ranks) const { ranks.exchange(sent_, received_); }

  /// After the exchange.
  Strided<T, 2> past() {
    buffer_.hand_to_kernels();
    return samples(0, before_);
  }

 private:
  [[nodiscard]] Strided<T, 2> samples(Index first, Index count) const {
    return {buffer_.for_kernels<T>() + first * channels_, {channels_, count}, {1, channels_}};
  }

  Index channels_;
  Index before_;
  Index own_;
  MessageBuffer buffer_;
  std::vector<Ranks::Message> sent_;
  std::vector<Ranks::Message> received_;
};

}  // namespace karyon::detail::volterra_kernels
