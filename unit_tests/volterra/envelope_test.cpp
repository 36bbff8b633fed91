// Memory polynomials: any terms, in one call, by a plan and in a stream.
#include "support/back_ends.hpp"
#include "support/refusals.hpp"
#include "volterra/model.hpp"

namespace karyon::test {
namespace {

using Terms = std::vector<EnvelopeTerm>;

class MemoryPolynomial : public OnEverySpace {
 protected:
  /// A c of one row is shared.
  template <class Signal, class T = typename Signal::value_type>
  static Array<T, 2> one_shot(const Signal& x, const Terms& terms, const Array<T, 2>& c,
                              Layout layout = Layout::right) {
    auto y = dirty<T>(x.extent(0), x.extent(1));
    with_space([&](const auto& exec) {
      const auto input = place(exec, x, layout);
      const auto own = place(exec, c, layout);
      const auto output = place(exec, y, layout);
      if (c.extent(0) == 1) {
        memory_polynomial(exec, input.view(), terms, Kokkos::subview(own.view(), 0, Kokkos::ALL),
                          output.view());
      } else {
        memory_polynomial(exec, input.view(), terms, own.view(), output.view());
      }
      y = output.read();
    });
    return y;
  }

  /// y(n) is the output at time n - latency, within the manual's bound.
  template <class Signal, class T = typename Signal::value_type>
  static void expect_right(const Signal& y, const Array<T, 2>& x, const Terms& terms,
                           const Array<T, 2>& c, int latency = 0) {
    using reference::volterra_widened;
    int power = 0;
    for (const EnvelopeTerm& term : terms) power = std::max(power, term.power);
    const double roundings = (std::is_class_v<T> ? 3 : 1) * (terms.size() + 3.0 * power + 8) *
                             std::numeric_limits<detail::RealOf<detail::ScalarOf<T>>>::epsilon() /
                             2;
    for (int channel = 0; channel < x.extent_int(0); ++channel) {
      const auto signal = Kokkos::subview(x, channel, Kokkos::ALL);
      const auto own = Kokkos::subview(c, c.extent(0) == 1 ? 0 : channel, Kokkos::ALL);
      for (int n = 0; n < x.extent_int(1); ++n) {
        long double size = 0;
        for (std::size_t i = 0; i < terms.size(); ++i)
          size += std::abs(volterra_widened(own(i)) *
                           reference::envelope_term(signal, terms[i], n - latency));
        const auto expected = reference::memory_polynomial_at(signal, terms, own, n - latency);
        const auto found = volterra_widened(y(channel, n));
        ASSERT_EQ(std::isnan(std::abs(found)), std::isnan(size)) << channel << ", " << n;
        ASSERT_FALSE(std::abs(found - expected) > roundings * size) << channel << ", " << n;
      }
    }
  }

  /// They may repeat.
  Terms any_terms(int count, int farthest) {
    const int step = pick(random, 1, 2);
    const int first = pick(random, -farthest, 1);
    Terms terms(count);
    for (EnvelopeTerm& term : terms) {
      term.delay = first + pick(random, 0, farthest);
      term.envelope_delay =
          term.delay + (pick(random, 0, 5) == 0 ? pick(random, -farthest, farthest) : 0);
      term.power = step * pick(random, 0, 7 / step);
    }
    return terms;
  }

