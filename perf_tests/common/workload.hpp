// The workloads that karyon-check and perf_tests both run.
#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <typeindex>
#include <vector>

namespace karyon::check {

using Index = std::int64_t;

/// How an array lies in memory.
enum class Layout {
  right,
  left,
  first_fastest,   ///< and the other axes in C order, as in SOA
  second_fastest,  ///< likewise, as in channels-last
  padded,          ///< a window of a wider array in C order, at an odd offset
  strided          ///< every other element of one
};

/// The least that a workload must do, whatever the algorithm.
struct Cost {
  double bytes = 0;
  double multiply_adds = 0;
  bool in_float = false;
  double word_products = 0;  ///< of 32 by 32 bits, to 64
};

/// Inputs on the default execution space, one call of Karyon on them, and the right answer.
class Workload {
 public:
  Workload() = default;
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  /// Restores the inputs and spoils the outputs.
  virtual void reset() = 0;
  virtual void run() = 0;
  /// The largest error of any output, after reset() and one run(). NaN counts as infinite.
  [[nodiscard]] virtual double error() const = 0;

  Cost cost;
  double tolerance = 0;
  double items = 0;  ///< what the rate counts
  std::string item_name;
};

enum class Size {
  small,
  full,      ///< fills the machine
  neighbour  ///< a shape or an input next to a full one, which perf_tests times to find cliffs
};

struct WorkloadEntry {
  std::string family;
  std::string name;
  Size size;
  std::function<std::unique_ptr<Workload>()> make;
  /// What `make` gives, and its Shape. A peer is chosen by these.
  std::type_index type = typeid(void);
  std::any shape = {};
};

template <class Kind>
WorkloadEntry entry_of(const char* family, const std::string& name, Size size,
                       const typename Kind::Shape& shape) {
  return {family, name, size, [=] { return std::make_unique<Kind>(shape); }, typeid(Kind), shape};
}

/// With a factor, those that fill the machine have that many times the work. The order is the same.
std::vector<WorkloadEntry> all_workloads(int factor = 1);

}  // namespace karyon::check
