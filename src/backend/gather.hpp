// Host vectors from a table.
#pragma once

#include "backend/vector.hpp"

namespace karyon::detail {

using Indices = Vector<std::int32_t, lanes<double>>;

KARYON_INLINE Vector<double> gather(const double* table, Indices at) {
#ifdef __AVX512F__
  return _mm512_mask_i32gather_pd(Vector<double>{}, 0xff, same_bits<__m256i>(at), table,
                                  sizeof *table);
#else
  return make_vector<double>([&](int lane) { return table[at[lane]]; });
#endif
}

KARYON_INLINE Indices gather(const std::uint32_t* table, Indices at) {
#ifdef __AVX512F__
  return same_bits<Indices>(_mm256_i32gather_epi32(reinterpret_cast<const int*>(table),
                                                   same_bits<__m256i>(at), sizeof *table));
#else
  return make_vector<std::int32_t, lanes<double>>([&](int lane) { return table[at[lane]]; });
#endif
}

}  // namespace karyon::detail
