#include "backend/first_launch.hpp"

#include <mutex>
#include <utility>

namespace karyon::detail {
namespace {

constinit const FirstLaunch* newest_first_launch = nullptr;

}  // namespace

FirstLaunch::FirstLaunch(void (*launch)(Executor)) noexcept
    : launch_(launch), next_(std::exchange(newest_first_launch, this)) {}

void make_first_launches(Executor exec) {
  if (exec.kind != Executor::Kind::device) return;
  static std::mutex mutex;
  static const FirstLaunch* newest_made = nullptr;  // a family's library may be loaded later
  const std::lock_guard lock(mutex);
  for (const FirstLaunch* file = newest_first_launch; file != newest_made; file = file->next_)
    file->launch_(exec);
  newest_made = newest_first_launch;
}

}  // namespace karyon::detail
