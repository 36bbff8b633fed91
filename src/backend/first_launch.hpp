// On CUDA, the first launch from each source file has Kokkos copy to the device on the default
// stream, which would break the capture of a graph. So the first plan launches once from every
// file.
#pragma once

#include <karyon/detail/executor.hpp>

namespace karyon::detail {

/// A static object of each file that has kernels.
class FirstLaunch {
 public:
  explicit FirstLaunch(void (*launch)(Executor)) noexcept;

 private:
  friend void make_first_launches(Executor exec);

  void (*launch_)(Executor);
  const FirstLaunch* next_;
};

}  // namespace karyon::detail
