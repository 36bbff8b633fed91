#include "failing_allocator.hpp"

#include <cstdlib>
#include <new>

namespace {

thread_local int allocations_left = -1;  // no limit

}  // namespace

karyon::test::FailingAllocator::FailingAllocator(int allowed) { allocations_left = allowed; }
karyon::test::FailingAllocator::~FailingAllocator() { allocations_left = -1; }

// GPU compilers would take these for device functions too.
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)

void* operator new(std::size_t bytes, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  if (allocations_left == 0) return nullptr;
  if (allocations_left > 0) --allocations_left;
  void* memory = nullptr;
  return posix_memalign(&memory, static_cast<std::size_t>(alignment), bytes) == 0 ? memory
                                                                                  : nullptr;
}

void* operator new(std::size_t bytes, std::align_val_t alignment) {
  void* const memory = operator new(bytes, alignment, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t, const std::nothrow_t&) noexcept {
  std::free(memory);
}

#endif
