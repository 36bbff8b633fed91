#pragma once

#include <karyon/volterra/envelope_terms.hpp>

#include <algorithm>

#include "common/arrays.hpp"
#include "common/catalogue.hpp"

namespace karyon::check {

enum class VolterraUse { one_shot, plan, stream, fit };

struct VolterraShape {
  Index samples;
  int d;
  VolterraUse use = VolterraUse::one_shot;
  int order = 3;
  bool series = false;  ///< with every lower order too
  bool baseband = false;
  Index channels = 1;
  Layout layout = Layout::right;
  bool own_kernels = false;
  std::array<int, 3> shorter = {};  ///< than d, for each axis
  std::array<int, 3> delay = {};

  [[nodiscard]] bool has_term(int of_order) const {
    return of_order == order || (of_order < order && series);
  }
  [[nodiscard]] int extent(int axis, int of_order) const {
    return axis < of_order ? d - shorter[axis] : 1;
  }
  [[nodiscard]] int memory() const {
    int most = 1;
    for (int axis = 0; axis < order; ++axis)
      most = std::max(most, delay[axis] + extent(axis, order));
    return most;
  }
  /// The distinct products of samples in all terms, each of which takes a multiply-add.
  [[nodiscard]] double products() const;
};

/// A memory polynomial.
struct EnvelopeShape {
  Index samples;
  int memory;
  int order;
  MemoryPolynomialOptions options = {};
  VolterraUse use = VolterraUse::plan;
  Index channels = 1;
  Layout layout = Layout::right;
  bool own_coefficients = false;
  int spacing = 1;   ///< of the delays
  int thinning = 1;  ///< one in so many terms is kept

  [[nodiscard]] std::vector<EnvelopeTerm> terms() const;
  /// No term reads a sample this far from its output.
  [[nodiscard]] int reach() const;
  /// Of an output. Each term scales a number, and each delay takes a product. A fit takes a product
  /// of each column with each signal that the columns are delays of.
  [[nodiscard]] double multiply_adds(int parts) const;
};

/// A block of a stream is whole periods of its signal, so that every block after the first gives
/// the same.
inline int signal_period(int most, VolterraUse use, Index samples) {
  while (use == VolterraUse::stream && samples % most != 0) --most;
  return most;
}

/// Uniform in [-1, 1], in each part.
template <class T>
std::vector<T> random_numbers(Random& random, Index count) {
  const auto parts =
      uniform_values<PartOf<T>>(random, std::is_arithmetic_v<T> ? count : 2 * count, -1, 1);
  const auto* first = reinterpret_cast<const T*>(parts.data());
  return {first, first + count};
}

template <class T>
std::string word_for_scalar() {
  return text(std::is_same_v<PartOf<T>, float> ? ",float" : "",
              std::is_integral_v<T> ? text(",int", 8 * sizeof(T)) : "",
              std::is_arithmetic_v<T> ? "" : ",complex");
}

std::string words_for_use(Index channels, Layout layout, bool own_coefficients, VolterraUse use);

/// Instantiated for each scalar that the calls take.
template <class T>
WorkloadEntry envelope_entry(Size size, const EnvelopeShape& shape);
template <class T>
WorkloadEntry volterra_entry(Size size, const VolterraShape& shape);
/// A fit of one cubic kernel of doubles, of side 10 at most.
WorkloadEntry kernel_fit_entry(Size size, Index samples, int d);

}  // namespace karyon::check
