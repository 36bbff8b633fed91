// Fits, beside least squares on the stored matrix.
#include "support/back_ends.hpp"
#include "support/data.hpp"
#include "support/recorder.hpp"
#include "support/refusals.hpp"
#include "volterra/least_squares.hpp"
#include "volterra/model.hpp"

namespace karyon::test {
namespace {

class VolterraFits : public OnEverySpace {
 protected:
  using Terms = std::vector<EnvelopeTerm>;
  using Z = std::complex<double>;

  template <class T>
  struct Fitted {
    Array<T, 1> c;
    FitReport report;
  };

  template <class View>
  static Column widened(const View& array) {
    Column column;
    for (const auto& value : values(array)) column.emplace_back(reference::volterra_widened(value));
    return column;
  }

  template <class Value>
  static Column column_of(int samples, std::int64_t skip, const Value& value) {
    Column column;
    for (std::int64_t t = skip; t < samples - skip; ++t) column.emplace_back(value(t));
    return column;
  }

  template <class Signal, class T = typename Signal::value_type>
  static LeastSquares by_reference(const Signal& x, const Array<T, 1>& y, const Terms& terms,
                                   FitOptions options = {}) {
    const auto column = [&](const auto& value) {
      return column_of(x.extent_int(0), options.skip, value);
    };
    std::vector<Column> regressors;
    for (const EnvelopeTerm& term : terms)
      regressors.push_back(column([&](auto t) { return reference::envelope_term(x, term, t); }));
    return {regressors, column([&](auto t) { return reference::volterra_widened(y(t)); }),
            options.ridge};
  }

  template <class Signal, class T = typename Signal::value_type>
  Fitted<T> one_shot(const Signal& x, const Array<T, 1>& y, const Terms& terms,
                     FitOptions options = {}) {
    Fitted<T> fitted{};
    with_space([&](const auto& exec) {
      const auto c = place(exec, dirty<T>(terms.size()), any_layout(random));
      try {
        fitted.report = fit_memory_polynomial(exec, place(exec, x, any_layout(random)).view(),
                                              place(exec, y).view(), terms, c.view(), options);
      } catch (const std::invalid_argument&) {
        EXPECT_EQ(parts_of(c.read()), parts_of(dirty<T>(terms.size())));
        throw;
      }
      fitted.c = c.read();
    });
    return fitted;
  }

  /// In blocks of up to `longest` samples.
  template <class Fit, class Space, class Signal>
  void add_in_blocks(Fit& fit, const Space& exec, const Signal& x, const Signal& y, int longest,
                     int begin = 0, int last = -1) {
    const auto input = place(exec, x, any_layout(random));
    const auto output = place(exec, y, any_layout(random));
    for (last = last < 0 ? x.extent_int(0) : last; begin < last;) {
      const std::pair block(begin, std::min(begin + pick(random, 0, longest), last));
      fit.add(exec, Kokkos::subview(input.view(), block), Kokkos::subview(output.view(), block));
      begin = block.second;
    }
  }

  /// Runs of delays, and some terms that are in none.
  Terms any_terms() {
    Terms terms = memory_polynomial_terms(
        pick(random, 1, 5), pick(random, 1, 3),
        {.lagging = pick(random, 0, 1), .first_delay = pick(random, -6, 3)});
    for (int extra = 0; extra < 3; ++extra)
      terms.push_back({20 + 2 * extra, pick(random, -30, 30), pick(random, 0, 3)});
    std::ranges::shuffle(terms, random);
    return terms;
  }

  template <class Signal, class T = typename Signal::value_type>
  static Array<T, 1> filtered(const Signal& x, const Terms& terms, const Array<T, 1>& c) {
    const auto y = zeros<T>(x.size());
    for (int t = 0; t < y.extent_int(0); ++t)
      y(t) = static_cast<T>(reference::memory_polynomial_at(x, terms, c, t));
    return y;
  }

