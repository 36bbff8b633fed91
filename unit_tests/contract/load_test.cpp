// The calls as a busy program makes them: from two threads, short of memory or stack, and in a
// graph.
#include <future>
#include <set>

#include "contract/every_call.hpp"
#include "contract/failing_allocator.hpp"
#include "contract/stack_meter.hpp"
#include "support/back_ends.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

using Result = std::vector<std::byte>;

Result result_of(const Call& call) {
  call.run();
  return call.take_result();
}

bool is_untouched(const Result& result) {
  return result == Result(result.size(), std::byte{Call::spoiled});
}

class UnderLoad : public OnEverySpace {
 protected:
  /// Each instance has its own calls, on other inputs.
  static std::vector<std::vector<Call>> calls_on_instances(int count) {
    std::vector<std::vector<Call>> lists;
    with_space([&](const auto& space) {
      for (const auto& exec : Kokkos::Experimental::partition_space(space, std::vector(count, 1)))
        lists.push_back(EveryCall(exec, static_cast<int>(lists.size())).calls);
    });
    return lists;
  }

  static std::vector<Call> every_call() { return calls_on_instances(1)[0]; }

  /// Fails each allocation of each call in turn, and returns the calls that have any.
  static std::set<std::string> expect_failures_to_write_nothing(FailingAllocator::Form form) {
    std::set<std::string> failed;
    for (const Call& call : every_call()) {
      const Result expected = result_of(call);
      for (int allowed = 0;; ++allowed) {
        try {
          const FailingAllocator allocator(allowed, form);
          call.run();
          break;
        } catch (const std::exception&) {
          failed.insert(call.name);
          EXPECT_TRUE(is_untouched(call.take_result())) << call.name << ", " << allowed;
        }
      }
      EXPECT_TRUE(call.take_result() == expected) << call.name;
    }
    return failed;
  }
};

KARYON_ON_EVERY_SPACE(UnderLoad);

TEST_P(UnderLoad, TwoThreadsOnTheirOwnInstancesGetTheResultsOfOne) {
  if (GetParam() == "Threads" ||
      (GetParam() == "OpenMP" && Kokkos::DefaultHostExecutionSpace().concurrency() < 2))
    GTEST_SKIP() << "this space cannot be split";
  const auto lists = calls_on_instances(2);
  const auto results_of = [](const std::vector<Call>& calls) {
    std::vector<Result> results;
    std::transform(calls.begin(), calls.end(), std::back_inserter(results), result_of);
    return results;
  };
  const std::array alone{results_of(lists[0]), results_of(lists[1])};
  const auto repeat = [&](int thread) {
    for (int round = 0; round < 3; ++round)
      EXPECT_TRUE(results_of(lists[thread]) == alone.at(thread));
  };
  auto other = std::async(std::launch::async, repeat, 1);
  repeat(0);
  other.get();
}

TEST_P(UnderLoad, PlansNeitherAllocateNorWait) {
  const std::vector<Call> calls = every_call();
  for (const Call& call : calls) {
    if (!call.planned) continue;
    EXPECT_FALSE(is_untouched(result_of(call)))
        << call.name;  // Kokkos sets up its buffers at first use
    const Events events = record([&] {
      const FailingAllocator no_memory(0);
      call.run();
    });
    EXPECT_TRUE(events.allocations.empty() && events.fences.empty()) << call.name;
    call.take_result();
  }
}

TEST_P(UnderLoad, AFailedAllocationThrowsAndWritesNothing) {
  if (on_gpu()) GTEST_SKIP() << "AFullGpu covers device memory";
  EXPECT_EQ(expect_failures_to_write_nothing(FailingAllocator::Form::aligned),
            (std::set<std::string>{"cholesky_invert", "conv2d", "conv3d_adjoint",
                                   "conv3d_filter_gradient", "fit_memory_polynomial", "histogram",
                                   "memory_polynomial", "negacyclic_multiply",
                                   "negacyclic_multiply under a basis", "volterra"}));
}

TEST_P(UnderLoad, SoDoesAFailedSmallAllocation) {
  if (GetParam() == "Threads") GTEST_SKIP() << "this space allocates for every launch";
  EXPECT_TRUE(expect_failures_to_write_nothing(FailingAllocator::Form::plain).contains("volterra"));
}

