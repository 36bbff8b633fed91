// What the library offers to the calls across ranks.
#pragma once

#include <karyon/histogram/detail/calls.hpp>
#include <karyon/mpi/detail/ranks.hpp>
#include <karyon/volterra/detail/fit_calls.hpp>

namespace karyon::detail {

UniformAxis fit_axis_across(Executor exec, const Ranks& ranks, const Column& samples, Index bins);

void histogram_across(Executor exec, const Ranks& ranks, const HistogramCall& call);

void sum_across(Executor exec, const Ranks& ranks, const HistogramSteps& histogram);

/// `call.x` is this rank's part of the signal.
template <class T>
void volterra_across(Executor exec, const Ranks& ranks, const VolterraCall<T>& call);

template <class T>
void sum_fit_across(Executor exec, const Ranks& ranks,
                    PlanState<volterra_kernels::FitSetup<T>> plan, FitProgress& progress);

Index volterra_length_across(const Ranks& ranks, Index samples, Index memory, VolterraMode mode);

}  // namespace karyon::detail
