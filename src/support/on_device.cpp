#include "support/execution.hpp"

namespace karyon::detail {

bool on_device([[maybe_unused]] Executor exec) {
#ifdef KARYON_SIMULATED_DEVICE
  return true;
#else
  return exec.kind == Executor::Kind::device;
#endif
}

}  // namespace karyon::detail
