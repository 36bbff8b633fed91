// What the peers of the Cholesky workloads share.
#pragma once

#include "cholesky/workload.hpp"
#include "perf/peer.hpp"

namespace karyon::perf {

template <class Takes, class Prepare>
bool add_real_cholesky_peer(const char* name, Takes takes, Prepare prepare) {
  return add_peer<check::CholeskyWorkload<float>, check::CholeskyWorkload<double>>(name, takes,
                                                                                   prepare);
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
