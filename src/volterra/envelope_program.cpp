#include "volterra/envelope_program.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

namespace karyon::detail::volterra_kernels {
namespace {

struct NumberedTerm : EnvelopeTerm {
  int number;
};

using TermRange = std::span<const NumberedTerm>;

/// Calls `visit` with each run of terms that have one key.
template <class Key, class Visit>
void for_each_group(TermRange terms, const Key& key, const Visit& visit) {
  for (auto begin = terms.begin(); begin != terms.end();) {
    const auto end = std::find_if(begin, terms.end(),
                                  [&](const auto& term) { return key(term) != key(*begin); });
    visit(TermRange(begin, end));
    begin = end;
  }
}

void widen(Lags& lags, int lag) {
  lags = lags.size() == 0 ? Lags{lag, lag + 1}
                          : Lags{smaller(lags.begin, lag), larger(lags.end, lag + 1)};
}

}  // namespace

Lags lags_of(std::span<const EnvelopeTerm> terms) {
  Lags lags{0, 1};
  for (const EnvelopeTerm& term : terms) {
    widen(lags, term.delay);
    if (term.power > 0) widen(lags, term.envelope_delay);
  }
  return lags;
}

EnvelopeProgram::EnvelopeProgram(std::span<const EnvelopeTerm> terms) : lags(lags_of(terms)) {
  std::vector<NumberedTerm> sorted;
  Lags read{0, 0};
  for (EnvelopeTerm term : terms) {
    if (term.power == 0) term.envelope_delay = term.delay;
    sorted.push_back({term, static_cast<int>(sorted.size())});
    even_powers = even_powers && term.power % 2 == 0;
    widen(read, term.delay);
    widen(read, term.envelope_delay);
  }
  const auto pass_of = [&](const EnvelopeTerm& term) {
    return std::pair((term.delay - read.begin) / max_pass_span,
                     (term.envelope_delay - read.begin) / max_pass_span);
  };
  std::ranges::sort(sorted, {}, [&](const NumberedTerm& term) {
    return std::tuple(pass_of(term), term.delay, term.power > 0, term.envelope_delay, -term.power,
                      term.number);
  });

  // Each slot takes the next terms, as long as they have its power.
  const auto fill_slot = [&](TermRange& left, int power) {
    sources.push_back(static_cast<int>(left.data() - sorted.data()));
    while (!left.empty() && left[0].power == power) left = left.subspan(1);
    ++slots;
  };
  const auto add_branch = [&](TermRange branch) {
    const int step = even_powers ? 2 : 1;
    steps.push_back(
        {passes.back().envelopes.end - 1 - branch[0].envelope_delay, branch[0].power / step});
    int& degree = passes.back().degree;
    degree = degree == 0 || degree == steps.back().count ? steps.back().count : -1;
    for (int power = branch[0].power; power > 0; power -= step) fill_slot(branch, power);
  };
  const auto add_delay = [&](TermRange own) {
    const std::size_t head = steps.size();
    steps.push_back({passes.back().samples.end - 1 - own[0].delay, 0});
    fill_slot(own, 0);
    ++passes.back().delays;
    for_each_group(own, std::mem_fn(&EnvelopeTerm::envelope_delay), add_branch);
    steps[head].count = static_cast<int>(steps.size() - head - 1);
  };
  for_each_group(sorted, pass_of, [&](TermRange own) {
    EnvelopePass& pass =
        passes.emplace_back(EnvelopePass{{0, 0}, {0, 0}, static_cast<int>(steps.size()), slots});
    for (const EnvelopeTerm& term : own) {
      widen(pass.samples, term.delay);
      if (term.power > 0) widen(pass.envelopes, term.envelope_delay);
    }
    span = std::max({span, pass.samples.size(), pass.envelopes.size()});
    for_each_group(own, std::mem_fn(&EnvelopeTerm::delay), add_delay);
  });

  sources.push_back(static_cast<int>(sorted.size()));
  for (int& start : sources) start += slots + 1;
  for (const NumberedTerm& term : sorted) sources.push_back(term.number);
}

}  // namespace karyon::detail::volterra_kernels
