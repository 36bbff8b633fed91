// The calls across ranks. Every rank makes the same whole input, and passes its own part.
#include <karyon/mpi.hpp>
#include <karyon/reference/histogram.hpp>

#include "support/back_ends.hpp"
#include "support/programs.hpp"
#include "support/refusals.hpp"
#include "volterra/model.hpp"

namespace karyon::test {

const bool simulated = false;

namespace {

class AcrossRanks : public OnEverySpace {
 protected:
  /// The ranks are those of the world in reverse, so that a call must heed its communicator.
  void SetUp() override {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
  }
  void TearDown() override { MPI_Comm_free(&comm); }

  /// This rank's part of [0, size). Many parts are empty or short.
  std::pair<int, int> any_part(int size) {
    std::vector<int> bounds{0, size};
    for (int cut = 1; cut < ranks; ++cut) {
      const int near = bounds[pick(random, 0, cut)] + pick(random, -3, 3) * pick(random, 0, 1);
      bounds.push_back(pick(random, 0, 2) == 0 ? pick(random, 0, size) : std::clamp(near, 0, size));
    }
    std::sort(bounds.begin(), bounds.end());
    return {bounds[rank], bounds[rank + 1]};
  }

  template <class View, class T = typename View::value_type>
  static Array<T, 2> columns(const View& whole, int begin, int end) {
    auto part = zeros<T>(whole.extent(0), end - begin);
    for (int row = 0; row < part.extent_int(0); ++row) {
      for (int k = begin; k < end; ++k) part(row, k - begin) = whole(row, k);
    }
    return part;
  }

  template <class T>
  void expect_reference_filter(int side, int samples, VolterraMode mode) {
    const int channels = pick(random, 1, 3);
    Model<T> model;
    model.baseband = pick(random, 0, 1) == 1;
    model.terms[0] = {exact_values<T>(random, 1, 1, 1, 1)};
    model.terms[1] = {exact_values<T>(random, channels, side, 1, 1), {pick(random, 0, 9)}, true};
    model.terms[3] = {exact_values<T>(random, 1, side, side, side)};
    const auto x = exact_values<T>(random, channels, samples);
    const auto y = model.outputs(x, mode);

    const auto [begin, end] = any_part(samples);
    const int skipped = mode == VolterraMode::valid ? model.memory() - 1 : 0;
    const auto own_x = columns(x, begin, end);
    const auto own_y = columns(y, std::max(begin - skipped, 0),
                               rank + 1 == ranks ? y.extent_int(1) : std::max(end - skipped, 0));
    EXPECT_EQ(mpi::volterra_length(comm, end - begin, model.memory(), mode), own_y.extent_int(1));
    with_space([&](const auto& exec) {
      const PlacedModel placed(exec, model, any_layout(random));
      const auto found = place(exec, dirty<T>(channels, own_y.extent(1)), any_layout(random));
      mpi::volterra(exec, comm, place(exec, own_x, any_layout(random)).view(), placed.series,
                    found.view(), {mode, model.baseband});
      EXPECT_EQ(parts_of(found.read()), parts_of(own_y))
          << "side " << side << ", " << samples << " samples, rank " << rank;
    });
  }

  static void expect_refusal(const std::string& words, const std::function<void()>& call) {
    EXPECT_TRUE(refuses(words, call));
  }

