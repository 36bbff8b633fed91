// The sum of a fit over ranks: each ends its record in a buffer, and then a reduction.
#include <karyon/mpi/detail/calls.hpp>

#include "core/copy.hpp"
#include "mpi/collective.hpp"
#include "mpi/fingerprint.hpp"
#include "mpi/message_buffer.hpp"
#include "volterra/fit_plan.hpp"

namespace karyon::detail {

using namespace volterra_kernels;

namespace {

double code_of(const FitLayout& layout) {
  Fingerprint code;
  for (const auto& [leader, first, count] : layout.runs) {
    for (const int number : {int{leader.factors}, leader.lags[0], leader.lags[1], leader.lags[2],
                             leader.conjugates ? 1 : 0, int{leader.power}, count})
      code.add(number);
  }
  for (const int column : layout.column_of) code.add(column);
  return code.value();
}

}  // namespace

template <class T>
void sum_fit_across(Executor exec, const Ranks& ranks, PlanState<FitSetup<T>> plan,
                    FitProgress& progress) {
  using W = Wide<T>;
  const Checks check("karyon::mpi::sum");
  const Region region("karyon::volterra::sum_over_ranks");
  std::optional<MessageBuffer> buffer;
  double terms = 0;
  double ridge = 0;
  double skip = 0;
  std::uint64_t outputs[1] = {};
  double scale[] = {1.0 * progress.scale.x, 1.0 * progress.scale.y};
  ranks.maximum(scale);
  const FitScale common{static_cast<int>(scale[0]), static_cast<int>(scale[1])};
  run_collectively(check, ranks,
                   {{"the scalar", sizeof(T) + (is_complex<T> ? 0.5 : 0), false},
                    {"the terms", terms, false},
                    {"the ridge", ridge},
                    {"skip", skip}},
                   [&] {
                     const FitSetup<T>& own = setup_of(check, plan, "this fit");
                     terms = code_of(own.layout);
                     ridge = own.options.ridge;
                     skip = static_cast<double>(own.options.skip);
                     buffer.emplace(exec, ranks, "karyon::volterra::sums_of_ranks",
                                    own.gram.count * Index{sizeof(W)});
                     W* const sums = buffer->template for_kernels<W>();
                     outputs[0] = own.add_tail(exec, plan.memory, progress, sums);
                     rescale_gram(exec, own.tables(plan.memory), progress.scale, common,
                                  own.gram_at(sums));
                     buffer->hand_to_ranks();
                   });
  ranks.sum(outputs);
  ranks.sum(buffer->for_ranks<double>());
  buffer->hand_to_kernels();
  const FitSetup<T>& setup = *plan.setup;
  copy_elements(exec, "karyon::volterra::copy_sums", setup.gram_at(buffer->for_kernels<W>()),
                setup.gram_at(setup.gram.in(plan.memory)));
  setup.forget_record(exec, plan.memory);
  progress = {common, static_cast<Index>(outputs[0]), 0};
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, sum_fit_across)

}  // namespace karyon::detail
