// The named workloads and the random ones, and what they are written with.
#pragma once

#include <array>
#include <sstream>

#include "common/random_inputs.hpp"
#include "common/workload.hpp"
#include "core/instantiate.hpp"

#define KARYON_REALS_AND_STD_COMPLEX(EACH, name) \
  KARYON_REALS(EACH, name) EACH(name, std::complex<float>) EACH(name, std::complex<double>)

namespace karyon::check {

/// A size that fills a large GPU, scaled down for a host with few threads but still past its
/// caches.
Index filling_size(Index on_gpu);

struct Catalogue {
  int factor;
  std::vector<WorkloadEntry> entries;

  [[nodiscard]] Index filling(Index on_gpu) const { return filling_size(on_gpu) * factor; }
};

/// The choices that make one random workload, of about `bytes` bytes or as much arithmetic.
class Draw {
 public:
  Draw(int seed, int number, Index work_bytes);

  /// Log-uniform in [least, most].
  int size(Index least, Index most);
  bool one_in(int ways) { return random_() % ways == 0; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return std::data(choices)[random_() % choices.size()];
  }

  WorkloadEntry by_one_of(std::initializer_list<WorkloadEntry (*)(Draw&)> ways) {
    return one_of(ways)(*this);
  }

  /// How many items of that cost the workload has room for. It may be 0.
  [[nodiscard]] Index items(const Cost& each) const;

  const Index bytes;

 private:
  Random random_;
};

struct Family {
  const char* name;
  void (*add_cases)(Catalogue&);
  WorkloadEntry (*draw)(Draw&);
};

const std::vector<Family>& families();

/// Throws std::invalid_argument for a name that is no family's, which the user gave to `flag`.
const Family& family_named(const std::string& name, const std::string& flag);

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

/// A word of a workload's name, unless the value is the usual one.
template <class T>
std::string unless(std::type_identity_t<T> usual, const char* name, T value) {
  return value == usual ? "" : text(",", name, "=", value);
}

/// Its word in a name. That of Layout::right is empty.
std::string word_for(Layout layout);

void add_histogram_cases(Catalogue& list);
WorkloadEntry draw_histogram(Draw& draw);
void add_cholesky_cases(Catalogue& list);
WorkloadEntry draw_cholesky(Draw& draw);
void add_volterra_cases(Catalogue& list);
WorkloadEntry draw_volterra(Draw& draw);
void add_conv2d_cases(Catalogue& list);
WorkloadEntry draw_conv2d(Draw& draw);
void add_polynomial_cases(Catalogue& list);
WorkloadEntry draw_polynomial(Draw& draw);

}  // namespace karyon::check
