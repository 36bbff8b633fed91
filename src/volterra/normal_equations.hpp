// From a Gram matrix to a model, by Cholesky. Vectors are short, and live on the host.
#pragma once

#include <functional>

#include "core/workspace.hpp"
#include "volterra/fit_kernels.hpp"

namespace karyon::detail::volterra_kernels {

/// The ridge, for the scaled sums. A column that it would overwhelm is scaled down further.
struct Penalty {
  int shrink;  ///< the column's further scale is 2^-shrink
  double ridge;
};

struct FitProblem {
  const FitLayout& layout;
  FitScale scale;
  Index outputs;
  double ridge;
  bool is_series;
};

template <class W>
class NormalEquations {
 public:
  using Vector = std::vector<W>;
  /// As FitPass::correlate_residual, with both in the memory of the execution space.
  using Residual = std::function<void(const W* weights, W* sums)>;

  /// Solves them, and spoils `gram`. Throws if they are singular.
  NormalEquations(Executor exec, const Checks& check, const FitProblem& problem,
                  const Strided<W, 2>& gram);

  /// Forming the matrix has squared the condition. Residuals of the data themselves undo that.
  void refine(const Residual& correlate);

  [[nodiscard]] FitReport report() const;

  /// The value of each of the caller's coefficients. Throws if a T cannot hold one.
  template <class T>
  [[nodiscard]] std::vector<T> coefficients() const;

 private:
  [[nodiscard]] Vector fetch(const Strided<W, 1>& from) const;
  [[nodiscard]] Vector solved(const Vector& side) const;
  [[nodiscard]] double size_of(const Vector& model) const;
  [[nodiscard]] std::string name_of(int column) const;
  [[noreturn]] void fail_as_singular(int column) const;
  [[nodiscard]] int exponent_of(int column) const;

  Executor exec_;
  const Checks& check_;
  FitProblem problem_;
  Strided<W, 2> gram_;
  int unknowns_;
  Workspace<W> vectors_;  ///< two
  Workspace<Penalty> device_penalties_;
  Workspace<int> info_;
  std::vector<Penalty> penalties_;
  std::vector<double> energies_;  ///< of each scaled column, and last of y
  Vector model_;
  double error_ = 0;
};

}  // namespace karyon::detail::volterra_kernels
