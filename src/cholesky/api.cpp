// The batched calls: check, plan, run.
#include "cholesky/checks.hpp"
#include "cholesky/plan.hpp"

namespace karyon::detail {

template <class T>
void cholesky_batch(Executor exec, const CholeskyCall<T>& call) {
  constexpr struct {
    const char* call;
    const char* region;
  } names[] = {{"karyon::cholesky_factor", "karyon::cholesky::factor"},
               {"karyon::cholesky_invert", "karyon::cholesky::invert"},
               {"karyon::cholesky_solve", "karyon::cholesky::solve"},
               {"karyon::cholesky_log_determinant", "karyon::cholesky::log_determinant"},
               {"karyon::cholesky_chi_square", "karyon::cholesky::chi_square"},
               {"karyon::cholesky_whiten", "karyon::cholesky::whiten"},
               {"karyon::cholesky_multiply", "karyon::cholesky::multiply"},
               {"karyon::cholesky_update", "karyon::cholesky::update"},
               {"karyon::cholesky_downdate", "karyon::cholesky::downdate"}};
  const auto& name = names[static_cast<int>(call.operation)];
  cholesky_kernels::check_call(name.call, call);
  if (call.a.extent[0] == 0) return;
  const Region region(name.region);
  cholesky_kernels::run(exec, cholesky_kernels::problem_of(call));
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, cholesky_batch)

}  // namespace karyon::detail
