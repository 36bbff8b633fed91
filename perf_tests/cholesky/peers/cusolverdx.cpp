// cuSolverDx's potrf, inside a kernel that moves the matrices through shared memory. It is compiled
// when it is needed, in several shapes, of which the fastest is timed.
#include <libcusolverdx.h>
#include <nvJitLink.h>
#include <nvrtc.h>

#include <future>

#include "cholesky/peers/cholesky_peer.hpp"
#include "common/timing.hpp"
#include "perf/cuda_peer.hpp"

namespace karyon::perf {
namespace {

/// Like Karyon, it reads one triangle and writes the whole factor. Fortran order is cuSolverDx's
/// faster one, so that its lower factor is our upper one.
constexpr const char* dx_kernel = R"(
extern "C" __device__ void potrf(double* matrices, int* info);

extern "C" __global__ void __launch_bounds__(THREADS)
factor(const double* a, double* l, int* info, long long batch) {
  extern __shared__ __align__(16) double held[];
  __shared__ int status[TOGETHER];
  constexpr int entries = TOGETHER * N * N;
  const long long first = min((long long)blockIdx.x * TOGETHER, batch - TOGETHER);
  a += first * N * N;
  l += first * N * N;
#pragma unroll 8
  for (int k = threadIdx.x; k < entries; k += THREADS) {
    const unsigned to = __cvta_generic_to_shared(held + k / N * PITCH + k % N);
    if (k % N >= k / N % N) asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(to), "l"(a + k));
  }
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  potrf(held, status);
  __syncthreads();
#pragma unroll 8
  for (int k = threadIdx.x; k < entries; k += THREADS)
    l[k] = k % N >= k / N % N ? held[k / N * PITCH + k % N] : 0;
  if (threadIdx.x < TOGETHER) info[first + threadIdx.x] = status[threadIdx.x];
})";

struct DxShape {
  int n;
  int pitch;
  int together;  ///< matrices in a block
  int threads;
  int architecture;

  [[nodiscard]] int shared_bytes() const { return together * n * pitch * int{sizeof(double)}; }
};

/// What a library hands over by one call for its size, and one for its bytes.
template <class Size, class Copy>
std::vector<char> bytes_from(const Size& size, const Copy& copy) {
  std::size_t count = 0;
  succeed(size(&count));
  std::vector<char> bytes(count);
  succeed(copy(count, bytes.data()));
  return bytes;
}

void link_solver(nvJitLinkHandle link, const DxShape& shape) {
  cusolverdxDescriptor solver = 0;
  succeed(cusolverdxCreateDescriptor(&solver));
  for (const auto& [name, value] : std::initializer_list<std::pair<cusolverdxOperatorType, int>>{
           {CUSOLVERDX_OPERATOR_FUNCTION, CUSOLVERDX_FUNCTION_POTRF},
           {CUSOLVERDX_OPERATOR_API, CUSOLVERDX_API_SMEM},
           {CUSOLVERDX_OPERATOR_EXECUTION, COMMONDX_EXECUTION_BLOCK},
           {CUSOLVERDX_OPERATOR_TYPE, CUSOLVERDX_TYPE_REAL},
           {CUSOLVERDX_OPERATOR_PRECISION, COMMONDX_PRECISION_F64},
           {CUSOLVERDX_OPERATOR_FILL_MODE, CUSOLVERDX_FILL_MODE_LOWER},
           {CUSOLVERDX_OPERATOR_SM, 10 * shape.architecture},
           {CUSOLVERDX_OPERATOR_BATCHES_PER_BLOCK, shape.together}})
    succeed(cusolverdxSetOperatorInt64(solver, name, value));
  const auto set = [&](cusolverdxOperatorType name, std::initializer_list<long long> values) {
    succeed(cusolverdxSetOperatorInt64s(solver, name, values.size(), values.begin()));
  };
  set(CUSOLVERDX_OPERATOR_ARRANGEMENT, {CUSOLVERDX_ARRANGEMENT_COL_MAJOR});
  set(CUSOLVERDX_OPERATOR_SIZE, {shape.n});
  set(CUSOLVERDX_OPERATOR_LEADING_DIMENSION, {shape.pitch});
  set(CUSOLVERDX_OPERATOR_BLOCK_DIM, {shape.threads, 1, 1});
  succeed(cusolverdxSetOptionStr(solver, COMMONDX_OPTION_SYMBOL_NAME, "potrf"));
  const auto code = bytes_from(std::bind_front(cusolverdxGetLTOIRSize, solver),
                               std::bind_front(cusolverdxGetLTOIR, solver));
  const auto library = bytes_from(std::bind_front(cusolverdxGetUniversalFATBINSize, solver),
                                  std::bind_front(cusolverdxGetUniversalFATBIN, solver));
  succeed(cusolverdxDestroyDescriptor(solver));
  succeed(nvJitLinkAddData(link, NVJITLINK_INPUT_ANY, code.data(), code.size(), "potrf"));
  succeed(nvJitLinkAddData(link, NVJITLINK_INPUT_ANY, library.data(), library.size(), "library"));
}

