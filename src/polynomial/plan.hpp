// The plans of products. Their arguments are checked.
#pragma once

#include "polynomial/dispatch.hpp"

namespace karyon::detail::polynomial_kernels {

/// `staged_item_bytes` is what staging takes for each item of one call; a plan gives none, and
/// serves any layout.
template <class Word>
ProductSetup plan_products(Executor exec, const ProductOptions& options, int log_length,
                           WorkspaceNeed need, std::optional<Index> staged_item_bytes);

void fill_tables(const ProductCall& call);

template <class Word>
const Multiplication<Word>& kernel_for(Executor exec, const ProductSetup& setup);

template <class Word>
void multiply_rows(const ProductCall& call, Polynomials<const Word> a, Polynomials<const Word> b,
                   Polynomials<Word> c);

template <class Word>
void apply_matrix(const ProductCall& call, PreparedMatrix<const std::byte> matrix,
                  Polynomials<const Word> x, Polynomials<Word> y);

}  // namespace karyon::detail::polynomial_kernels
