// karyon-perf's own flags. Google Benchmark and Kokkos take the others.
#pragma once

#include <charconv>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "common/sweep.hpp"

namespace karyon::perf {

inline constexpr const char* usage =
    R"(usage: karyon-perf [--tenfold] [--benchmark_...] [--kokkos-...]
       karyon-perf --sweep=FAMILY [--seed=S] [--shapes=N | --shape=I] [--kokkos-...]

Times the named workloads beside their peers; or random ones, and prints the ten worst.

  --tenfold       also time each workload that fills the machine at ten times its size
  --sweep=FAMILY  histogram, cholesky, volterra, conv2d or polynomial
  --seed=S        which random shapes; 1 by default
  --shapes=N      how many; 200 by default
  --shape=I       time only shape I of the sweep, beside its peers

Exit status: 0 if every result is right, 1 if not, 2 for a wrong command line.

)";

struct Options {
  bool tenfold = false;
  const check::Family* family = nullptr;
  std::optional<int> seed;
  std::optional<int> shapes;
  std::optional<int> shape;

  [[nodiscard]] check::Sweep sweep() const {
    return {family, seed.value_or(1), shapes.value_or(200)};
  }
};

inline int whole_number(const std::string& flag, const std::string& text, int least) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && *end == 0 && number >= least) return number;
  throw std::invalid_argument(check::text(flag, " got '", text, "'; expected ", flag,
                                          "=N, with a whole number from ", least));
}

/// Takes them out of the arguments.
inline Options take_options(int& argc, char** argv) {
  Options options;
  int kept = 1;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    const std::string flag = word.substr(0, word.find('='));
    const std::string value = word.substr(std::min(flag.size() + 1, word.size()));
    if (word == "--tenfold") {
      options.tenfold = true;
    } else if (flag == "--sweep") {
      options.family = &check::family_named(value, flag);
    } else if (flag == "--seed") {
      options.seed = whole_number(flag, value, 0);
    } else if (flag == "--shapes") {
      options.shapes = whole_number(flag, value, 1);
    } else if (flag == "--shape") {
      options.shape = whole_number(flag, value, 0);
    } else {
      argv[kept++] = argv[i];
    }
  }
  argv[argc = kept] = nullptr;
  if (options.family == nullptr && (options.seed || options.shapes || options.shape))
    throw std::invalid_argument("--seed, --shapes and --shape need --sweep=FAMILY");
  if (options.family != nullptr && options.tenfold)
    throw std::invalid_argument("a sweep has one size; leave out --tenfold");
  return options;
}

}  // namespace karyon::perf
