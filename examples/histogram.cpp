// Counts samples over their own range, or a given one, and draws the counts.
#include <karyon/histogram.hpp>

#include <random>
#include <sstream>

#include "support/example.hpp"

namespace {

template <class Number>
Number parse(const std::string& word, const std::string& expected) {
  std::istringstream text(word);
  Number number{};
  if (!(text >> number) || !text.eof())
    throw std::runtime_error("got '" + word + "'; expected " + expected);
  return number;
}

void draw(const karyon::UniformAxis& axis,
          const npy::View<std::uint64_t, 1, Kokkos::HostSpace>& counts) {
  const std::uint64_t tallest = *std::max_element(counts.data(), counts.data() + counts.size());
  for (int k = 0; k < axis.bins(); ++k) {
    std::cout << std::setw(12) << axis.edge(k) << std::setw(10) << counts(k) << ' '
              << std::string(tallest == 0 ? 0 : 50 * counts(k) / tallest, '#') << '\n';
  }
}

void count(const example::Arguments& arguments) {
  std::mt19937 random(0);
  std::normal_distribution<float> normal;
  const npy::Array input =
      arguments.empty() ? example::made_up<float>({102400}, [&](int) { return normal(random); })
                        : npy::read(arguments[0]);
  const auto bins =
      arguments.size() > 1 ? parse<std::int64_t>(arguments[1], "a number of bins") : 20;
  const bool has_range = arguments.size() >= 4;
  example::with_type_of<float, double, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                        std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>(
      input, [&]<class T>(T) {
        const Kokkos::DefaultExecutionSpace exec;
        const auto samples = npy::to_view<T, 1>(input);
        const auto axis =
            has_range ? karyon::UniformAxis(bins, parse<double>(arguments[2], "a number for LO"),
                                            parse<double>(arguments[3], "a number for HI"))
                      : karyon::fit_axis(exec, samples, bins);
        const Kokkos::View<std::uint64_t*> counts("counts", axis.bins());
        karyon::histogram(exec, samples, axis, counts);

        const std::size_t output = has_range ? 4 : 2;
        if (output >= arguments.size()) {
          return draw(axis,
                      npy::to_view<std::uint64_t, 1, Kokkos::HostSpace>(npy::from_view(counts)));
        }
        if (!arguments[output].ends_with(".npy")) {
          throw std::runtime_error("got '" + arguments[output] +
                                   "'; expected LO and HI, or a name that ends in .npy");
        }
        std::cout << std::setprecision(17) << "range: " << axis.lo() << " to " << axis.hi() << '\n';
        example::deliver("counts", counts, arguments, output);
      });
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, "[SAMPLES.npy [BINS [LO HI] [COUNTS.npy]]]", 1, 5, count);
}
