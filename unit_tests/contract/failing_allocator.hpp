// The tests replace operator new. Host workspaces and Views come from its aligned form, and
// strings, vectors and functions from its plain one.
#pragma once

namespace karyon::test {

/// While it lives, every allocation of one form on this thread fails once `allowed` have succeeded.
class FailingAllocator {
 public:
  enum class Form { aligned, plain };

  explicit FailingAllocator(int allowed, Form form = Form::aligned);
  FailingAllocator(const FailingAllocator&) = delete;
  FailingAllocator& operator=(const FailingAllocator&) = delete;
  ~FailingAllocator();
};

}  // namespace karyon::test
