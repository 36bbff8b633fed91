#include "support/first_launch.hpp"

#include <mutex>
#include <utility>

namespace karyon::detail {
namespace {

constinit const FirstLaunch* newest_first_launch = nullptr;

}  // namespace

FirstLaunch::FirstLaunch(void (*launch)(Executor)) noexcept
    : launch_(launch), next_(std::exchange(newest_first_launch, this)) {}

void FirstLaunch::make_all(Executor exec) {
  if (exec.kind != Executor::Kind::device) return;
  static std::once_flag made;
  std::call_once(made, [&] {
    for (const FirstLaunch* file = newest_first_launch; file != nullptr; file = file->next_)
      file->launch_(exec);
  });
}

}  // namespace karyon::detail
