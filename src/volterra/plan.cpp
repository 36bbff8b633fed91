// What is behind VolterraPlan.
#include "support/first_launch.hpp"
#include "volterra/checks.hpp"
#include "volterra/storage.hpp"

namespace karyon::detail {

using namespace volterra_kernels;

namespace {

/// What set_coefficients may not change, in words.
template <class T>
std::string shape_of(const VolterraTerm<T>& term, int order) {
  if (term.kind == VolterraTerm<T>::Kind::absent) return "absent";
  std::ostringstream words;
  if (is_per_channel(term)) {
    words << "for " << term.coefficients.extent[0] << " channels";
  } else {
    words << "shared";
  }
  for (int axis = 0; axis < order; ++axis)
    words << (axis == 0 ? ", with extents (" : ", ") << term.coefficients.extent[axis + 1];
  for (int axis = 0; axis < order; ++axis)
    words << (axis == 0 ? ") and delays (" : ", ") << term.delay[axis];
  return words.str() + (order > 0 ? ")" : "");
}

template <class T>
bool same_shape(const VolterraTerm<T>& a, const VolterraTerm<T>& b) {
  constexpr auto absent = VolterraTerm<T>::Kind::absent;
  return (a.kind == absent) == (b.kind == absent) && is_per_channel(a) == is_per_channel(b) &&
         std::equal(a.delay, a.delay + 3, b.delay) &&
         std::equal(a.coefficients.extent, a.coefficients.extent + 4, b.coefficients.extent);
}

}  // namespace

template <class T>
struct VolterraFilter<T>::State {
  VolterraTerms<T> shapes;  ///< their coefficients may be gone
  Index channels;
  Storage<T> storage;
  std::byte* memory = nullptr;

  void run(const VolterraCall<T>& call, Strided<T, 2> past, Index first_time) const {
    const Packed<T> series = storage.series(memory);
    filter(call.exec, series, Signals<T>{call.x, call.y, past, first_time - series.least_delay},
           storage.workspace(memory));
  }
};

template <class T>
VolterraFilter<T>::VolterraFilter(Executor exec, const VolterraTerms<T>& terms,
                                  const VolterraPlanOptions& options) {
  const Checks check("karyon::VolterraPlan");
  for (int order = 0; order <= 3; ++order)
    check_term(check, term_names[order], terms[order], order);
  const auto own = std::find_if(terms.begin(), terms.end(), is_per_channel<T>);
  const Index count =
      options.channels.value_or(own == terms.end() ? 1 : own->coefficients.extent[0]);
  check_channels(check, terms, count);
  check.require(count * memory_of(terms) <= max_past_size, "the channels times the memory are ",
                count * memory_of(terms), "; expected at most ", max_past_size);
  state_ = std::make_unique<State>(
      State{terms, count, Storage<T>(exec, outline_of(exec, terms, options.baseband), count)});
}

template <class T>
VolterraFilter<T>::VolterraFilter(VolterraFilter&& other) noexcept = default;
template <class T>
VolterraFilter<T>& VolterraFilter<T>::operator=(VolterraFilter&& other) noexcept = default;
template <class T>
VolterraFilter<T>::~VolterraFilter() = default;

template <class T>
typename VolterraFilter<T>::State& VolterraFilter<T>::state() const {
  Checks("karyon::VolterraPlan")
      .require(state_ != nullptr, "this plan was moved from; expected one that holds its series");
  return *state_;
}

template <class T>
Index VolterraFilter<T>::memory_bytes() const {
  return state().storage.bytes();
}

template <class T>
void VolterraFilter<T>::attach(Executor exec, std::byte* memory, const VolterraTerms<T>& terms) {
  FirstLaunch::make_all(exec);
  state().memory = memory;
  const Region region("karyon::volterra::plan");
  const Packed<T> series = state().storage.series(memory);
  write_table(exec, series, series.table);
  pack(exec, terms, series);
  forget(exec, state().storage.past(memory));
}

template <class T>
Index VolterraFilter<T>::memory() const {
  return memory_of(state().shapes);
}

template <class T>
Index VolterraFilter<T>::channels() const {
  return state().channels;
}

template <class T>
void VolterraFilter<T>::apply(const VolterraCall<T>& call, VolterraMode mode) {
  const Checks check("karyon::VolterraPlan::apply");
  const Index first_time = check_signals(check, call, memory(), mode);
  check_channels(check, state().shapes, call.x.extent[0]);
  if (call.y.size() == 0) return;
  const Region region("karyon::volterra::apply");
  state().run(call, {}, first_time);
}

template <class T>
void VolterraFilter<T>::stream(const VolterraCall<T>& call) {
  const Checks check("karyon::VolterraPlan::stream");
  check.require(call.x.extent[0] == channels(), "x has ", call.x.extent[0],
                " channels; expected the plan's ", channels());
  const Index first_time = check_signals(check, call, memory(), VolterraMode::causal);
  if (call.y.size() == 0) return;
  const Region region("karyon::volterra::stream");
  const Strided<T, 2> past = state().storage.past(state().memory);
  state().run(call, past, first_time);
  advance(call.exec, Signals<T>{call.x, call.y, past, first_time});
}

template <class T>
void VolterraFilter<T>::reset(Executor exec) {
  const Strided<T, 2> past = state().storage.past(state().memory);
  const Region region("karyon::volterra::reset");
  forget(exec, past);
}

template <class T>
void VolterraFilter<T>::set_coefficients(Executor exec, const VolterraTerms<T>& terms) {
  const Checks check("karyon::VolterraPlan::set_coefficients");
  for (int order = 0; order <= 3; ++order) {
    const VolterraTerm<T>& own = state().shapes[order];
    if (!same_shape(terms[order], own)) {
      check.fail(std::string(term_names[order]) + " is " + shape_of(terms[order], order) +
                 "; expected it " + shape_of(own, order));
    }
    check_term(check, term_names[order], terms[order], order);
  }
  const Region region("karyon::volterra::set_coefficients");
  pack(exec, terms, state().storage.series(state().memory));
}

#define KARYON_INSTANTIATE(T) template class VolterraFilter<T>;
KARYON_FOR_EACH_VOLTERRA_NUMBER(KARYON_INSTANTIATE)
#undef KARYON_INSTANTIATE

}  // namespace karyon::detail
