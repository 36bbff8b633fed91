// What the peers of the Cholesky workloads share.
#pragma once

#include <set>

#include "check/workloads/cholesky.hpp"
#include "peer.hpp"

namespace karyon::perf {

/// A peer of the inverses and factors in the given scalars, from a `prepare` that takes each.
template <class... Scalars, class Prepare>
Peer cholesky_peer(const char* name, Prepare prepare, std::vector<std::string> skips) {
  const auto prepare_any = [prepare](check::Workload& base) {
    Contender contender{};
    const auto prepare_if = [&](auto* work) {
      if (work != nullptr) contender = prepare(*work);
    };
    (prepare_if(dynamic_cast<check::CholeskyWorkload<Scalars>*>(&base)), ...);
    return contender;
  };
  skips.insert(skips.end(), {"complex", "solve", "logdet", "chi2", "given", "apart"});
  if (!detail::OneOf<float, Scalars...>) skips.emplace_back("float");
  return {"cholesky", name, prepare_any, skips};
}

/// Adds the words that skip all orders but some.
inline std::vector<std::string> and_orders_but(std::vector<std::string> skips,
                                               const std::set<int>& orders) {
  for (int n = 1; n <= 128; ++n) {
    if (!orders.contains(n)) skips.push_back("n=" + std::to_string(n) + ",");
  }
  return skips;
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
  MatrixPointers(const check::Buffer<T>& matrices, Index batch)
      : pointers_(check::make_buffer<Pointer<T>>(batch)) {
    const auto host = Kokkos::create_mirror_view(pointers_);
    for (Index b = 0; b < batch; ++b)
      host(b).address = matrices.data() + b * (std::ssize(matrices) / batch);
    Kokkos::deep_copy(pointers_, host);
  }

  [[nodiscard]] T** data() const { return &pointers_.data()->address; }

 private:
  check::Buffer<Pointer<T>> pointers_;
};

}  // namespace karyon::perf
