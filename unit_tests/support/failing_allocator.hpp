// The tests replace the aligned operator new, which host workspaces and Views come from.
#pragma once

namespace karyon::test {

/// While it lives, every such allocation of this thread fails once `allowed` have succeeded.
class FailingAllocator {
 public:
  explicit FailingAllocator(int allowed);
  FailingAllocator(const FailingAllocator&) = delete;
  FailingAllocator& operator=(const FailingAllocator&) = delete;
  ~FailingAllocator();
};

}  // namespace karyon::test