TEST_P(UnderLoad, NoCallNeedsMoreThan64kBOfStack) {
  if (GetParam() == "Threads") GTEST_SKIP() << "this space serves only the main thread";
  // The calling thread takes a share of every host kernel, so its stack stands for all.
  for (const Call& call : every_call()) {
    const Result expected = result_of(call);
    EXPECT_LT(stack_bytes_of(call.run), 64000U) << call.name;
    EXPECT_TRUE(call.take_result() == expected) << call.name;
  }
}

TEST_P(UnderLoad, APlanOutlivesTheFailureOfItsReplacement) {
  if (on_gpu()) GTEST_SKIP() << "AFullGpu covers device memory";
  with_space([]<class Space>(const Space& exec) {
    const auto a = place(exec, counting<int>(1, 1, 4));
    const auto b = place(exec, counting<int>(5, 1, 4));
    const auto c = place(exec, dirty<int>(1, 4));
    NegacyclicPlan<int, Space> plan(exec, 4);
    {
      const FailingAllocator no_memory(0);
      EXPECT_THROW((plan = NegacyclicPlan<int, Space>(exec, 1024)), std::exception);
    }
    plan.multiply(exec, a.view(), b.view(), c.view());
    EXPECT_EQ(values(c.read()), (std::vector{-56, -36, 2, 60}));
  });
}

TEST_P(UnderLoad, AFullGpuMakesCallsThrowAndLeavesPlansUsable) {
  if (!on_gpu() || std::getenv("KARYON_LARGE_TESTS") == nullptr)
    GTEST_SKIP() << "it takes all memory of a GPU; set KARYON_LARGE_TESTS to run it";
  const Kokkos::DefaultExecutionSpace exec;
  const std::vector<Call> calls = every_call();
  std::vector<Result> expected;
  std::transform(calls.begin(), calls.end(), std::back_inserter(expected), result_of);
  // The repacked copy of this filter is more than the pool keeps.
  const Kokkos::View<float****> x("x", 1, 8192, 1, 1);
  const Kokkos::View<float****> w("w", 8192, 8192, 1, 1);
  const auto y = place(exec, dirty<float>(1, 8192, 1, 1));

  std::vector<Kokkos::View<char*>> hoard;
  for (std::size_t bytes = std::size_t{1} << 36; bytes >= 1 << 22;) {
    try {
      hoard.emplace_back(Kokkos::view_alloc(Kokkos::WithoutInitializing, "hoard"), bytes);
    } catch (const std::exception&) {
      bytes /= 2;
    }
  }
  EXPECT_THROW(conv2d(exec, x, w, y.view()), std::bad_alloc);
  EXPECT_THROW(NegacyclicPlan<int>(exec, 65536), std::exception);
  for (std::size_t i = 0; i < calls.size(); ++i)
    EXPECT_TRUE(!calls[i].planned || result_of(calls[i]) == expected[i]) << calls[i].name;
  hoard.clear();
  EXPECT_TRUE(same(y.read(), dirty<float>(1, 8192, 1, 1)));
  conv2d(exec, x, w, y.view());
  EXPECT_TRUE(same(y.read(), zeros<float>(1, 8192, 1, 1)));
}

#ifdef KOKKOS_ENABLE_CUDA
/// Under ctest it has a process of its own, in which no kernel has run before.
TEST(CudaGraph, CapturesTheFirstCallOfEveryPlan) {
  const Kokkos::Cuda exec =
      Kokkos::Experimental::partition_space(Kokkos::Cuda(), std::vector{1})[0];
  for (const Call& call : EveryCall(exec, 0).calls) {
    if (!call.planned) continue;
    call.take_result();
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(exec.cuda_stream(), cudaStreamCaptureModeGlobal), cudaSuccess);
    call.run();
    ASSERT_EQ(cudaStreamEndCapture(exec.cuda_stream(), &graph), cudaSuccess) << call.name;
    ASSERT_EQ(cudaGraphInstantiate(&ready, graph, nullptr, nullptr, 0), cudaSuccess);
    EXPECT_TRUE(is_untouched(call.take_result())) << call.name << " ran outside the graph";
    const Result expected = result_of(call);
    for (int replay = 0; replay < 2; ++replay) {
      ASSERT_EQ(cudaGraphLaunch(ready, exec.cuda_stream()), cudaSuccess);
      EXPECT_TRUE(call.take_result() == expected) << call.name;
    }
    cudaGraphExecDestroy(ready);
    cudaGraphDestroy(graph);
  }
}
#endif

}  // namespace
}  // namespace karyon::test