  Random random{22};
};

KARYON_ON_EVERY_SPACE(VolterraFits);

TEST_P(VolterraFits, MatchLeastSquaresForAnyTermsInOneCallOrInBlocks) {
  const auto on_scalar = [&]<class T>(T, double tolerance) {
    for (int trial = 0; trial < 6; ++trial) {
      SCOPED_TRACE(trial);
      const Terms terms = any_terms();
      const FitOptions options{trial % 2 * 1e-3, pick(random, 0, 1) * pick(random, 1, 40)};
      const auto x = noise<T>(random, pick(random, 200, 700));
      const auto y = noise<T>(random, x.size());
      const LeastSquares expected = by_reference(x, y, terms, options);
      const auto expect_right = [&](const Fitted<T>& found, double most) {
        EXPECT_LT(expected.distance(widened(found.c)), most);
        EXPECT_NEAR(found.report.error_db, expected.error_db, 1e-9);
        EXPECT_EQ(found.report.samples, x.extent_int(0) - 2 * options.skip);
      };
      expect_right(one_shot(x, y, terms, options), tolerance);
      with_space([&]<class Space>(const Space& exec) {
        MemoryPolynomialFit<T, Space> fit(exec, terms, options);
        const auto c = place(exec, dirty<T>(terms.size()));
        add_in_blocks(fit, exec, y, x, 500);
        fit.reset(exec);
        add_in_blocks(fit, exec, x, y, trial < 2 ? 9 : 200, 0, 190);
        fit.solve(exec, c.view());
        add_in_blocks(fit, exec, x, y, 300, 190);
        const FitReport report = fit.solve(exec, c.view());
        expect_right({c.read(), report}, std::max(tolerance, 1e-11));
      });
    }
  };
  on_scalar(float{}, 1e-7);
  on_scalar(double{}, 1e-13);
  on_scalar(Kokkos::complex<float>{}, 1e-7);
  on_scalar(Z{}, 1e-13);
}

TEST_P(VolterraFits, ManyRunsLongRunsAndSeveralChunks) {
  const auto expect_recovery = [&]<class T>(T, const Terms& terms, int samples) {
    const auto x = noise<T>(random, samples);
    const auto c = noise<T>(random, terms.size());
    const Fitted<T> found = one_shot(x, filtered(x, terms, c), terms);
    EXPECT_TRUE(within(parts_of(found.c), parts_of(c), [](std::size_t) { return 1e-12; }));
    EXPECT_LT(found.report.error_db, -250);
  };
  Terms terms = memory_polynomial_terms(131, 1);
  for (int k = 0; k < 19; ++k) terms.push_back({k, 3 * k, 2});
  expect_recovery(double{}, terms, 400);
  expect_recovery(Z{}, terms, 400);
  expect_recovery(Z{}, {{0, 0, 0}, {1, 1, 0}}, simulated ? 9000 : 1 << 22);
}

TEST_P(VolterraFits, ManyPatchesMatchLeastSquaresWithNearOrFarDelays) {
  const auto on_scalar = [&]<class T>(T, int run_length, int lone_terms, int apart) {
    SCOPED_TRACE(lone_terms);
    Terms terms = memory_polynomial_terms(run_length, 2);
    for (int k = 1; k <= lone_terms; ++k)
      terms.push_back({k * apart, k * apart + k % 7 + 1, pick(random, 1, 2)});
    const int reach = lone_terms * std::abs(apart);
    const auto x = noise<T>(random, reach + 1100);
    const auto y = noise<T>(random, x.size());
    std::ranges::shuffle(terms, random);
    const LeastSquares expected = by_reference(x, y, terms);
    const Fitted<T> found = one_shot(x, y, terms);
    EXPECT_LT(expected.distance(widened(found.c)), 1e-12);
    EXPECT_NEAR(found.report.error_db, expected.error_db, 1e-9);
  };
  on_scalar(double{}, 3, 150, -1);
  on_scalar(double{}, 40, 9, 200);
  on_scalar(Z{}, 11, 75, 2);
  on_scalar(Z{}, 2, 5, 300);
}

TEST_P(VolterraFits, TheLargestModelIsFoundAndALargerOneRefused) {
  const Terms too_many = memory_polynomial_terms(4097, 1);
  const auto x = noise<double>(random, 6000);
  EXPECT_TRUE(refuses("4097 distinct coefficients; expected at most 4096",
                      [&] { one_shot(x, x, too_many); }));
  if (simulated) GTEST_SKIP() << "its teams would take too long";
  const Fitted<double> found =
      one_shot(x, x, memory_polynomial_terms(4096, 1, {.first_delay = -2000}));
  for (int i = 0; i < 4096; ++i) ASSERT_NEAR(found.c(i), i == 2000 ? 1 : 0, 1e-13);
}

TEST_P(VolterraFits, AnOversampledSignalKeepsTheDigitsOfQr) {
  auto x = noise<Z>(random, 1200);
  for (int round = 0; round < 8; ++round) {
    for (int t = 1199; t > 0; --t) x(t) = 0.6 * (x(t) + x(t - 1));
  }
  const Terms terms = memory_polynomial_terms(14, 3, {.odd_orders = true});
  const auto y = filtered(x, terms, noise<Z>(random, terms.size()));
  const LeastSquares expected = by_reference(x, y, terms, {.skip = 30});
  const double refined = expected.distance(widened(one_shot(x, y, terms, {.skip = 30}).c));
  EXPECT_LT(refined, 1e-10);
  with_space([&]<class Space>(const Space& exec) {
    MemoryPolynomialFit<Z, Space> fit(exec, terms, {.skip = 30});
    add_in_blocks(fit, exec, x, y, 900);
    const auto c = place(exec, dirty<Z>(terms.size()));
    EXPECT_LT(fit.solve(exec, c.view()).error_db, -140);
    EXPECT_GT(expected.distance(widened(c.read())), 100 * refined) << "so the case is hard enough";
  });
}

TEST_P(VolterraFits, ManyPatchesKeepTheDigitsOfQr) {
  Terms terms = memory_polynomial_terms(6, 7, {.lagging = 2});
  for (EnvelopeTerm& term : terms) {
    term.envelope_delay += 13 * term.delay;
    term.delay *= 14;
  }
  const auto x = noise<double>(random, 700);
  const auto y = filtered(x, terms, noise<double>(random, terms.size()));
  const auto fitted = filtered(x, terms, one_shot(x, y, terms).c);
  EXPECT_TRUE(within(values(fitted), values(y), [](std::size_t) { return 4e-14; }));
}

TEST_P(VolterraFits, TheScaleOfTheSignalsChangesNoDigit) {
  const Terms terms = memory_polynomial_terms(3, 9, {.odd_orders = true});
  const auto x = noise<Z>(random, 400);
  const auto y = noise<Z>(random, 400);
  const auto scaled = [](const auto& signal, int exponent) {
    return mapped<Z>(signal, [&](Z z) { return z * std::ldexp(1.0, exponent); });
  };
  const Fitted<Z> plain = one_shot(x, y, terms);
  for (const int exponent : {-100, 100}) {
    const Fitted<Z> found = one_shot(scaled(x, exponent), scaled(y, 6 * exponent), terms);
    EXPECT_EQ(found.report.error_db, plain.report.error_db);
    for (std::size_t i = 0; i < terms.size(); ++i)
      EXPECT_EQ(found.c(i), plain.c(i) * std::ldexp(1.0, exponent * (5 - terms[i].power)));
  }
  const auto faint = scaled(x, -100);
  EXPECT_LT(
      by_reference(faint, y, terms, {1e-9}).distance(widened(one_shot(faint, y, terms, {1e-9}).c)),
      1e-13);
  const auto loud = mapped<float>(x, [](Z z) { return 1e7 * z.real(); });
  EXPECT_TRUE(refuses("its type cannot hold; scale x and y",
                      [&] { one_shot(loud, noise<float>(random, 400), terms); }));
}

TEST_P(VolterraFits, RecordsAreIndependentAndMayGrowLouder) {
  const Terms terms = any_terms();
  const auto c = noise<double>(random, terms.size());
  with_space([&]<class Space>(const Space& exec) {
    MemoryPolynomialFit<double, Space> fit(exec, terms, {.skip = 2});
    for (const double level : {0.0, 1e-200, 0.3, 2.0}) {
      const auto x =
          mapped<double>(noise<double>(random, 150), [&](double own) { return level * own; });
      const auto y = filtered(x, terms, c);
      y(1) = y(148) = level;
      add_in_blocks(fit, exec, x, y, 90);
      fit.end_record(exec);
    }
    const auto found = place(exec, dirty<double>(terms.size()));
    EXPECT_EQ(fit.solve(exec, found.view()).samples, 4 * 146);
    EXPECT_TRUE(within(found.read(), c, [](std::size_t) { return 1e-11; }));
  });
}

TEST_P(VolterraFits, ABurstThatOnlySomeDelaysSeeLeavesTheOthersAlone) {
  const Terms terms = memory_polynomial_terms(6, 1);
  const auto x = noise<double>(random, 300);
  const auto y = noise<double>(random, 300);
  x(5) = x(289) = 1e9;
  with_space([&]<class Space>(const Space& exec) {
    MemoryPolynomialFit<double, Space> fit(exec, terms, {.skip = 10});
    add_in_blocks(fit, exec, x, y, 1000);
    const auto c = place(exec, dirty<double>(6));
    fit.solve(exec, c.view());
    EXPECT_LT(by_reference(x, y, terms, {.skip = 10}).distance(widened(c.read())), 1e-12);
  });
}

TEST_P(VolterraFits, KernelsMatchLeastSquaresOnAllTheirEntries) {
  const auto on_scalar = [&]<class T>(T, bool baseband) {
    // With a ridge, entries that share a product get equal shares by themselves.
    const VolterraFitOptions options{1e-4, 3, baseband};
    const auto x = noise<T>(random, 300);
    const auto y = noise<T>(random, 300);
    Model<T> model{
        {ModelTerm<T>{dirty<T>(1, 1, 1, 1)}, ModelTerm<T>{dirty<T>(1, 4, 1, 1), {2}},
         ModelTerm<T>{dirty<T>(1, 3, 2, 1), {0, 1}}, ModelTerm<T>{dirty<T>(1, 3, 3, 3), {0, 0, 1}}},
        baseband};
    std::vector<Column> regressors;
    for (int order = 0; order <= 3; ++order) {
      const ModelTerm<T>& term = *model.terms[order];
      for (std::size_t entry = 0; entry < term.kernels.size(); ++entry) {
        Model<T> unit{.terms = {}, .baseband = baseband};
        unit.terms[order] = {mapped<T>(term.kernels, [](T) { return 0; }), term.delay};
        unit.terms[order]->kernels.data()[entry] = 1;
        const auto output = unit.outputs(Array<T, 2>(x.data(), 1, 300), VolterraMode::causal);
        regressors.push_back(column_of(300, 3, [&](auto t) { return output(0, t); }));
      }
    }
    const LeastSquares expected(regressors, column_of(300, 3, [&](auto t) { return y(t); }),
                                options.ridge);
    with_space([&]<class Space>(const Space& exec) {
      const PlacedModel once(exec, model, any_layout(random));
      const FitReport report =
          fit_volterra(exec, place(exec, x).view(), place(exec, y).view(), once.series, options);
      EXPECT_NEAR(report.error_db, expected.error_db, 1e-9);
      EXPECT_LT(expected.distance(widened(once.entries())), 1e-12);
      const PlacedModel later(exec, model, any_layout(random));
      VolterraFit<T, Space> fit(exec, once.series, options);
      add_in_blocks(fit, exec, x, y, 100);
      fit.solve(exec, later.series);
      EXPECT_LT(expected.distance(widened(later.entries())), 1e-11);
    });
  };
  on_scalar(double{}, true);
  on_scalar(Z{}, false);
  on_scalar(Z{}, true);
}

TEST_P(VolterraFits, FaultsAreReportedAndLeaveTheCoefficients) {
  const Terms terms = memory_polynomial_terms(3, 3);
  const auto y = noise<Z>(random, 5000);
  const auto refused = [&](const char* words, const Array<Z, 1>& x, const Terms& own,
                           FitOptions options = {}) {
    EXPECT_TRUE(refuses(words, [&] { one_shot(x, y, own, options); }));
  };
  refused("singular, since term 2 repeats term 0; remove one", y,
          {{1, 0, 0}, {2, 0, 1}, {1, 5, 0}});
  EXPECT_NEAR(one_shot(y, y, {{0, 0, 0}, {0, 0, 0}}, {1e-9}).c(1).real(), 0.5, 1e-8);
  for (const double level : {1.0, 0.1, 0.7, 1e-3, 3.3}) {
    const auto constant = mapped<Z>(y, [&](Z) { return Z(level, -0.3); });
    refused("or give a ridge such as 1e", constant, terms);
    refused("singular, since on these samples term 1 depends", constant, {{0, 0, 0}, {0, 0, 2}});
    EXPECT_NO_THROW(one_shot(constant, y, terms, {1e-6}));
  }
  refused("term 0 is 0; give x a signal", zeros<Z>(5000), terms);
  refused("too few samples: 8 outputs are not skipped, for 9", y, terms, {.skip = 2496});
  refused("ridge is -1; expected", y, terms, {-1});
  refused("skip is -1; expected", y, terms, {0, -1});
  refused("y has extents (5000); expected (7)", zeros<Z>(7), terms);
  refused("the model has no coefficient", y, {});
  const auto x = converted<Z>(y);
  x(4321) = x(4999) = Z(0, NAN);
  refused("x(4321) is NaN or infinite; cut the signals there", x, terms);
  EXPECT_EQ(one_shot(y, zeros<Z>(5000), terms).report.error_db, -HUGE_VAL);

  with_space([&]<class Space>(const Space& exec) {
    MemoryPolynomialFit<Z, Space> fit(exec, terms);
    const auto c = place(exec, dirty<Z>(terms.size()));
    EXPECT_TRUE(refuses("MemoryPolynomialFit::solve: there are too few",
                        [&] { fit.solve(exec, c.view()); }));
    EXPECT_TRUE(refuses("y(4321) is NaN",
                        [&] { fit.add(exec, place(exec, y).view(), place(exec, x).view()); }));
    add_in_blocks(fit, exec, y, y, 9999);
    EXPECT_EQ(fit.solve(exec, c.view()).samples, 5000);
    EXPECT_NEAR(c.read()(0).real(), 1, 1e-12);
  });
}

TEST(VolterraFitKernels, MustBeWritableViewsOfAFewCoefficients) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const auto x = zeros<double>(99);
  const auto refused = [&](const char* words, const VolterraSeries<double, Host>& series) {
    EXPECT_TRUE(refuses(words, [&] { fit_volterra(Host(), x, x, series); }));
  };
  refused("constant is a number; expected a View", {.constant = 1.0});
  refused("first is a View of const", {.first = Array<const double, 1>(zeros<double>(3))});
  refused("first has a kernel for each channel", {.first = zeros<double>(1, 3)});
  refused("4495 distinct coefficients", {.third = zeros<double>(29, 29, 29)});
  refused("has at least", {.third = Array<double, 3>(x.data(), 1000, 1000, 1000)});
  refused("the coefficients overlaps x", {.first = x});
  const auto k = zeros<double>(2, 2);
  refused("second overlaps first", {.first = Kokkos::subview(k, 0, Kokkos::ALL), .second = k});
}

TEST_P(VolterraFits, MemoryDoesNotGrowWithTheSignal) {
  if (simulated) GTEST_SKIP() << "its teams would take too long";
  const auto bytes = [&](int samples) {
    const auto x = noise<float>(random, samples);
    return record([&] { one_shot(x, x, memory_polynomial_terms(3, 2)); })
        .bytes_under("karyon::volterra::");
  };
  const int enough_for_all_parts = 1 << 20;
  EXPECT_EQ(bytes(enough_for_all_parts), bytes(3 * enough_for_all_parts));
}

TEST_P(VolterraFits, AMeasuredTransmitterGivesTheErrorsOfNumPy) {
  KARYON_NEEDS_DATA();
  if (simulated) GTEST_SKIP() << "its teams would take too long";
  const auto data = [](const std::string& name) {
    return real_data<Z, 1>("volterra/digital_" + name);
  };
  const auto x = data("test_x");
  const auto y = data("test_y");
  for (const auto& [terms, decibels] :
       {std::pair{memory_polynomial_terms(24, 1), -26.32},
        {memory_polynomial_terms(24, 5, {.odd_orders = true}), -35.04},
        {memory_polynomial_terms(24, 5, {.lagging = 1, .leading = 1}), -35.35}}) {
    const auto c = one_shot(data("train_x"), data("train_y"), terms, {.ridge = 1e-9, .skip = 32}).c;
    const auto model = zeros<Z>(x.size());
    memory_polynomial(Kokkos::DefaultHostExecutionSpace(), x, terms, c, model);
    Kokkos::fence();
    double error = 0;
    double power = 0;
    for (std::size_t t = 32; t < x.size() - 32; ++t) {
      error += std::norm(model(t) - y(t));
      power += std::norm(y(t));
    }
    EXPECT_NEAR(10 * std::log10(error / power), decibels, 0.02);
    EXPECT_NO_THROW(one_shot(data("train_x"), data("train_y"), terms, {.skip = 32}));
  }
}

}  // namespace
}  // namespace karyon::test
