// The one-shot call, on one rank or on many.
#include <optional>

#include "support/agreement.hpp"
#include "volterra/algorithms.hpp"
#include "volterra/fingerprint.hpp"
#include "volterra/halo.hpp"

namespace karyon::detail {
namespace volterra_kernels {
namespace {

template <class T>
struct OneShot {
  const VolterraCall<T>& call;
  const VolterraTerms<T>& terms;
  VolterraOptions options;
  bool bare;

  /// Returns the time of the first output.
  [[nodiscard]] Index check_arguments(const Checks& check, Part part) const {
    const auto name = [&](int order) { return bare ? "kernel" : term_names[order]; };
    for (int order = 0; order <= 3; ++order) check_term(check, name(order), terms[order], order);
    const Index first_time = check_signals(check, call, memory_of(terms), options.mode, part);
    check_channels(check, terms, call.x.extent[0]);
    for (int order = 0; order <= 3; ++order) {
      if (is_in_a_view(terms[order]))
        check.disjoint("y", call.y, name(order), terms[order].coefficients);
    }
    return first_time;
  }

  void run(Strided<T, 2> past, Index first_time) const {
    if (call.y.size() == 0) return;
    const Region region("karyon::volterra::filter");
    const Outline outline = outline_of(call.exec, terms, options.baseband);
    filter_once(call.exec, terms, outline,
                Signals<T>{call.x, call.y, past, first_time - outline.least_delay});
  }

  void run_across(const Ranks& ranks) const {
    const Checks check("karyon::mpi::volterra");
    const Split split(ranks, call.x.extent[1]);
    const Index memory = memory_of(terms);
    const Index channels = call.x.extent[0];
    std::optional<Halo<T>> halo;
    Index first_time = 0;
    double coefficients = 0;
    agree(
        check, ranks,
        {{"the scalar", sizeof(T) + (is_complex<T> ? 0.5 : 0) + (std::is_integral_v<T> ? 0.25 : 0),
          false},
         {"the number of channels", static_cast<double>(channels)},
         {"the memory", static_cast<double>(memory)},
         {"the options", 2.0 * static_cast<int>(options.mode) + (options.baseband ? 1 : 0), false},
         {"the coefficients", coefficients, false}},
        [&] {
          first_time = check_arguments(check, split.own_part());
          check.require((memory - 1) * channels <= max_past_size, "the halo has ",
                        (memory - 1) * channels, " samples; expected at most ", max_past_size);
          coefficients = fingerprint_of(call.exec, terms);
          halo.emplace(call.exec, ranks, split, call.x, memory - 1);
        });
    halo->exchange(ranks);
    agree(check, ranks, {}, [&] { run(halo->past(), first_time); });
  }
};

}  // namespace
}  // namespace volterra_kernels

template <class T>
void VolterraCall<T>::filter(const Ranks* ranks, const VolterraTerms<T>& terms,
                             VolterraOptions options, bool bare) const {
  const volterra_kernels::OneShot<T> call{*this, terms, options, bare};
  if (ranks != nullptr) return call.run_across(*ranks);
  call.run({}, call.check_arguments(Checks("karyon::volterra"), {}));
}

Index volterra_share(const Ranks& ranks, Index samples, Index memory, VolterraMode mode) {
  const Checks check("karyon::mpi::volterra_length");
  const volterra_kernels::Split split(ranks, samples);
  agree(check, ranks,
        {{"the memory", static_cast<double>(memory)},
         {"the mode", 1.0 * static_cast<int>(mode), false}},
        [&] {
          volterra_kernels::check_mode(check, mode);
          check.require(samples >= 0, "samples is ", samples, "; expected at least 0");
          check.require(memory >= 1 && memory <= volterra_kernels::max_memory, "memory is ", memory,
                        "; expected 1 to ", volterra_kernels::max_memory);
        });
  return split.own_part().outputs(samples, memory, mode);
}

#define KARYON_INSTANTIATE(T) template struct VolterraCall<T>;
KARYON_FOR_EACH_VOLTERRA_NUMBER(KARYON_INSTANTIATE)
#undef KARYON_INSTANTIATE

}  // namespace karyon::detail
