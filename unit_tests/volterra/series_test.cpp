// Whole series: terms, delays, modes, channels, plans and streams.
#include "support/back_ends.hpp"
#include "support/data.hpp"
#include "support/recorder.hpp"
#include "volterra/model.hpp"

namespace karyon::test {
namespace {

using enum VolterraMode;

class VolterraTerms : public OnEverySpace {
 protected:
  using Extents = std::array<int, 3>;

  template <class Body>
  static void for_each_scalar(const Body& body) {
    for_each_floating_scalar(body);
    body(std::int32_t{});
    body(std::int64_t{});
  }

  template <class T>
  static Array<T, 2> one_shot(const Model<T>& model, const Array<T, 2>& x,
                              VolterraMode mode = valid, Layout layout = Layout::right) {
    auto y = dirty<T>(x.extent(0), volterra_length(x.extent(1), model.memory(), mode));
    with_space([&](const auto& exec) {
      const auto output = place(exec, y, layout);
      volterra(exec, place(exec, x, layout).view(), PlacedModel(exec, model, layout).series,
               output.view(), {.mode = mode, .baseband = model.baseband});
      y = output.read();
    });
    return y;
  }

  /// In blocks of the given lengths, which repeat.
  template <class T>
  static Array<T, 2> streamed(const Model<T>& model, const Array<T, 2>& x,
                              const std::vector<int>& lengths, Layout layout = Layout::right) {
    auto y = dirty<T>(x.extent(0), x.extent(1));
    with_space([&](const auto& exec) {
      VolterraPlan plan(exec, PlacedModel(exec, model, layout).series,
                        {.channels = x.extent_int(0), .baseband = model.baseband});
      EXPECT_EQ(plan.memory(), model.memory());
      const auto input = place(exec, x, layout);
      const auto output = place(exec, y, layout);
      for (int begin = 0, turn = 0; begin < x.extent_int(1); ++turn) {
        const std::pair block(begin,
                              std::min(begin + lengths[turn % lengths.size()], x.extent_int(1)));
        plan.stream(exec, Kokkos::subview(input.view(), Kokkos::ALL, block),
                    Kokkos::subview(output.view(), Kokkos::ALL, block));
        begin = block.second;
      }
      y = output.read();
    });
    return y;
  }

  template <class T>
  static ModelTerm<T> term(Random& random, Extents extents, Extents delay = {}, int own = 0) {
    return {exact_values<T>(random, std::max(own, 1), extents[0], extents[1], extents[2]), delay,
            own > 0};
  }

  /// Any subset of the terms, each a cube or not, delayed or not, shared or not.
  template <class T>
  static Model<T> any_model(Random& random, int channels, int longest) {
    Model<T> model{.terms = {}, .baseband = pick(random, 0, 1) == 1};
    const bool cubes = pick(random, 0, 2) == 0;
    const int latest = pick(random, 0, 1) * longest;
    for (int order = 0; order <= 3; ++order) {
      if (pick(random, 0, 3) == 0) continue;
      Extents extents{1, 1, 1};
      Extents delay{};
      for (int axis = 0; axis < order; ++axis) {
        extents[axis] = cubes && axis > 0 ? extents[0] : pick(random, 1, longest);
        delay[axis] = cubes && axis > 0 ? delay[0] : pick(random, 0, latest);
      }
      model.terms[order] = term<T>(random, extents, delay, pick(random, 0, 2) == 0 ? channels : 0);
    }
    return model;
  }

  template <class T>
  static Model<T> only(int order, const ModelTerm<T>& kernel) {
    Model<T> model;
    model.terms[order] = kernel;
    return model;
  }

