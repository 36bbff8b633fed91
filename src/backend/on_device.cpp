#include "backend/execution.hpp"

namespace karyon::detail {

bool on_device(Executor exec) { return exec.kind == Executor::Kind::device; }

}  // namespace karyon::detail