  MPI_Comm comm = MPI_COMM_NULL;
  int rank = 0;
  int ranks = 0;
  Random random{8};
};

KARYON_ON_EVERY_SPACE(AcrossRanks);

TEST_P(AcrossRanks, AnAxisSpansTheSamplesOfAllRanks) {
  with_space([&](const auto& exec) {
    const auto ends = [&](const std::vector<double>& own) {
      const UniformAxis axis =
          mpi::fit_axis(exec, comm, place(exec, array_of<double>(own, own.size())).view(), 7);
      return std::pair(axis.lo(), axis.hi());
    };
    EXPECT_EQ(ends({NAN, -1.0 - rank, HUGE_VAL, 2.0 * rank}),
              std::pair(-1.0 * ranks, 2.0 * (ranks - 1)));
    EXPECT_EQ(ends(std::vector(rank + 1 == ranks ? 3 : 0, 5.0)), std::pair(4.5, 5.5));
    EXPECT_EQ(ends(std::vector<double>(rank, NAN)), std::pair(0.0, 1.0));
    if (ranks > 1)
      expect_refusal("no axis spans the samples", [&] { ends({rank == 0 ? -1e308 : 1e308}); });
  });
}

TEST_P(AcrossRanks, EveryAccumulatingKindSums) {
  constexpr int size = 3000;
  const auto x = random_array<float>(random, -4.0, 4.0, size);
  const auto y = random_array<int>(random, -1, 5, size);
  const auto whole = random_array<double>(random, -9, 9, size, 2);
  const auto wide = mapped<double>(random_array<double>(random, -90.0, 90.0, size),
                                   [](double e) { return std::sinh(e); });
  const auto far = random_array<double>(random, 1.7e9, 1.7e9 + 9, size);
  x(7) = NAN;
  for (const int i : {0, size - 1}) wide(i) = i == 0 ? HUGE_VAL : -HUGE_VAL;
  const auto own = any_part(size);
  with_space([&](const auto& exec) {
    const auto on_x = place(exec, x);
    const auto on_y = place(exec, y);
    // Gives the snapshot of the sum over the ranks, and that of one rank with all samples.
    const auto both = [&]<class Kind>(std::type_identity<Kind>, HistogramOptions options,
                                      const auto& numbers) {
      const auto after = [&](std::pair<int, int> part, bool across) {
        Kind h(exec, UniformAxis(3, -3, 3), IntegerAxis(0, 4), options);
        std::apply(
            [&](const auto&... more) {
              h.fill(exec, Kokkos::subview(on_x.view(), part), Kokkos::subview(on_y.view(), part),
                     more...);
            },
            numbers(part));
        if (across) mpi::sum(exec, comm, h);
        return h.snapshot(exec);
      };
      return std::pair(after(own, true), after({0, size}, false));
    };
    const auto part_of = [](const auto& all) {
      return [&all](auto part) { return std::tuple(Kokkos::subview(all.view(), part)); };
    };
    using Space = std::remove_cvref_t<decltype(exec)>;

    const auto counted =
        both(std::type_identity<Histogram<2, Space>>(), {}, [](auto) { return std::tuple(); });
    EXPECT_EQ(values(counted.first.counts), values(counted.second.counts));

    const auto on_whole = place(exec, whole);
    const auto many = both(std::type_identity<MultiWeightHistogram<2, Space>>(),
                           {.samples_per_fill = 0, .weights_per_sample = 2}, [&](auto part) {
                             return std::tuple(Kokkos::subview(on_whole.view(), part, Kokkos::ALL));
                           });
    EXPECT_EQ(values(many.first.sums), values(many.second.sums));
    EXPECT_EQ(values(many.first.squares), values(many.second.squares));

    const auto on_wide = place(exec, wide);
    const auto exact = both(std::type_identity<WeightedHistogram<2, Space>>(),
                            {.summation = Summation::exact}, part_of(on_wide));
    EXPECT_TRUE(same(exact.first.sums, exact.second.sums));
    EXPECT_TRUE(values(exact.first.exact) == values(exact.second.exact));

    const auto on_far = place(exec, far);
    const auto profile = both(std::type_identity<Profile<2, Space>>(), {}, part_of(on_far));
    const auto& expected = profile.second.squared_deviations;
    EXPECT_EQ(values(profile.first.sums), values(profile.second.sums));
    EXPECT_TRUE(
        within(profile.first.centres, profile.second.centres, [](std::size_t) { return 3e-7; }));
    EXPECT_TRUE(within(profile.first.squared_deviations, expected,
                       [&](std::size_t k) { return 1e-12 * expected(k); }));
  });
}

TEST_P(AcrossRanks, HistogramsThatDifferAreNotSummed) {
  if (ranks == 1) GTEST_SKIP() << "one rank cannot differ";
  with_space([&](const auto& exec) {
    const auto one = place(exec, array_of<double>({1}, 1));
    WeightedHistogram w(exec, UniformAxis(2, 0, 2),
                        {.summation = rank == 0 ? Summation::exact : Summation::rounded});
    w.fill(exec, one.view(), one.view());
    expect_refusal("the ranks differ in the summation", [&] { mpi::sum(exec, comm, w); });
    EXPECT_EQ(values(w.snapshot(exec).sums), (std::vector<double>{0, 0, 1, 0, 0, 0, 0}));
    Histogram h(exec, rank == 0 ? PeriodicAxis(2, 0, 2) : Axis(2, 0, 2));
    expect_refusal("the ranks differ in the edges", [&] { mpi::sum(exec, comm, h); });
  });
}

TEST_P(AcrossRanks, CountsAreThoseOfAllSamples) {
  for (const int size : {0, 1, 5, 1000, 30000}) {
    const auto x = random_array<float>(random, -4.0, 4.0, size);
    const auto y = random_array<int>(random, -1, 5, size);
    with_space([&](const auto& exec) {
      const auto whole_x = place(exec, x);
      const auto whole_y = place(exec, y);
      const auto part = any_part(size);
      const auto own_x = Kokkos::subview(whole_x.view(), part);
      const auto own_y = Kokkos::subview(whole_y.view(), part);

      const UniformAxis axis = mpi::fit_axis(exec, comm, own_x, 100);
      EXPECT_EQ(axis.edges(), fit_axis(exec, whole_x.view(), 100).edges());
      const auto expected = zeros<std::uint64_t>(100);
      reference::histogram(x, axis, expected);
      const auto counts = place(exec, dirty<std::uint64_t>(100), any_layout(random));
      mpi::histogram(exec, comm, own_x, axis, counts.view());
      EXPECT_TRUE(same(counts.read(), expected));

      const VariableAxis edges({-3, -0.5, 0, 4});
      const IntegerAxis kinds(0, 4);
      const auto cube = place(exec, dirty<std::uint64_t>(3, 4, 100), any_layout(random));
      const auto on_one_rank = place(exec, dirty<std::uint64_t>(3, 4, 100));
      const auto plane = [](const auto& cells) {
        return Kokkos::subview(cells.view(), Kokkos::ALL, Kokkos::ALL, 0);
      };
      mpi::histogram(exec, comm, own_x, edges, own_y, kinds, own_x, axis, cube.view());
      histogram(exec, whole_x.view(), edges, whole_y.view(), kinds, whole_x.view(), axis,
                on_one_rank.view());
      EXPECT_TRUE(same(cube.read(), on_one_rank.read()));
      mpi::histogram(exec, comm, own_x, edges, own_y, kinds, plane(cube));
      histogram(exec, whole_x.view(), edges, whole_y.view(), kinds, plane(on_one_rank));
      EXPECT_TRUE(same(cube.read(), on_one_rank.read()));
    });
  }
}

TEST_P(AcrossRanks, AFilterGivesTheOutputsOfTheWholeSignal) {
  for (const VolterraMode mode : {VolterraMode::valid, VolterraMode::causal, VolterraMode::full}) {
    for (const int samples : {0, 1, 6, 17, 40, 150}) {
      expect_reference_filter<double>(pick(random, 0, 1) == 0 ? 5 : 18, samples, mode);
      expect_reference_filter<std::int32_t>(pick(random, 1, 9), samples, mode);
      expect_reference_filter<std::complex<float>>(3, samples, mode);
    }
    expect_reference_filter<double>(4, 20000, mode);
  }
}

TEST_P(AcrossRanks, AHaloPassesAReceiveThatTheCallerHasPosted) {
  int own_message = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&own_message, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request);
  with_space([&](const auto& exec) {
    // One sample on each rank, and a kernel that sums the last three.
    const auto y = place(exec, dirty<double>(1));
    mpi::volterra(exec, comm, place(exec, counting<double>(rank + 1, 1)).view(),
                  place(exec, array_of<double>({1, 1, 1}, 3)).view(), y.view(),
                  {VolterraMode::causal});
    EXPECT_EQ(y.read()(0), rank == 0 ? 1 : 3 * rank);
  });
  const int sent = 42;
  MPI_Send(&sent, 1, MPI_INT, rank, 0, comm);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(own_message, sent);
}

TEST_P(AcrossRanks, ABadArgumentOnOneRankIsAnErrorOnAll) {
  with_space([&](const auto& exec) {
    const auto x = place(exec, counting<double>(0, 8));
    const auto kernel = place(exec, counting<double>(0, 3));
    for (int culprit = 0; culprit < ranks; ++culprit) {
      const int fault = rank == culprit ? 1 : 0;
      const std::string where = " (on rank " + std::to_string(culprit) + ")";
      const auto counts = place(exec, dirty<std::uint64_t>(4 + fault));
      const auto y = place(exec, dirty<double>(8 + fault));
      expect_refusal("karyon::mpi::fit_axis: bins is 0; expected 1 to 1073741824" + where,
                     [&] { mpi::fit_axis(exec, comm, x.view(), 1 - fault); });
      expect_refusal(where, [&] {
        mpi::histogram(exec, comm, x.view(), {4, 0, 8}, counts.view());
      });
      expect_refusal(where, [&] {
        mpi::volterra(exec, comm, x.view(), kernel.view(), y.view(), {VolterraMode::causal});
      });
      expect_refusal("samples is -1; expected at least 0" + where,
                     [&] { mpi::volterra_length(comm, -fault, 3); });
      EXPECT_TRUE(same(counts.read(), dirty<std::uint64_t>(4 + fault)));
      EXPECT_TRUE(same(y.read(), dirty<double>(8 + fault)));
    }
    expect_refusal("comm is MPI_COMM_NULL",
                   [&] { mpi::fit_axis(exec, MPI_COMM_NULL, x.view(), 1); });
  });
}

TEST_P(AcrossRanks, RanksThatDisagreeAreRefused) {
  if (ranks == 1) GTEST_SKIP() << "one rank agrees with itself";
  with_space([&](const auto& exec) {
    const int odd = rank == 1 ? 1 : 0;
    const auto x = place(exec, counting<double>(0, 8));
    const auto count = [&](const Axis& axis) {
      mpi::histogram(exec, comm, x.view(), axis,
                     place(exec, zeros<std::uint64_t>(axis.bins())).view());
    };
    expect_refusal("the ranks differ in bins, from 4 to 5",
                   [&] { mpi::fit_axis(exec, comm, x.view(), 4 + odd); });
    expect_refusal("the ranks differ in the number of bins", [&] { count({4 + odd, 0, 8}); });
    expect_refusal("the ranks differ in the edges", [&] { count({4, 0, 8.0 + odd}); });
    expect_refusal("the ranks differ in the edges", [&] {
      count(VariableAxis({0, 1.0 + odd, 8}));
    });

    const auto filter = [&]<class T>(T, int channels, int memory, bool baseband) {
      mpi::volterra(exec, comm, place(exec, zeros<T>(channels, 8)).view(),
                    place(exec, zeros<T>(memory)).view(), place(exec, zeros<T>(channels, 8)).view(),
                    {VolterraMode::causal, baseband});
    };
    expect_refusal("the ranks differ in the number of channels",
                   [&] { filter(0.0, 1 + odd, 3, false); });
    expect_refusal("the ranks differ in the memory, from 3 to 4",
                   [&] { filter(0.0, 1, 3 + odd, false); });
    expect_refusal("the ranks differ in the options", [&] { filter(0.0, 1, 3, odd == 1); });
    expect_refusal("the ranks differ in the scalar", [&] {
      odd == 1 ? filter(std::int64_t{}, 1, 3, false) : filter(0.0, 1, 3, false);
    });
  });
}

TEST_P(AcrossRanks, OtherCoefficientsOnOneRankAreRefused) {
  if (ranks == 1) GTEST_SKIP() << "one rank agrees with itself";
  with_space([&]<class Space>(const Space& exec) {
    using Series = VolterraSeries<double, Space>;
    const auto x = place(exec, counting<double>(0, 8));
    const auto y = place(exec, dirty<double>(8));
    const auto filter = [&](const Series& usual, const Series& odd) {
      mpi::volterra(exec, comm, x.view(), rank == 1 ? odd : usual, y.view(),
                    {VolterraMode::causal});
    };
    const auto k = place(exec, array_of<double>({1, 2, 0, 4}, 2, 2));
    const auto nudged = place(exec, array_of<double>({1, 2, 0, 4 + 0x1p-50}, 2, 2));
    const auto swapped = place(exec, array_of<double>({4, 2, 0, 1}, 2, 2));
    const std::vector<std::pair<Series, Series>> differences{
        {{.second = k.view()}, {.second = nudged.view()}},
        {{.second = k.view()}, {.second = swapped.view()}},
        {{.second = {k.view(), {0, 1}}}, {.second = {k.view(), {1, 1}}}},
        {{.constant = 1, .second = k.view()}, {.second = k.view()}}};
    for (const auto& pair : differences)
      expect_refusal("the ranks differ in the coefficients",
                     [&] { filter(pair.first, pair.second); });
    EXPECT_TRUE(same(y.read(), dirty<double>(8)));

    const auto alike = place(exec, array_of<double>({1, 2, -0.0, 4}, 2, 2), Layout::left);
    EXPECT_NO_THROW(filter({.second = k.view()}, {.constant = 0, .second = alike.view()}));
  });
}

TEST_P(AcrossRanks, AFitSumsTheRecordsOfAllRanks) {
  using Z = Kokkos::complex<double>;
  const auto terms = memory_polynomial_terms(3, 3, {.leading = 1});
  with_space([&]<class Space>(const Space& exec) {
    MemoryPolynomialFit<Z, Space> own(exec, terms, {.skip = 2});
    MemoryPolynomialFit<Z, Space> whole(exec, terms, {.skip = 2});
    for (int other = 0; other < ranks; ++other) {
      const int samples = other == 1 ? 0 : 200;
      const auto x =
          place(exec, mapped<Z>(noise<Z>(random, samples), [&](Z z) { return z * (1.0 + other); }));
      const auto y = place(exec, noise<Z>(random, samples));
      if (other == rank) own.add(exec, x.view(), y.view());
      whole.add(exec, x.view(), y.view());
      whole.end_record(exec);
    }
    mpi::sum(exec, comm, own);
    const auto found = place(exec, dirty<Z>(terms.size()));
    const auto expected = place(exec, dirty<Z>(terms.size()));
    EXPECT_EQ(own.solve(exec, found.view()).samples, whole.solve(exec, expected.view()).samples);
    EXPECT_TRUE(within(parts_of(found.read()), parts_of(expected.read()),
                       [](std::size_t) { return 1e-12; }));

    if (ranks == 1) return;
    MemoryPolynomialFit<Z, Space> unlike(exec, {{rank, 0, 1}});
    expect_refusal("the ranks differ in the terms", [&] { mpi::sum(exec, comm, unlike); });
  });
}

TEST(GpuAwareMpi, IsTrustedOnlyWhereItIsCertain) {
  if (std::getenv("KARYON_GPU_AWARE_MPI") != nullptr ||
      std::getenv("MPICH_GPU_SUPPORT_ENABLED") != nullptr)
    GTEST_SKIP() << "it would change this job's own settings";
  const std::string cray = "MPI VERSION    : CRAY MPICH version 8.1.28.29 (ANL base 3.4a2)";
  EXPECT_FALSE(detail::is_gpu_aware(cray, true));
  setenv("MPICH_GPU_SUPPORT_ENABLED", "1", 1);
  EXPECT_TRUE(detail::is_gpu_aware(cray, false));
  EXPECT_FALSE(detail::is_gpu_aware("Open MPI v4.1.4", false));
  EXPECT_EQ(detail::mpi_is_gpu_aware(), detail::mpi_reports_gpu_support());
  setenv("KARYON_GPU_AWARE_MPI", "0", 1);
  EXPECT_FALSE(detail::is_gpu_aware(cray, true));
  setenv("KARYON_GPU_AWARE_MPI", "1", 1);
  EXPECT_TRUE(detail::mpi_is_gpu_aware());
  unsetenv("KARYON_GPU_AWARE_MPI");
  unsetenv("MPICH_GPU_SUPPORT_ENABLED");
}

}  // namespace
}  // namespace karyon::test

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  testing::InitGoogleTest(&argc, argv);
  Kokkos::initialize(argc, argv);
  const int status = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
