#include "failing_allocator.hpp"

#include <karyon/detail/compiler.hpp>

#include <cstdlib>
#include <new>

namespace {

using Form = karyon::test::FailingAllocator::Form;

thread_local int allocations_left = -1;  // no limit
thread_local Form failing_form = Form::aligned;

[[maybe_unused]] bool allocation_fails(Form form) {
  if (form != failing_form || allocations_left < 0) return false;
  if (allocations_left == 0) return true;
  --allocations_left;
  return false;
}

}  // namespace

karyon::test::FailingAllocator::FailingAllocator(int allowed, Form form) {
  allocations_left = allowed;
  failing_form = form;
}
karyon::test::FailingAllocator::~FailingAllocator() { allocations_left = -1; }

// GPU compilers would take these for device functions too.
#if !defined(KARYON_DEVICE_PASS)

void* operator new(std::size_t bytes, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  if (allocation_fails(Form::aligned)) return nullptr;
  void* memory = nullptr;
  return posix_memalign(&memory, static_cast<std::size_t>(alignment), bytes) == 0 ? memory
                                                                                  : nullptr;
}

void* operator new(std::size_t bytes, std::align_val_t alignment) {
  void* const memory = operator new(bytes, alignment, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return allocation_fails(Form::plain) ? nullptr : std::malloc(bytes);
}

void* operator new(std::size_t bytes) {
  void* const memory = operator new(bytes, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t, const std::nothrow_t&) noexcept {
  std::free(memory);
}

#endif
