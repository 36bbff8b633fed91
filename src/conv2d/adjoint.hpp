// The adjoint. On the padded input it is a few forward convolutions, one for each phase of the
// taps. What they give the padding is then folded onto the cells that the padding shows.
#pragma once

#include "backend/execution.hpp"
#include "conv2d/filter.hpp"
#include "core/checks.hpp"
#include "core/instantiate.hpp"

namespace karyon::detail::conv2d_kernels {

/// The time of a fold grows with the padding, which is therefore limited.
template <class T>
void check_folding(const Checks& check, const Images<T>& forward);

/// `input` is that of `forward`, whose output is only read.
template <class T>
void apply_adjoint(Executor exec, const Images<T>& forward, const Filter<T>& filter,
                   Conv2dMethod method, const Strided<T, 5>& input);

/// array = factor array + any addend. With a factor of 0, the array is not read.
template <class T>
void scale_cells(Executor exec, const Strided<T, 5>& array, T factor,
                 Strided<const T, 5> addend = {});

/// Adds a box of the padded input to the cells that it shows. `first` is where the box begins, as
/// ImageAxis::position counts.
template <class T>
void fold_padding(Executor exec, const Images<T>& forward, const Strided<T, 5>& box,
                  const std::array<Index, 3>& first, const Strided<T, 5>& input);

/// On a GPU: input = beta input + the fold of all of the padded input, which it spoils. That has
/// more cells than the input, and fewer than 2^30.
template <class T>
void gather_padding(Executor exec, const Images<T>& forward, Strided<T, 5> padded,
                    const std::array<Index, 3>& first, const Strided<T, 5>& input);

}  // namespace karyon::detail::conv2d_kernels
