// Kokkos Kernels' batched LU inverse, which does not pivot: one thread for each matrix, on a local
// copy of a size known at compile time.
#include <KokkosBatched_InverseLU_Decl.hpp>
#include <KokkosBatched_LU_Decl.hpp>

#include "cholesky/peers/cholesky_peer.hpp"

namespace karyon::perf {
namespace {

template <class T, int N>
struct InvertByLu {
  Kokkos::View<T***, Kokkos::LayoutStride> matrices;

  KOKKOS_FUNCTION void operator()(Index b) const {
    using Algorithm = KokkosBatched::Algo::Level3::Unblocked;
    using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
    T entries[N * N];
    T workspace[N * N];
    const Kokkos::View<T[N][N], Kokkos::LayoutRight, Unmanaged> a(entries);
    for (int k = 0; k < N * N; ++k) entries[k] = matrices(b, k / N, k % N);
    KokkosBatched::SerialLU<Algorithm>::invoke(a);
    KokkosBatched::SerialInverseLU<Algorithm>::invoke(a,
                                                      Kokkos::View<T[N * N], Unmanaged>(workspace));
    for (int k = 0; k < N * N; ++k) matrices(b, k / N, k % N) = entries[k];
  }
};

template <int... Orders>
bool add_lu_peer() {
  const auto prepare = [](check::CholeskyWorkload<double>& work) -> Contender {
    const auto matrices = work.matrices.view<double***>();
    const auto run = [=, &work] {
      ((work.n == Orders ? Kokkos::parallel_for(work.batch, InvertByLu<double, Orders>{matrices})
                         : void()),
       ...);
    };
    return {run, [&work] { return work.matrices.error(work.patterns.answers); }, work.tolerance};
  };
  const auto takes = [](const check::CholeskyShape& shape) {
    return inverts_in_place(shape) && ((shape.n == Orders) || ...);
  };
  return add_peer<check::CholeskyWorkload<double>>("kokkos_kernels", takes, prepare);
}

const bool lu_added = add_lu_peer<2, 3, 5, 6, 10, 16, 32>();

}  // namespace
}  // namespace karyon::perf
