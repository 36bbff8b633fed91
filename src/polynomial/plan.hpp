// The plans of products. Rows of words are (item, term, coefficient), and are checked.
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
void multiply_rows(const ProductCall& call, Strided<const Word, 3> a, Strided<const Word, 3> b,
                   Strided<Word, 3> c);

template <class Word>
void apply_matrix(const ProductCall& call, PreparedMatrix<const std::byte> matrix,
                  Strided<const Word, 3> x, Strided<Word, 3> y);

}  // namespace karyon::detail::polynomial_kernels
