#pragma once

#include <pthread.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

namespace karyon::test {

/// Runs `call` on a new thread, and returns how far below its start it wrote on the stack.
inline std::size_t stack_bytes_of(const std::function<void()>& call) {
  constexpr char paint = 0x5a;
  std::vector<char> stack(std::size_t{4} << 20, paint);
  struct Job {
    const std::function<void()>& call;
    const char* start;
  } job{call, nullptr};
  const auto run = [](void* argument) -> void* {
    Job& own = *static_cast<Job*>(argument);
    own.start = static_cast<const char*>(__builtin_frame_address(0));
    own.call();
    return nullptr;
  };

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  pthread_t thread;
  pthread_create(&thread, &attributes, run, &job);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return job.start - &*std::ranges::find_if(stack, [](char byte) { return byte != paint; });
}

}  // namespace karyon::test
