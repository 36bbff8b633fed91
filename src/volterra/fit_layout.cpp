#include "volterra/fit_layout.hpp"

#include <algorithm>
#include <map>

#include "volterra/checks.hpp"
#include "volterra/envelope_program.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

/// Regressors that differ only in its last member are one signal under different delays.
auto key_of(const Regressor& own) {
  return std::pair(std::array<int, 4>{own.factors, own.power, own.lags[1] - own.lags[0],
                                      own.lags[2] - own.lags[0]},
                   own.lags[0]);
}

void check_unknowns(const Checks& check, Index count, const char* bound = "") {
  check.require(count <= max_fit_coefficients, "the model has ", bound, count,
                " distinct coefficients; expected at most ", max_fit_coefficients,
                ", so give it fewer terms or a shorter memory");
}

/// Where `merges`, equal regressors share a column.
FitLayout in_runs(const std::vector<Regressor>& regressors, bool merges) {
  std::multimap<decltype(key_of({})), std::size_t> sorted;
  for (std::size_t i = 0; i < regressors.size(); ++i) sorted.emplace(key_of(regressors[i]), i);
  FitLayout layout;
  layout.column_of.resize(regressors.size());
  for (const auto& [key, i] : sorted) {
    // From the last run's leader, if this is the same signal.
    int shift = -1;
    if (!layout.runs.empty() && key_of(layout.runs.back().leader).first == key.first)
      shift = key.second - layout.runs.back().leader.lags[0];
    if (merges && shift >= 0 && shift == layout.columns.back().shift) {
      ++layout.columns.back().copies;
    } else {
      if (shift < 0 || shift != layout.runs.back().count || shift == max_run_length)
        layout.runs.push_back({regressors[i], static_cast<int>(layout.columns.size()), 0});
      layout.columns.push_back(
          {static_cast<int>(layout.runs.size()) - 1, layout.runs.back().count++, 1});
    }
    layout.column_of[i] = static_cast<int>(layout.columns.size()) - 1;
    layout.longest_shift = larger(layout.longest_shift, layout.columns.back().shift);
  }
  layout.runs.push_back({{.factors = 1}, static_cast<int>(layout.columns.size()), 1});
  layout.columns.push_back({static_cast<int>(layout.runs.size()) - 1, 0, 1});
  std::uint32_t leaders = 0;
  for (auto column = layout.columns.rbegin(); column != layout.columns.rend(); ++column)
    column->leaders = leaders = 2 * leaders + (column->shift == 0 ? 1 : 0);
  return layout;
}

FitLayout columns_of(const Checks& check, std::span<const EnvelopeTerm> terms,
                     const VolterraFitOptions& options) {
  check_unknowns(check, std::ssize(terms));
  check_envelope_terms(check, terms);
  std::vector<Regressor> regressors;
  std::map<decltype(key_of({})), std::size_t> seen;
  for (const EnvelopeTerm& term : terms) {
    const std::size_t number = regressors.size();
    regressors.push_back(
        {{term.delay, term.power > 0 ? term.envelope_delay : term.delay, term.delay},
         1,
         static_cast<std::uint8_t>(term.power)});
    const std::size_t first = seen.emplace(key_of(regressors.back()), number).first->second;
    check.require(first == number || options.ridge > 0, "the problem is singular, since term ",
                  number, " repeats term ", first, "; remove one, or give a ridge above 0");
  }
  FitLayout layout = in_runs(regressors, false);
  layout.lags = lags_of(terms);
  return layout;
}

template <class T>
FitLayout columns_of(const Checks& check, const VolterraTerms<T>& terms,
                     const VolterraFitOptions& options) {
  check_terms(check, terms);
  check_fitted_kernels(check, terms);
  std::vector<Regressor> regressors;
  for (int order = 0; order <= 3; ++order) {
    const VolterraTerm<T>& term = terms[order];
    if (term.kind == VolterraTerm<T>::Kind::absent) continue;
    const Index size = term.coefficients.size();
    check_unknowns(check, size / 6, "at least ");  // six orderings are the most that share one
    const bool conjugates = is_complex<T> && options.baseband && order > 1;
    for (Index entry = 0; entry < size; ++entry) {
      Regressor own{.factors = static_cast<std::uint8_t>(order), .conjugates = conjugates};
      Index rest = entry;
      for (int axis = order - 1; axis >= 0; --axis)
        own.lags[axis] = term.delay[axis] +
                         static_cast<int>(pop_digit(rest, term.coefficients.extent[axis + 1]));
      std::ranges::stable_sort(std::span(own.lags, order - (conjugates ? 1 : 0)));
      for (int unused = order; unused < 3; ++unused) own.lags[unused] = own.lags[0];
      regressors.push_back(own);
    }
  }
  FitLayout layout = in_runs(regressors, true);
  check_unknowns(check, layout.unknowns());
  layout.lags.end = static_cast<int>(memory_of(terms));
  return layout;
}

}  // namespace

template <class T>
FitLayout fit_layout_of(const Checks& check, const FitModel<T>& model) {
  const VolterraFitOptions& options = model.options;
  check.require(is_finite(options.ridge) && options.ridge >= 0, "ridge is ", options.ridge,
                "; expected a finite number from 0");
  check.require(options.skip >= 0 && options.skip <= max_memory, "skip is ", options.skip,
                "; expected 0 to ", max_memory);
  FitLayout layout =
      std::visit([&](const auto& terms) { return columns_of(check, terms, options); }, model.terms);
  check.require(layout.unknowns() > 0, "the model has no coefficient; expected at least one term");
  return layout;
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, fit_layout_of)

}  // namespace karyon::detail::volterra_kernels