  template <class T>
  static void expect_exact(const Model<T>& model, const Array<T, 2>& x, VolterraMode mode,
                           Layout layout = Layout::right) {
    EXPECT_TRUE(same(parts_of(one_shot(model, x, mode, layout)), parts_of(model.outputs(x, mode))));
  }
};

KARYON_ON_EVERY_SPACE(VolterraTerms);

TEST_P(VolterraTerms, EachMode) {
  Model<double> model;
  model.terms[1] = {array_of<double>({1, 2}, 1, 2, 1, 1)};
  model.terms[2] = {array_of<double>({1, 0, 2, 3}, 1, 2, 2, 1)};
  model.terms[3] = {array_of<double>({1, 0, 0, 0, 2, 0, 3, 4}, 1, 2, 2, 2)};
  const auto x = array_of<double>({1, 2, -1, 3}, 1, 4);
  using Output = std::vector<double>;
  EXPECT_EQ(values(one_shot(model, x)), (Output{41, 35, 21}));
  EXPECT_EQ(values(one_shot(model, x, causal)), (Output{3, 41, 35, 21}));
  EXPECT_EQ(values(one_shot(model, x, full)), (Output{3, 41, 35, 21, 141}));
  EXPECT_EQ(values(streamed(model, x, {1})), (Output{3, 41, 35, 21}));
}

TEST_P(VolterraTerms, DelaysGiveTheResultsOfCuPy) {
  const auto x = counting<double>(1, 1, 5);
  EXPECT_EQ(values(one_shot(only<double>(2, {counting<double>(1, 1, 2, 3, 1), {1, 0, 0}}), x)),
            (std::vector<double>{48, 134, 262}));
  EXPECT_EQ(values(one_shot(only<double>(3, {counting<double>(1, 1, 1, 2, 3), {2, 1, 0}}), x)),
            (std::vector<double>{48, 268, 786}));
}

template <class Space>
struct ModelWithAPlan {
  Space exec;
  Kokkos::View<double***, Space> k{"k", 2, 2, 2};
  VolterraPlan<double, Space> plan{exec, {.third = k}};
  VolterraPlan<double, Space> delayed{exec, {.third = {k, {0, 0, 2}}}};
};

TEST_P(VolterraTerms, APlanCanBeBuiltInTheInitialiserOfAMember) {
  with_space([]<class Space>(const Space& exec) {
    const ModelWithAPlan<Space> model{exec};
    EXPECT_EQ(model.plan.memory(), 2);
    EXPECT_EQ(model.delayed.memory(), 4);
  });
}

template <class View>
concept TakesTwoDelaysForThreeAxes = requires(View k) {
  VolterraKernel<double, 3, Kokkos::DefaultExecutionSpace>(k, {0, 2});
};
static_assert(!TakesTwoDelaysForThreeAxes<Kokkos::View<double***>>);

TEST_P(VolterraTerms, BasebandConjugatesTheLastFactor) {
  using Sample = std::complex<double>;
  const auto x = array_of<Sample>({Sample(1, 2)}, 1, 1);
  const std::array plain{Sample(1, 2), Sample(-3, 4), Sample(-11, -2)};
  const std::array conjugated{Sample(1, 2), Sample(5, 0), Sample(5, 10)};
  for (int order = 1; order <= 3; ++order) {
    Model<Sample> model = only<Sample>(order, {array_of<Sample>({1}, 1, 1, 1, 1)});
    EXPECT_EQ(one_shot(model, x)(0, 0), plain[order - 1]);
    model.baseband = true;
    EXPECT_EQ(one_shot(model, x)(0, 0), conjugated[order - 1]);
  }
}

TEST_P(VolterraTerms, IntegersWrapAround) {
  const auto cube = []<class T>(T x) {
    return one_shot(only<T>(3, {array_of<T>({1}, 1, 1, 1, 1)}), array_of<T>({x}, 1, 1))(0, 0);
  };
  EXPECT_EQ(cube(std::int32_t{-2000}), 589934592);
  EXPECT_EQ(cube(std::int64_t{3000001}), 8553282926299448385);
}

TEST_P(VolterraTerms, MatchesTheReferenceForAnySeries) {
  Random random(11);
  for_each_scalar([&]<class T>(T) {
    for (int trial = 0; trial < 40; ++trial) {
      SCOPED_TRACE(trial);
      const int channels = pick(random, 1, trial % 4 == 0 ? 9 : 2);
      const auto model = any_model<T>(random, channels, trial % 4 == 1 ? 22 : 8);
      const auto x = exact_values<T>(random, channels, pick(random, 0, 260));
      const auto mode = static_cast<VolterraMode>(pick(random, 0, 2));
      expect_exact(model, x, mode, any_layout(random));
    }
  });
}

TEST_P(VolterraTerms, MatchesTheReferenceForEachLengthOfRow) {
  Random random(12);
  for_each_scalar([&]<class T>(T) {
    for (const bool baseband : {false, true}) {
      Model<T> model{.terms = {}, .baseband = baseband};
      model.terms[2] = term<T>(random, {37, 37, 1});
      model.terms[3] = term<T>(random, {19, 19, 19});
      expect_exact(model, exact_values<T>(random, 1, 150), valid);
    }
    const auto x = exact_values<T>(random, 2, 101);
    for (int extent = 1; extent <= 36; ++extent)
      expect_exact(only(2, term<T>(random, {extent, 2, 1})), x, causal);
  });
}

TEST_P(VolterraTerms, MatchesTheReferenceForEachNumberOfOutputsToAThread) {
  Random random(18);
  for_each_scalar([&]<class T>(T) {
    // A GPU takes the number that makes each of many channels just fill a warp.
    for (const int outputs : {3, 9, 17, 21}) {
      SCOPED_TRACE(outputs);
      const int channels = on_gpu() ? 264 : 530 / outputs;
      Model<T> model = only(1, term<T>(random, {pick(random, 33, 64), 1, 1}, {}, channels));
      model.terms[0] = term<T>(random, {1, 1, 1});
      model.terms[3] = term<T>(random, {3, 4, 3});
      expect_exact(model, exact_values<T>(random, channels, 32 * outputs - 1), causal);
    }
  });
}

TEST_P(VolterraTerms, MatchesTheReferenceForDelayedBoxesThatAreNearlyCubes) {
  Random random(19);
  const auto on_scalar = [&]<class T>(T) {
    for (int trial = 0; trial < 4; ++trial) {
      const auto three = [&](int least, int most) {
        return Extents{pick(random, least, most), pick(random, least, most),
                       pick(random, least, most)};
      };
      const Extents extents = three(28, 38);
      expect_exact(only(3, term<T>(random, extents, three(0, 5))), exact_values<T>(random, 1, 60),
                   valid);
    }
  };
  on_scalar(float{});
  on_scalar(double{});
}

TEST_P(VolterraTerms, MatchesTheReferenceOverLongSpans) {
  Random random(13);
  const auto on_scalar = [&]<class T>(T) {
    const auto x = exact_values<T>(random, 1, 5200);
    Model<T> model = only(1, term<T>(random, {5000, 1, 1}, {3, 0, 0}));
    expect_exact(model, x, valid);
    model.terms[3] = term<T>(random, {3, 3, 3}, {4000, 4001, 4002});
    expect_exact(model, x, valid);
    model.terms[2] = term<T>(random, {20, 2, 1}, {0, 4500, 0});
    expect_exact(model, x, valid);
    for (const int delay : {1021, 1022, 2045, 2046, 5000})
      expect_exact(only(2, term<T>(random, {2, 3, 1}, {0, delay, 0})), x, causal);
  };
  on_scalar(double{});
  on_scalar(std::complex<double>{});
}

TEST_P(VolterraTerms, FarDelaysHaveAWindowForEachLevel) {
  Random random(20);
  for_each_scalar([&]<class T>(T) {
    const auto x = exact_values<T>(random, 2, 3240);
    const std::pair<Extents, Extents> kernels[] = {{{9, 9, 9}, {0, 2, 3100}},
                                                   {{6, 7, 7}, {3000, 0, 2999}},
                                                   {{3, 2, 4}, {0, 700, 3150}},
                                                   {{140, 2, 1}, {2900, 0, 1}},
                                                   {{1, 3, 135}, {3100, 5, 0}}};
    for (const auto& [extents, delay] : kernels) {
      Model<T> model = only(3, term<T>(random, extents, delay));
      model.baseband = pick(random, 0, 1) == 1;
      model.terms[1] = term<T>(random, {5, 1, 1}, {1500, 0, 0});
      expect_exact(model, x, valid, any_layout(random));
    }
    expect_exact(only(2, term<T>(random, {131, 150, 1}, {3090, 0, 0})), x, valid);
  });
}

TEST_P(VolterraTerms, ManyChannelsThatAreShortOrInterleavedShareATeam) {
  Random random(23);
  for_each_scalar([&]<class T>(T) {
    for (int trial = 0; trial < 12; ++trial) {
      SCOPED_TRACE(trial);
      const int channels = pick(random, 2, 70);
      const auto model = any_model<T>(random, channels, trial % 4 == 0 ? 11 : 4);
      const auto x = exact_values<T>(random, channels, pick(random, 2, trial % 3 == 0 ? 200 : 30));
      expect_exact(model, x, causal, trial % 2 == 0 ? Layout::left : any_layout(random));
    }
  });
}

TEST_P(VolterraTerms, ManyChannelsStreamInBlocksOfAFewSamples) {
  Random random(25);
  for_each_scalar([&]<class T>(T) {
    for (int trial = 0; trial < 8; ++trial) {
      SCOPED_TRACE(trial);
      const int channels = pick(random, 16, 50);
      Model<T> model = any_model<T>(random, channels, 4);
      if (trial < 2) model = only(3, term<T>(random, {1, 1, 1}));
      const auto x = exact_values<T>(random, channels, 30);
      const Layout layout = trial % 2 == 0 ? Layout::left : any_layout(random);
      EXPECT_TRUE(same(parts_of(streamed(model, x, {1, 3, 2, 19}, layout)),
                       parts_of(model.outputs(x, causal))));
    }
  });
}

TEST_P(VolterraTerms, SmallComplexCubesOfEverySide) {
  Random random(24);
  const auto on_scalar = [&]<class T>(T) {
    for (int side = 1; side <= 9; ++side) {
      for (const bool baseband : {false, true}) {
        Model<T> model{.terms = {}, .baseband = baseband};
        const int delay = side == 8 ? 248 : 2;
        model.terms[2] = term<T>(random, {side, side, 1}, {delay, delay, 0});
        model.terms[3] = term<T>(random, {side, side, side});
        for (const int samples : {2, side == 8 ? 700 : 90})
          expect_exact(model, exact_values<T>(random, 1, samples), causal);
      }
    }
  };
  on_scalar(Kokkos::complex<float>{});
  on_scalar(std::complex<double>{});
}

TEST_P(VolterraTerms, BlocksOfAnyLengthGiveTheWholeSignal) {
  Random random(14);
  for_each_scalar([&]<class T>(T) {
    for (int trial = 0; trial < 9; ++trial) {
      SCOPED_TRACE(trial);
      const int channels = pick(random, 1, 5);
      const auto model = any_model<T>(random, channels, trial < 3 ? 18 : 7);
      const auto x = exact_values<T>(random, channels, trial % 3 == 0 ? 40 : 300);
      const std::vector<std::vector<int>> lengths{{1}, {3, 0, 50, 1, 140}, {pick(random, 9, 40)}};
      EXPECT_TRUE(same(parts_of(streamed(model, x, lengths[trial % 3], any_layout(random))),
                       parts_of(model.outputs(x, causal))));
    }
  });
}

TEST_P(VolterraTerms, ANaNReachesOnlyTheOutputsThatUseIt) {
  Random random(15);
  const auto on_scalar = [&]<class T>(T) {
    for (int trial = 0; trial < 12; ++trial) {
      SCOPED_TRACE(trial);
      const auto model = any_model<T>(random, 2, trial % 2 == 0 ? 6 : 21);
      const auto x = exact_values<T>(random, 2, 140);
      x(trial % 2, pick(random, 0, 139)) = NAN;
      expect_exact(model, x, valid, any_layout(random));
    }
  };
  on_scalar(float{});
  on_scalar(double{});
}

TEST_P(VolterraTerms, APlanKeepsItsStreamThroughOtherCalls) {
  with_space([]<class Space>(const Space& exec) {
    const auto kernel = [&](double newest, double older) {
      return place(exec, array_of<double>({newest, older}, 2));
    };
    VolterraPlan<double, Space> plan(exec, {.constant = 0.5, .first = kernel(1, 10).view()});
    const auto y = place(exec, dirty<double>(1));
    const auto next = [&](VolterraPlan<double, Space>& filter, double sample) {
      filter.stream(exec, place(exec, array_of<double>({sample}, 1)).view(), y.view());
      return y.read()(0);
    };
    EXPECT_EQ(next(plan, 1), 1.5);
    plan.apply(exec, place(exec, array_of<double>({7, 8}, 2)).view(), y.view());
    EXPECT_EQ(y.read()(0), 78.5);
    EXPECT_EQ(next(plan, 2), 12.5);
    plan.set_coefficients(exec, {.constant = 0, .first = kernel(3, 100).view()});
    EXPECT_EQ(next(plan, 3), 209);
    VolterraPlan moved = std::move(plan);
    EXPECT_EQ(next(moved, 4), 312);
    moved.reset(exec);
    EXPECT_EQ(next(moved, 5), 15);
  });
}

TEST_P(VolterraTerms, NewCoefficientsReplaceAllTheOld) {
  Random random(16);
  with_space([&](const auto& exec) {
    for (int trial = 0; trial < 8; ++trial) {
      auto model = any_model<double>(random, 3, 20);
      VolterraPlan plan(exec, PlacedModel(exec, model, Layout::right).series);
      for (auto& part : model.terms) {
        if (part) part->kernels = mapped<double>(part->kernels, [](double k) { return 1 - k; });
      }
      plan.set_coefficients(exec, PlacedModel(exec, model, any_layout(random)).series);
      const auto x = exact_values<double>(random, 3, 50);
      const auto expected = model.outputs(x, full);
      const auto y = place(exec, dirty<double>(3, expected.extent(1)));
      plan.apply(exec, place(exec, x).view(), y.view(), full);
      EXPECT_TRUE(same(y.read(), expected)) << trial;
    }
  });
}

TEST_P(VolterraTerms, MemoryDoesNotGrowWithTheSignal) {
  Random random(17);
  const auto bytes = [&](int d, int samples) {
    const auto model = only(3, term<double>(random, {d, d, d}));
    const Events events = record([&] { one_shot(model, zeros<double>(1, samples)); });
    return events.bytes_under("karyon::volterra::");
  };
  EXPECT_EQ(bytes(20, 20), bytes(20, 5000));
  // These kernels are large enough to split, so on a GPU all have the same room for partial sums.
  EXPECT_EQ(bytes(30, 30), bytes(30, 5000));
  const auto folded_bytes = [](int d) { return sizeof(double) * d * (d + 1) * (d + 2) / 6; };
  EXPECT_LT(bytes(128, 128) - bytes(30, 30), (folded_bytes(128) - folded_bytes(30)) * 5 / 4);
}

TEST_P(VolterraTerms, RealAmplifierInBlocks) {
  KARYON_NEEDS_DATA();
  const std::string name = "volterra/amplifier_";
  Model<double> model;
  model.terms[1] = {array_of<double>(values(real_data<double, 1>(name + "k1")), 1, 12, 1, 1)};
  model.terms[2] = {array_of<double>(values(real_data<double, 2>(name + "k2")), 1, 12, 12, 1)};
  model.terms[3] = {array_of<double>(values(real_data<double, 3>(name + "k3")), 1, 12, 12, 12)};
  const auto x = values(real_data<double, 1>(name + "x"));
  auto y = values(streamed(model, array_of<double>(x, 1, x.size()), {4096, 1, 777}));
  y.erase(y.begin(), y.begin() + 11);
  std::vector<double> expected(y.size());
  for (const char* order : {"y1", "y2", "y3"}) {
    const auto part = real_data<double, 1>(name + order);
    for (std::size_t n = 0; n < expected.size(); ++n) expected[n] += part(n);
  }
  EXPECT_TRUE(within(y, expected, [](std::size_t) { return 1e-12; }));
}

}  // namespace
}  // namespace karyon::test
