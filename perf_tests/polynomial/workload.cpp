// Unless its name says otherwise, a product is a one-shot call on int32, with a over the full range
// and b within 1000.
#include <bit>

#include "polynomial/spectra_workloads.hpp"

#define KARYON_COEFFICIENTS(EACH, name) EACH(name, std::int32_t) KARYON_WORDS(EACH, name)

namespace karyon::check {

template <class T>
WorkloadEntry product_entry(Size size, const ProductShape& shape) {
  constexpr std::array methods{"automatic", "fft", "ntt", "inexact_fft"};
  const ProductOptions& options = shape.options;
  const std::string name =
      text("N=", shape.length, ",", methods.at(static_cast<int>(options.method)),
           ",batch=", shape.batch, std::is_unsigned_v<T> ? text(",uint", 8 * sizeof(T)) : "",
           options.modulus ? text(",modulus=", options.modulus->value) : "",
           shape.small_b ? "" : ",full_range", shape.planned ? ",plan" : "",
           shape.layout == Layout::left ? ",layout_left" : word_for(shape.layout),
           shape.prepared() ? text(",matrix=", shape.matrix_rows, "x", options.terms) : "");
  return entry_of<ProductWorkload<T>>("polynomial", name, size, shape);
}

KARYON_INSTANTIATE(KARYON_COEFFICIENTS, product_entry)

WorkloadEntry spectra_entry(Size size, const SpectraShape& shape) {
  const std::string kind = shape.prime == 0 ? "complex"
                           : shape.prime == Goldilocks::modulus
                               ? "goldilocks"
                               : text("prime", std::bit_width(shape.prime));
  const std::string name =
      text("N=", shape.length, ",", kind, shape.inverse ? "_inverse" : "_forward",
           ",batch=", shape.batch, word_for(shape.layout));
  return (shape.prime == 0 ? entry_of<FftWorkload> : entry_of<NttWorkload>)("polynomial", name,
                                                                            size, shape);
}

}  // namespace karyon::check
