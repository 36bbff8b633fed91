#include "mpi/message_buffer.hpp"

#include "backend/execution.hpp"

namespace karyon::detail {

MessageBuffer::MessageBuffer(Executor exec, const Ranks& ranks, const char* label, Index bytes)
    : exec_(exec),
      bytes_(static_cast<std::size_t>(bytes)),
      staged_(exec.kind == Executor::Kind::device && !ranks.reaches_device() ? bytes_ : 0),
      memory_(exec, label, bytes_,
              staged_.empty() ? Allocation::Use::between_processes : Allocation::Use::in_kernels) {}

void MessageBuffer::hand_to_ranks() {
  if (!staged_.empty()) return download(exec_, staged_.data(), memory_.data(), bytes_);
  wait_for(exec_, "karyon::core::hand_to_ranks");
}

void MessageBuffer::hand_to_kernels() {
  if (!staged_.empty()) upload(exec_, memory_.data(), staged_.data(), bytes_);
}

}  // namespace karyon::detail