void link_kernel(nvJitLinkHandle link, const DxShape& shape, const std::string& target) {
  const std::string source =
      check::text("constexpr int N = ", shape.n, ", PITCH = ", shape.pitch,
                  ", TOGETHER = ", shape.together, ", THREADS = ", shape.threads, ";", dx_kernel);
  nvrtcProgram program = nullptr;
  succeed(nvrtcCreateProgram(&program, source.c_str(), "factor", 0, nullptr, nullptr));
  const std::array flags{target.c_str(), "-dlto", "-rdc=true"};
  succeed(nvrtcCompileProgram(program, flags.size(), flags.data()));
  const auto code = bytes_from(std::bind_front(nvrtcGetLTOIRSize, program),
                               [&](std::size_t, char* to) { return nvrtcGetLTOIR(program, to); });
  succeed(nvrtcDestroyProgram(&program));
  succeed(nvJitLinkAddData(link, NVJITLINK_INPUT_ANY, code.data(), code.size(), "factor"));
}

std::vector<char> cubin_of(const DxShape& shape) {
  const std::string target = check::text("-arch=sm_", shape.architecture);
  std::array flags{target.c_str(), "-lto"};
  nvJitLinkHandle link = nullptr;
  succeed(nvJitLinkCreate(&link, flags.size(), flags.data()));
  link_solver(link, shape);
  link_kernel(link, shape, target);
  succeed(nvJitLinkComplete(link));
  auto cubin = bytes_from(std::bind_front(nvJitLinkGetLinkedCubinSize, link),
                          [&](std::size_t, char* to) { return nvJitLinkGetLinkedCubin(link, to); });
  succeed(nvJitLinkDestroy(&link));
  return cubin;
}

/// A block has one matrix, or one for each warp, or for each of a few threads.
std::vector<DxShape> shapes_to_try(int n, Index batch, const cudaDeviceProp& gpu) {
  std::vector<DxShape> shapes;
  for (int pitch = n; pitch <= (n | 1); ++pitch) {
    for (const auto& [together, threads] : std::initializer_list<std::pair<int, int>>{{1, 32},
                                                                                      {1, 64},
                                                                                      {1, 128},
                                                                                      {1, 256},
                                                                                      {1, 512},
                                                                                      {2, 64},
                                                                                      {4, 128},
                                                                                      {8, 128},
                                                                                      {16, 128}}) {
      const DxShape shape{n, pitch, together, threads, 10 * gpu.major + gpu.minor};
      const int entries = together * n * n / threads;  // of a thread; many take long to compile
      if (entries >= 4 && entries <= 160 && batch >= together &&
          shape.shared_bytes() + 1024UL <= gpu.sharedMemPerBlockOptin)
        shapes.push_back(shape);
    }
  }
  return shapes;
}

std::function<void()> launcher(check::CholeskyWorkload<double>& work, const DxShape& shape,
                               const std::vector<char>& cubin) {
  cudaLibrary_t handle = nullptr;
  succeed(cudaLibraryLoadData(&handle, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  const std::shared_ptr<CUlib_st> library(handle, cudaLibraryUnload);
  cudaKernel_t kernel = nullptr;
  succeed(cudaLibraryGetKernel(&kernel, handle, "factor"));
  succeed(cudaFuncSetAttribute(static_cast<const void*>(kernel),
                               cudaFuncAttributeMaxDynamicSharedMemorySize, shape.shared_bytes()));
  return [&work, shape, kernel, library] {
    auto [a, l, info] = std::tuple(work.matrices.data(), work.results.data(), work.info.data());
    std::array arguments{static_cast<void*>(&a), static_cast<void*>(&l), static_cast<void*>(&info),
                         static_cast<void*>(&work.batch)};
    const dim3 blocks((work.batch + shape.together - 1) / shape.together);
    succeed(cudaLaunchKernel(static_cast<const void*>(kernel), blocks, dim3(shape.threads),
                             arguments.data(), shape.shared_bytes(), timed_stream()));
  };
}

Contender prepare_cusolverdx(check::CholeskyWorkload<double>& work) {
  int device = 0;
  cudaDeviceProp gpu{};
  succeed(cudaGetDevice(&device));
  succeed(cudaGetDeviceProperties(&gpu, device));
  const std::vector<DxShape> shapes = shapes_to_try(work.n, work.batch, gpu);
  std::vector<std::future<std::vector<char>>> cubins;
  cubins.reserve(shapes.size());
  for (const DxShape& shape : shapes)
    cubins.push_back(std::async(std::launch::async, cubin_of, shape));
  for (const auto& cubin : cubins) cubin.wait();

  std::function<void()> fastest;
  double least = HUGE_VAL;
  for (std::size_t k = 0; k < shapes.size(); ++k) {
    const auto run = launcher(work, shapes[k], cubins[k].get());
    if (const double seconds = check::median_seconds(run, 0.005); seconds < least) {
      least = seconds;
      fastest = run;
    }
  }
  return {fastest, [&work] { return triangle_error(work, false); }, work.tolerance};
}

const bool cusolverdx_added = add_peer<check::CholeskyWorkload<double>>(
    "cusolverdx",
    [](const check::CholeskyShape& shape) {
      return factors_aos(shape) && shape.stored == check::Stored::whole && shape.n >= 16 &&
             shape.n <= 128 && shape.batch > 1;
    },
    prepare_cusolverdx);

}  // namespace
}  // namespace karyon::perf
