// MKL's compact potrf in double, with its packing and unpacking, on as many matrices at a time as
// stay in the cache.
#include <mkl_compact.h>

#include "cholesky/peers/cholesky_peer.hpp"
#include "perf/host_peer.hpp"

namespace karyon::perf {

namespace {

Contender prepare_mkl(check::CholeskyWorkload<double>& work) {
  const int n = work.n;
  const int at_once = std::max((32 << 10) / (8 * n * n) / 8, 1) * 8;
  const MKL_COMPACT_PACK format = mkl_get_format_compact();
  const Index room = mkl_dget_size_compact(n, n, format, at_once) / Index{sizeof(double)};
  const auto compact = check::make_buffer<double>(room * host_threads());
  const auto run = [=, &work] {
    split_between_threads(work.batch, [&](int thread, Index begin, Index end) {
      double* const own = compact.data() + thread * room;
      std::vector<const double*> matrices(at_once);
      std::vector<double*> factors(at_once);
      for (Index first = begin; first < end; first += at_once) {
        const auto count = static_cast<int>(std::min<Index>(at_once, end - first));
        for (int m = 0; m < count; ++m) {
          matrices[m] = work.matrices.data() + (first + m) * n * n;
          factors[m] = work.results.data() + (first + m) * n * n;
        }
        mkl_dgepack_compact(MKL_COL_MAJOR, n, n, matrices.data(), n, own, n, format, count);
        mkl_dpotrf_compact(MKL_COL_MAJOR, MKL_UPPER, n, own, n, work.info.data() + first, format,
                           count);
        mkl_dgeunpack_compact(MKL_COL_MAJOR, n, n, factors.data(), n, own, n, format, count);
      }
    });
  };
  return {run, [&work] { return triangle_error(work, true); }, work.tolerance};
}

const bool mkl_added = add_peer<check::CholeskyWorkload<double>>(
    "mkl",
    [](const check::CholeskyShape& shape) {
      return factors_aos(shape) && shape.stored == check::Stored::whole && shape.n <= 32 &&
             shape.batch > 1;
    },
    prepare_mkl);

}  // namespace

}  // namespace karyon::perf
