// The Volterra filter across ranks: an exchange of halos, and then the one-rank call.
#include <karyon/mpi/detail/calls.hpp>

#include <optional>

#include "mpi/collective.hpp"
#include "mpi/volterra/fingerprint.hpp"
#include "mpi/volterra/halo.hpp"
#include "volterra/plan.hpp"

namespace karyon::detail {

using namespace volterra_kernels;

template <class T>
void volterra_across(Executor exec, const Ranks& ranks, const VolterraCall<T>& call) {
  const Checks check("karyon::mpi::volterra");
  const Split split(ranks, call.x.extent[1]);
  const Index memory = memory_of(call.terms);
  const Index channels = call.x.extent[0];
  const VolterraMode mode = call.options.mode;
  std::optional<Halo<T>> halo;
  double coefficients = 0;
  run_collectively(
      check, ranks,
      {{"the scalar", sizeof(T) + (is_complex<T> ? 0.5 : 0) + (std::is_integral_v<T> ? 0.25 : 0),
        false},
       {"the number of channels", static_cast<double>(channels)},
       {"the memory", static_cast<double>(memory)},
       {"the options", 2.0 * static_cast<int>(mode) + (call.options.baseband ? 1 : 0), false},
       {"the coefficients", coefficients, false}},
      [&] {
        check_terms(check, call.terms, call.bare);
        check_call(check, call, split.own_part().outputs(call.x.extent[1], memory, mode));
        check.require((memory - 1) * channels <= max_past_size, "the halo has ",
                      (memory - 1) * channels, " samples; expected at most ", max_past_size);
        coefficients = fingerprint_of(exec, call.terms);
        halo.emplace(exec, ranks, split, call.x, memory - 1);
      });
  halo->exchange(ranks);
  run_collectively(check, ranks, {}, [&] {
    run_once(exec, call, halo->past(), split.own_part().time_of_first_output(memory, mode));
  });
}

Index volterra_length_across(const Ranks& ranks, Index samples, Index memory, VolterraMode mode) {
  const Checks check("karyon::mpi::volterra_length");
  const Split split(ranks, samples);
  run_collectively(check, ranks,
                   {{"the memory", static_cast<double>(memory)},
                    {"the mode", 1.0 * static_cast<int>(mode), false}},
                   [&] {
                     check_mode(check, mode);
                     check.require(samples >= 0, "samples is ", samples, "; expected at least 0");
                     check.require(memory >= 1 && memory <= max_memory, "memory is ", memory,
                                   "; expected 1 to ", max_memory);
                   });
  return split.own_part().outputs(samples, memory, mode);
}

KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, volterra_across)

}  // namespace karyon::detail
