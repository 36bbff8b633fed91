// The product modulo a prime in NTL, with that prime's own NTT, folded modulo X^N + 1.
#include <NTL/lzz_pX.h>

#include "perf/host_peer.hpp"
#include "polynomial/workload.hpp"

namespace karyon::perf {
namespace {

Contender prepare_ntl(check::ProductWorkload<std::uint64_t>& work) {
  const long length = work.shape.length;
  const NTL::zz_pContext context(NTL::INIT_USER_FFT,
                                 static_cast<long>(work.shape.options.modulus->value));
  // NTL's own form of the operands is built outside the timing.
  const auto operands = std::make_shared<std::vector<NTL::zz_pX>>(2 * work.shape.batch);
  context.restore();
  for (Index i = 0; i < std::ssize(*operands); ++i) {
    const std::uint64_t* const row = (i % 2 == 0 ? work.a : work.b).data() + i / 2 * length;
    for (long k = length - 1; k >= 0; --k)
      NTL::SetCoeff((*operands)[i], k, static_cast<long>(row[k]));
  }
  const auto multiply = [=, &work](int /*thread*/, Index begin, Index end) {
    context.restore();
    NTL::zz_pX product;
    for (Index row = begin; row < end; ++row) {
      NTL::mul(product, (*operands)[2 * row], (*operands)[2 * row + 1]);
      for (long k = 0; k < length; ++k)
        work.c.data()[row * length + k] =
            NTL::rep(NTL::coeff(product, k) - NTL::coeff(product, k + length));
    }
  };
  return {[&work, multiply] { split_between_threads(work.shape.batch, std::cref(multiply)); },
          [&work] { return work.error(); }, 0};
}

const bool ntl_added = add_peer<check::ProductWorkload<std::uint64_t>>(
    "ntl",
    [](const check::ProductShape& shape) {
      return shape.options.modulus && shape.options.modulus->value < NTL_SP_BOUND &&
             !shape.prepared() && shape.layout == Layout::right;
    },
    prepare_ntl);

}  // namespace
}  // namespace karyon::perf
