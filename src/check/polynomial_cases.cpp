// The polynomial workloads. Unless its name says otherwise, a product is a one-shot call on int32,
// with a over the full range and b within 1000.
#include "check/catalogue.hpp"
#include "check/workloads/spectra.hpp"

namespace karyon::check {
namespace {

constexpr std::uint64_t prime59 = 576460752300015617;

/// Rows of this length that have as many coefficients as 2^14 rows of 1024.
Index full_rows(const Catalogue& list, int length) {
  return list.filling((Index{1} << 24) / length);
}

template <class T>
void add_product(Catalogue& list, Size size, const ProductShape& shape) {
  const std::array methods{"automatic", "fft", "ntt", "inexact_fft"};
  const ProductOptions& options = shape.options;
  list.entries.push_back(
      {"polynomial",
       text("N=", shape.length, ",", methods.at(static_cast<int>(options.method)),
            ",batch=", shape.batch, sizeof(T) == 8 ? ",uint64" : "",
            options.modulus ? text(",modulus=", options.modulus->value) : "",
            shape.small_b ? "" : ",full_range", shape.planned ? ",plan" : "",
            shape.interleaved ? ",layout_left" : "",
            shape.matrix_rows > 0 ? text(",matrix=", shape.matrix_rows, "x", options.terms) : ""),
       size, maker<ProductWorkload<T>>(shape)});
}

void add_products(Catalogue& list) {
  using enum ProductMethod;
  const Index batch = full_rows(list, 1024);
  for (const ProductMethod method : {fft, ntt}) {
    add_product<int>(list, Size::founding, {64, 1024, {method}});
    add_product<int>(list, Size::full, {batch, 1024, {method}});
    add_product<int>(list, Size::neighbour, {batch - 101, 1024, {method}});
  }
  const auto add = [&](const ProductShape& shape) {
    add_product<int>(list, Size::neighbour, shape);
  };
  add({.batch = 1024});
  add({.batch = 64, .planned = true});
  add({.batch = batch, .planned = true});
  add({.batch = batch, .options = {inexact_fft}, .planned = true});
  add({.batch = batch, .small_b = false, .planned = true});
  for (const int length : {16, 128, 256, 512, 2048, 4096, 8192, 16384})
    add({.batch = full_rows(list, length), .length = length, .planned = true});
  add({.batch = batch, .planned = true, .interleaved = true});
  add({.batch = batch, .matrix_rows = 1});
  add({.batch = batch / 4, .options = {.terms = 6}, .matrix_rows = 2});

  const auto add_wide = [&](const ProductShape& shape) {
    add_product<std::uint64_t>(list, Size::neighbour, shape);
  };
  for (const ProductMethod method : {fft, ntt}) {
    for (const bool small_b : {true, false})
      add_wide({.batch = batch, .options = {method}, .small_b = small_b, .planned = true});
  }
  for (const std::uint64_t prime : {std::uint64_t{12289}, prime59})
    add_wide({.batch = batch, .options = {.modulus = Modulus{prime}}, .small_b = false});
  add_wide({.batch = full_rows(list, 8192),
            .length = 8192,
            .options = {.modulus = Modulus{prime59}},
            .small_b = false,
            .planned = true});
  add_wide({.batch = full_rows(list, 2048) / 4,
            .length = 2048,
            .options = {.terms = 2},
            .matrix_rows = 2});
}

void add_transforms(Catalogue& list) {
  const auto add = [&](Size size, SpectraShape shape) {
    const auto name = [&](const char* kind) {
      return text("N=", shape.length, ",", kind, shape.inverse ? "_inverse" : "_forward",
                  ",batch=", shape.batch);
    };
    list.entries.push_back({"polynomial", name("complex"), size, maker<FftWorkload>(shape)});
    list.entries.push_back(
        {"polynomial", name("goldilocks"), size, maker<NttWorkload>(shape, Goldilocks::modulus)});
    list.entries.push_back(
        {"polynomial", name("prime59"), size, maker<NttWorkload>(shape, prime59)});
  };
  add(Size::founding, {64, 1024});
  add(Size::full, {full_rows(list, 1024), 1024});
  for (const int length : {1024, 4096})
    add(Size::neighbour, {full_rows(list, length), length, true});
  for (const int length : {64, 4096, 8192, 16384})
    add(Size::neighbour, {full_rows(list, length), length});
}

}  // namespace

void add_polynomials(Catalogue& list) {
  add_products(list);
  add_transforms(list);
}

}  // namespace karyon::check