  Random random{21};
};

KARYON_ON_EVERY_SPACE(MemoryPolynomial);

TEST_P(MemoryPolynomial, AKnownCaseWithALeadingTerm) {
  using Z = std::complex<double>;
  const auto y = one_shot(array_of<Z>({1, Z(0, 2), -1}, 1, 3), {{0, 0, 0}, {1, 0, 2}, {-1, -1, 1}},
                          array_of<Z>({1, 10, 100}, 1, 3));
  EXPECT_EQ(values(y), (std::vector{Z(1, 400), Z(-60, 2), Z(-1, 20)}));
}

TEST_P(MemoryPolynomial, MatchesTheReferenceForAnyTerms) {
  for_each_floating_scalar([&]<class T>(T) {
    for (int trial = 0; trial < 24; ++trial) {
      SCOPED_TRACE(trial);
      const Terms terms = any_terms(pick(random, 0, 14), trial % 4 == 0 ? 700 : 5);
      const int channels = trial % 3 == 1 ? pick(random, 2, 150) : pick(random, 1, 2);
      const auto x = noise<T>(random, channels, pick(random, 0, 2600 / channels));
      const auto c = noise<T>(random, trial % 2 == 0 ? 1 : channels, terms.size());
      expect_right(one_shot(x, terms, c, any_layout(random)), x, terms, c);
    }
  });
}

TEST_P(MemoryPolynomial, WholeTilesOfLongAndInterleavedChannels) {
  const Terms terms = memory_polynomial_terms(2, 3, {.leading = 1});
  for (const auto& [channels, samples] : {std::pair{1, 6200}, {35, 420}}) {
    const auto x = noise<Kokkos::complex<float>>(random, channels, samples);
    for (const int models : {1, channels}) {
      const auto c = noise<Kokkos::complex<float>>(random, models, terms.size());
      expect_right(one_shot(x, terms, c, Layout::left), x, terms, c);
    }
  }
}

TEST_P(MemoryPolynomial, ANaNReachesOnlyTheTermsThatReadIt) {
  for (int trial = 0; trial < 8; ++trial) {
    Terms terms = any_terms(4, 9);
    terms.push_back({0, 20, 0});
    const auto x = noise<float>(random, 1, 100);
    x(0, pick(random, 0, 99)) = NAN;
    const auto c = noise<float>(random, 1, terms.size());
    expect_right(one_shot(x, terms, c), x, terms, c);
  }
}

TEST_P(MemoryPolynomial, AnEnvelopeIsRightWhereItsSquareIsOutOfRange) {
  const auto expect_for = []<class Real>(Real scale) {
    using Z = std::complex<Real>;
    const auto y = one_shot(array_of<Z>({Z(3 * scale, 4 * scale)}, 1, 1), {{0, 0, 1}},
                            array_of<Z>({1 / scale}, 1, 1));
    EXPECT_EQ(y(0, 0), Z(15 * scale, 20 * scale));
  };
  for (const float scale : {0x1p-100F, 0x1p100F}) expect_for(scale);
  for (const double scale : {0x1p-900, 0x1p900}) expect_for(scale);
}

TEST_P(MemoryPolynomial, AStreamIsLateByItsLongestLead) {
  for_each_floating_scalar([&]<class T>(T) {
    for (int trial = 0; trial < 6; ++trial) {
      Terms terms = any_terms(6, trial == 0 ? 300 : 6);
      int lead = 0;
      for (const auto& [delay, envelope_delay, power] : terms)
        lead = std::max({lead, -delay, power > 0 ? -envelope_delay : 0});
      terms.push_back({0, -999, 0});
      const int channels = pick(random, 1, 3);
      const auto x = noise<T>(random, channels, trial == 0 ? 700 : 90);
      const auto c = noise<T>(random, channels, terms.size());
      with_space([&](const auto& exec) {
        MemoryPolynomialPlan plan(exec, terms,
                                  place(exec, zeros<T>(channels, terms.size())).view());
        EXPECT_EQ(plan.latency(), lead);
        const auto input = place(exec, x, any_layout(random));
        const auto output = place(exec, dirty<T>(channels, x.extent(1)), any_layout(random));
        plan.stream(exec, input.view(), output.view());
        plan.reset(exec);
        plan.set_coefficients(exec, place(exec, c, any_layout(random)).view());
        for (int begin = 0, end = 0; begin < x.extent_int(1); begin = end) {
          end = std::min(begin + pick(random, 0, x.extent_int(1) / 4), x.extent_int(1));
          plan.stream(exec, Kokkos::subview(input.view(), Kokkos::ALL, std::pair(begin, end)),
                      Kokkos::subview(output.view(), Kokkos::ALL, std::pair(begin, end)));
        }
        expect_right(output.read(), x, terms, c, lead);
        plan.apply(exec, input.view(), output.view());
        expect_right(output.read(), x, terms, c);
      });
    }
  });
}

TEST(MemoryPolynomialTerms, AreListedDelayByDelay) {
  EXPECT_EQ(memory_polynomial_terms(2, 5, {.odd_orders = true, .first_delay = -1}),
            (Terms{{-1, -1, 0}, {-1, -1, 2}, {-1, -1, 4}, {0, 0, 0}, {0, 0, 2}, {0, 0, 4}}));
  EXPECT_EQ(memory_polynomial_terms(1, 2, {.lagging = 2, .leading = 1}),
            (Terms{{0, 0, 0}, {0, -1, 1}, {0, 0, 1}, {0, 1, 1}, {0, 2, 1}}));
  EXPECT_EQ(memory_polynomial_terms(24, 5, {.lagging = 1, .leading = 1}).size(), 312U);
}

TEST(MemoryPolynomialTerms, BadOnesAreRefused) {
  const Kokkos::DefaultHostExecutionSpace exec;
  const auto x = zeros<float>(8);
  const auto y = zeros<float>(8);
  const auto c = zeros<float>(1);
  const auto refused = [&](const char* message, const Terms& terms) {
    EXPECT_TRUE(refuses(message, [&] { memory_polynomial(exec, x, terms, c, y); }));
  };
  refused("karyon::memory_polynomial: the power of term 0 is -1; expected 0 to 64", {{0, 0, -1}});
  refused("term 0 has a delay of -2147483648", {{0, INT32_MIN, 1}});
  refused("c has extents (1); expected (2)", {{0, 0, 0}, {1, 1, 0}});
  EXPECT_TRUE(refuses("y overlaps x", [&] { memory_polynomial(exec, x, {{0, 0, 0}}, c, x); }));
  EXPECT_TRUE(refuses("order is 0; expected 1 to 65", [] { memory_polynomial_terms(1, 0); }));
  EXPECT_TRUE(refuses("the number of terms is", [] { memory_polynomial_terms(1 << 20, 9); }));
  MemoryPolynomialPlan plan(exec, {{0, 0, 0}}, zeros<float>(2, 1));
  EXPECT_TRUE(refuses("x has 1 channels; expected the plan's 2", [&] { plan.apply(exec, x, y); }));
  EXPECT_TRUE(refuses("c has rank 1", [&] { plan.set_coefficients(exec, c); }));
}

}  // namespace
}  // namespace karyon::test
