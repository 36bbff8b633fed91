// What every call promises about labels, instances, fences and memory, as Kokkos Tools sees it.
#include <karyon/karyon.hpp>

#include "support/arrays.hpp"
#include "support/back_ends.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

class Contract : public OnEverySpace {
 protected:
  /// Calls `body` with an instance that is not the default one.
  template <class Body>
  static void with_own_instance(const Body& body) {
    with_space([&](const auto& space) {
      const auto exec = Kokkos::Experimental::partition_space(space, std::vector{1})[0];
      body(exec);
      exec.fence();
    });
  }

  template <class Space>
  static void expect_promises(const Space& exec, const std::string& family,
                              const std::function<void()>& call, bool waits = false) {
    call();  // Kokkos sets up its own buffers at first use
    const Events events = record(call);
    exec.fence();
    check_events(events, Kokkos::Tools::Experimental::device_id(exec),
                 "karyon::" + family + "::", waits);
  }

  template <class Space>
  static void expect_a_plans_promises(const Space& exec, const std::string& family,
                                      const std::function<void()>& call) {
    expect_promises(exec, family, call);
    const Events events = record(call);
    exec.fence();
    EXPECT_TRUE(events.allocations.empty() && events.fences.empty());
  }

  static void check_events(const Events& events, std::uint32_t instance, const std::string& prefix,
                           bool waits) {
    for (const auto* list : {&events.kernels, &events.regions, &events.allocations}) {
      for (const Event& event : *list) EXPECT_TRUE(event.label.starts_with(prefix)) << event.label;
    }
    for (const auto* list : {&events.kernels, &events.fences}) {
      for (const Event& event : *list) EXPECT_EQ(event.instance, instance) << event.label;
    }
    EXPECT_FALSE(events.kernels.empty());
    EXPECT_EQ(events.regions.size(), 1U);
    EXPECT_EQ(events.open_regions, 0);
    EXPECT_EQ(events.bytes_held, 0);
    // HIP and SYCL wait for the instance before they free a workspace.
    const bool waits_to_free = on_gpu() && GetParam() != "Cuda";
    EXPECT_TRUE(waits || waits_to_free || events.fences.empty()) << events.fences[0].label;
  }
};

KARYON_ON_EVERY_SPACE(Contract);

TEST_P(Contract, TheRecorderTellsAGlobalFenceFromOneOnAnInstance) {
  with_own_instance([](const auto& exec) {
    const std::uint32_t instance = Kokkos::Tools::Experimental::device_id(exec);
    EXPECT_EQ(record([&] { exec.fence(); }).fences.at(0).instance, instance);
    EXPECT_NE(record([] { Kokkos::fence(); }).fences.at(0).instance, instance);
  });
}

TEST_P(Contract, Histogram) {
  with_own_instance([](const auto& exec) {
    for (const int size : {0, 50000}) {
      const auto samples = place(exec, counting<float>(0, size));
      expect_promises(
          exec, "histogram", [&] { fit_axis(exec, samples.view(), 10); }, true);
      for (const UniformAxis axis : {UniformAxis(10, 0, 1), {100000, 0, 1}, {10, 0, 1e-317}}) {
        const auto counts = place(exec, zeros<std::uint64_t>(axis.bins()));
        expect_promises(exec, "histogram",
                        [&] { histogram(exec, samples.view(), axis, counts.view()); });
        expect_promises(exec, "histogram", [&] {
          histogram(exec, samples.view(), axis, counts.view(), HistogramMethod::two_level);
        });
      }
      const auto counts = place(exec, zeros<std::uint64_t>(10));
      expect_promises(
          exec, "histogram",
          [&] { histogram(exec, samples.view(), LogAxis(10, 1, 2), counts.view()); }, true);
    }
  });
}

TEST_P(Contract, AnAccumulatingHistogramNeitherAllocatesNorWaits) {
  with_own_instance([](const auto& exec) {
    const auto samples = place(exec, counting<float>(0, 50000));
    const auto density = place(exec, zeros<double>(30000));
    for (const auto method :
         {HistogramMethod::scratch, HistogramMethod::scatter, HistogramMethod::two_level}) {
      karyon::Histogram counted(exec, LogAxis(30000, 1, 1e5),
                                {.method = method, .samples_per_fill = 20000});
      const auto filler = counted.filler(exec);
      const std::vector<std::function<void()>> calls{
          [&] { counted.fill(exec, samples.view()); }, [&] { counted.merge(exec, counted); },
          [&] { counted.density(exec, density.view()); }, [&] { counted.reset(exec); }};
      for (const auto& call : calls) expect_promises(exec, "histogram", call);
      const Events events = record([&] {
        for (const auto& call : calls) call();
        counted.collect(exec, filler);
      });
      EXPECT_TRUE(events.allocations.empty() && events.fences.empty());
      exec.fence();
    }
  });
}

