// What the library asks of the ranks of a job. The caller's own file supplies it from the caller's
// own MPI, so the library is linked to none.
#pragma once

#include <karyon/detail/strided.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace karyon::detail {

/// Every rank makes each call.
class Ranks {
 public:
  struct Message {
    int partner;
    std::span<std::byte> bytes;
  };

  virtual ~Ranks() = default;

  [[nodiscard]] virtual int rank() const = 0;
  /// Whether sum() and exchange() can be given a GPU's memory.
  [[nodiscard]] virtual bool reaches_device() const = 0;

  [[nodiscard]] virtual std::vector<Index> gather(Index value) const = 0;
  virtual void maximum(std::span<double> values) const = 0;
  virtual void sum(std::span<std::uint64_t> values) const = 0;
  virtual void sum(std::span<double> values) const = 0;
  virtual void broadcast(std::span<char> text, int from) const = 0;
  virtual void exchange(std::span<const Message> sent, std::span<const Message> received) const = 0;
};

}  // namespace karyon::detail
