// What the peers of the Cholesky workloads share.
#pragma once

#include "cholesky/workload.hpp"
#include "perf/peer.hpp"

namespace karyon::perf {

template <class Takes, class Prepare>
bool add_real_cholesky_peer(const char* name, Takes takes, Prepare prepare) {
  const auto takes_whole = [=](const check::CholeskyShape& shape) {
    return shape.stored == check::Stored::whole && takes(shape);
  };
  return add_peer<check::CholeskyWorkload<float>, check::CholeskyWorkload<double>>(
      name, takes_whole, prepare);
}

inline bool factors_aos(const check::CholeskyShape& shape) {
  return shape.task == check::CholeskyTask::factor && shape.layout == Layout::right &&
         shape.options.triangle == Triangle::lower;
}

inline bool inverts_aos(const check::CholeskyShape& shape) {
  return shape.inverts() && shape.layout == Layout::right && !shape.options.factored;
}

/// For a peer that works in place.
template <class T>
void copy_matrices_to_results(const check::CholeskyWorkload<T>& work) {
  Kokkos::deep_copy(check::Buffer<T>(work.results.data(), work.results.span()),
                    check::Buffer<T>(work.matrices.data(), work.matrices.span()));
}

/// Of a peer that writes one triangle of each result: our lower one, or its transpose.
template <class T>
double triangle_error(const check::CholeskyWorkload<T>& work, bool lower) {
  const Index n = work.n;
  const bool mirrors = work.inverts();
  const T* const found = work.results.data();
  const check::Array<T> whole({work.batch, n, n});
  T* const entries = whole.data();
  Kokkos::parallel_for(
      check::each_index(whole.span()), KOKKOS_LAMBDA(Index k) {
        const Index i = k / n % n;
        const Index j = k % n;
        entries[k] = j > i && !mirrors ? 0 : found[lower == (j <= i) ? k : k + (j - i) * (n - 1)];
      });
  return whole.error(work.patterns.answers);
}

inline bool inverts_in_place(const check::CholeskyShape& shape) {
  return shape.task == check::CholeskyTask::invert_in_place;
}

/// A View of T* would be one of rank 2.
template <class T>
struct Pointer {
  T* address;
};

/// The array of pointers that the batched calls of CUDA's libraries take.
template <class T>
class MatrixPointers {
 public:
  MatrixPointers(const check::Array<T>& matrices, Index batch)
      : pointers_(check::make_buffer<Pointer<T>>(batch)) {
    const auto host = Kokkos::create_mirror_view(pointers_);
    for (Index b = 0; b < batch; ++b)
      host(b).address = matrices.data() + b * (matrices.span() / batch);
    Kokkos::deep_copy(pointers_, host);
  }

  [[nodiscard]] T** data() const { return &pointers_.data()->address; }

 private:
  check::Buffer<Pointer<T>> pointers_;
};

}  // namespace karyon::perf