TEST_P(Contract, Cholesky) {
  with_own_instance([](const auto& exec) {
    for (const int n : {0, 5, 20, 130}) {
      const auto a = place(exec, zeros<double>(3, n, n));
      const auto info = place(exec, zeros<int>(3));
      expect_promises(exec, "cholesky",
                      [&] { cholesky_invert(exec, a.view(), a.view(), info.view()); });
      const auto b = place(exec, zeros<double>(3, n));
      expect_promises(exec, "cholesky",
                      [&] { cholesky_solve(exec, a.view(), b.view(), b.view(), info.view()); });
    }
  });
}

TEST_P(Contract, Volterra) {
  with_own_instance([](const auto& exec) {
    const auto x = place(exec, zeros<double>(100));
    const auto y = place(exec, zeros<double>(81));
    for (const int extent : {0, 1, 20}) {
      const auto kernel = place(exec, zeros<double>(20, extent, extent));
      expect_promises(exec, "volterra", [&] { volterra(exec, x.view(), kernel.view(), y.view()); });
    }
  });
}

TEST_P(Contract, AVolterraPlanNeitherAllocatesNorWaits) {
  with_own_instance([]<class Space>(const Space& exec) {
    const auto x = place(exec, zeros<double>(200));
    const auto y = place(exec, zeros<double>(200));
    for (const int d : {3, 30}) {
      const auto kernel = place(exec, zeros<double>(d, d, d));
      const VolterraSeries<double, Space> series{.constant = 1, .third = kernel.view()};
      VolterraPlan plan(exec, series);
      const std::vector<std::function<void()>> calls{
          [&] { plan.apply(exec, x.view(), y.view(), VolterraMode::causal); },
          [&] { plan.stream(exec, x.view(), y.view()); },
          [&] { plan.set_coefficients(exec, series); }, [&] { plan.reset(exec); }};
      for (const auto& call : calls) expect_a_plans_promises(exec, "volterra", call);
    }
  });
}

TEST_P(Contract, Conv2d) {
  with_own_instance([](const auto& exec) {
    for (const int channels : {0, 2}) {
      const auto x = place(exec, zeros<float>(2, channels, 9, 9));
      const auto w = place(exec, zeros<float>(3, channels, 3, 3));
      const auto y = place(exec, zeros<float>(2, 3, 7, 7));
      expect_promises(exec, "conv2d", [&] { conv2d(exec, x.view(), w.view(), y.view()); });
    }
  });
}

TEST_P(Contract, AConv2dPlanNeitherAllocatesNorWaits) {
  with_own_instance([]<class Space>(const Space& exec) {
    const auto x = place(exec, zeros<float>(2, 2, 9, 9));
    const auto w = place(exec, zeros<float>(3, 2, 3, 3));
    const auto y = place(exec, zeros<float>(2, 3, 7, 7));
    for (const auto method : {Conv2dMethod::direct, Conv2dMethod::implicit_gemm}) {
      Conv2dPlan<float, Space> plan(exec, w.view(), {.method = method});
      expect_a_plans_promises(exec, "conv2d", [&] { plan.apply(exec, x.view(), y.view()); });
      expect_a_plans_promises(exec, "conv2d", [&] { plan.set_filter(exec, w.view()); });
    }
  });
}

TEST_P(Contract, Polynomial) {
  with_own_instance([](const auto& exec) {
    for (const int n : {4, 1024, 16384}) {
      const auto a = place(exec, zeros<std::uint32_t>(3, n));
      const auto c = place(exec, zeros<std::uint32_t>(3, n));
      expect_promises(exec, "polynomial",
                      [&] { negacyclic_multiply(exec, a.view(), a.view(), c.view()); });
      expect_promises(exec, "polynomial", [&] {
        negacyclic_multiply(exec, a.view(), a.view(), c.view(), Modulus{998244353});
      });
    }
  });
}

TEST_P(Contract, PolynomialPlansNeitherAllocateNorWait) {
  with_own_instance([]<class Space>(const Space& exec) {
    using Word = std::uint64_t;
    for (const int n : {4, 1024, 16384}) {
      const auto a = place(exec, zeros<Word>(3, n));
      const auto c = place(exec, zeros<Word>(3, n));
      const auto operand = place(exec, zeros<Word>(n));
      NegacyclicPlan<Word, Space> plan(exec, n);
      PreparedOperand<Word, Space> prepared(exec, plan, operand.view());
      NegacyclicNttPlan<Space> ntt(exec, n);
      const std::vector<std::function<void()>> calls{
          [&] { plan.multiply(exec, a.view(), a.view(), c.view()); },
          [&] { plan.multiply(exec, prepared, a.view(), c.view()); },
          [&] { prepared.set(exec, plan, operand.view()); },
          [&] { ntt.forward(exec, a.view(), c.view()); },
          [&] { ntt.inverse(exec, a.view(), c.view()); },
          [&] { ntt.multiply_add(exec, a.view(), a.view(), c.view()); }};
      for (const auto& call : calls) expect_a_plans_promises(exec, "polynomial", call);
    }
  });
}

}  // namespace
}  // namespace karyon::test
