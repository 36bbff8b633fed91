#pragma once

#include "common/arrays.hpp"
#include "conv2d/shape.hpp"

namespace karyon::check {

/// The error is relative to the largest result.
template <class T>
class Conv2dWorkload : public Workload {
 public:
  using Shape = Conv2dShape;

  explicit Conv2dWorkload(const Shape& given);

  void reset() override { result().spoil(); }
  void run() override { call_(); }
  [[nodiscard]] double error() const override { return result().error(answers_); }

  Shape shape;
  Array<T> input;
  Array<T> filter;  ///< of a separable one, a row for each factor
  Array<T> output;

 private:
  [[nodiscard]] const Array<T>& result() const {
    return shape.call == ConvCall::forward   ? output
           : shape.call == ConvCall::adjoint ? input
                                             : filter;
  }

  Answers<double> answers_;
  std::function<void()> call_;
};

}  // namespace karyon::check
