#include "core/workspace.hpp"

#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <new>

#include "backend/spaces.hpp"

namespace karyon::detail {
namespace {

constexpr std::align_val_t host_alignment{128};

#ifdef KOKKOS_ENABLE_CUDA

/// Karyon's stream-ordered pool on a device, or null if the device has no pools. cudaFree would
/// wait for every stream, and would take longer than most small calls.
cudaMemPool_t pool_of(int device) {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  const std::lock_guard lock(mutex);
  if (const auto found = pools.find(device); found != pools.end()) return found->second;

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  cudaMemPool_t pool = nullptr;
  if (cudaMemPoolCreate(&pool, &properties) != cudaSuccess) {
    static_cast<void>(cudaGetLastError());
    return pools[device] = nullptr;
  }
  // Enough for a histogram of many bins, which would otherwise spend half its time mapping memory.
  std::uint64_t bytes_kept_between_calls = 192 << 20;
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes_kept_between_calls);
  Kokkos::push_finalize_hook([pool] { cudaMemPoolDestroy(pool); });
  return pools[device] = pool;
}

void* allocate_on_device(const Kokkos::Cuda& space, std::size_t bytes, bool pooled) {
  void* data = nullptr;
  cudaSetDevice(space.cuda_device());
  const cudaMemPool_t pool = pooled ? pool_of(space.cuda_device()) : nullptr;
  const cudaError_t status = pool != nullptr
                                 ? cudaMallocFromPoolAsync(&data, bytes, pool, space.cuda_stream())
                                 : cudaMalloc(&data, bytes);
  if (status != cudaSuccess) {
    static_cast<void>(cudaGetLastError());
    throw std::bad_alloc();
  }
  return data;
}

void free_on_device(const Kokkos::Cuda& space, void* data, std::size_t /*bytes*/, bool pooled) {
  if (pooled && pool_of(space.cuda_device()) != nullptr) {
    cudaFreeAsync(data, space.cuda_stream());
  } else {
    cudaFree(data);
  }
}

#else

void* allocate_on_device(const DeviceSpace& space, std::size_t bytes, bool /*pooled*/) {
  return DeviceSpace::memory_space().allocate(space, "karyon::core::workspace", bytes);
}

void free_on_device(const DeviceSpace& space, void* data, std::size_t bytes, bool /*pooled*/) {
  space.fence(for_tools("karyon::core::free_workspace"));
  DeviceSpace::memory_space().deallocate("karyon::core::workspace", data, bytes);
}

#endif

Kokkos::Tools::SpaceHandle memory_of(Executor exec) {
  return with_space(exec, []<class Space>(const Space&) {
    return Kokkos::Tools::make_space_handle(Space::memory_space::name());
  });
}

template <class To, class From>
void copy_and_wait(const DeviceSpace& space, const char* label, void* to, const void* from,
                   std::size_t bytes) {
  Kokkos::deep_copy(space, Kokkos::View<char*, To>(static_cast<char*>(to), bytes),
                    Kokkos::View<const char*, From>(static_cast<const char*>(from), bytes));
  space.fence(for_tools(label));
}

}  // namespace

Allocation::Allocation(Executor exec, const char* label, std::size_t bytes, Use use)
    : exec_(exec), label_(label), bytes_(bytes), pooled_(use == Use::in_kernels) {
  if (bytes == 0) return;
  data_ = exec.kind == Executor::Kind::device
              ? allocate_on_device(device_space(exec), bytes, pooled_)
              : ::operator new(bytes, host_alignment);
  if (Kokkos::Tools::profileLibraryLoaded()) {
    Kokkos::Tools::allocateData(memory_of(exec), label, data_, bytes);
  }
}

Allocation::~Allocation() {
  if (data_ == nullptr) return;
  if (Kokkos::Tools::profileLibraryLoaded()) {
    Kokkos::Tools::deallocateData(memory_of(exec_), label_, data_, bytes_);
  }
  if (exec_.kind == Executor::Kind::device) {
    free_on_device(device_space(exec_), data_, bytes_, pooled_);
  } else {
    ::operator delete(data_, host_alignment);  // host kernels end before their launch returns
  }
}

void upload(Executor exec, void* to, const void* from, std::size_t bytes) {
  copy_and_wait<DeviceSpace::memory_space, Kokkos::HostSpace>(
      device_space(exec), "karyon::core::upload", to, from, bytes);
}

void download(Executor exec, void* to, const void* from, std::size_t bytes) {
  if (exec.kind != Executor::Kind::device) {
    wait_for(exec, "karyon::core::download");
    std::memcpy(to, from, bytes);
    return;
  }
  copy_and_wait<Kokkos::HostSpace, DeviceSpace::memory_space>(
      device_space(exec), "karyon::core::download", to, from, bytes);
}

}  // namespace karyon::detail
