// The named polynomial workloads.
#include <Kokkos_Core.hpp>
#include <karyon/polynomial/goldilocks.hpp>

#include "polynomial/shape.hpp"

namespace karyon::check {
namespace {

/// Rows of this length that have as many coefficients as 2^14 rows of 1024.
Index full_rows(const Catalogue& list, int length) {
  return list.filling((Index{1} << 24) / length);
}

template <class T>
void add_product(Catalogue& list, Size size, const ProductShape& shape) {
  list.entries.push_back(product_entry<T>(size, shape));
}

void add_products(Catalogue& list) {
  using enum ProductMethod;
  const Index batch = full_rows(list, 1024);
  for (const ProductMethod method : {fft, ntt}) {
    add_product<int>(list, Size::small, {64, 1024, {method}});
    add_product<int>(list, Size::full, {batch, 1024, {method}});
    add_product<int>(list, Size::neighbour, {batch - 101, 1024, {method}});
  }
  const auto add = [&](const ProductShape& shape) {
    add_product<int>(list, Size::neighbour, shape);
  };
  add({.batch = 1024});
  add({.batch = 1, .planned = true});
  add({.batch = 64, .planned = true});
  add({.batch = batch, .planned = true});
  add({.batch = batch, .options = {inexact_fft}, .planned = true});
  add({.batch = batch, .small_b = false, .planned = true});
  for (const int length : {16, 128, 256, 512, 2048, 4096, 8192, 16384})
    add({.batch = full_rows(list, length), .length = length, .planned = true});
  add({.batch = batch, .planned = true, .layout = Layout::left});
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
    for (const std::uint64_t prime : {std::uint64_t{0}, Goldilocks::modulus, prime59}) {
      shape.prime = prime;
      list.entries.push_back(spectra_entry(size, shape));
    }
  };
  add(Size::small, {64, 1024});
  add(Size::full, {full_rows(list, 1024), 1024});
  for (const int length : {1024, 4096})
    add(Size::neighbour, {full_rows(list, length), length, true});
  for (const int length : {64, 4096, 8192, 16384})
    add(Size::neighbour, {full_rows(list, length), length});
}

void add_small_modular(Catalogue& list) {
  add_product<std::uint32_t>(list, Size::small,
                             {.batch = 64,
                              .length = 256,
                              .options = {.modulus = Modulus{3329}, .terms = 3},
                              .small_b = false,
                              .matrix_rows = 3});
  add_product<std::uint64_t>(list, Size::small,
                             {.batch = 2,
                              .length = 8192,
                              .options = {.basis = RnsBasis{ntt_primes(50, 3, 8192)}},
                              .small_b = false,
                              .spacing = 128});
  list.entries.push_back(spectra_entry(
      Size::small,
      {.batch = 64, .length = 1024, .prime = prime50, .order = SpectrumOrder::bit_reversed}));
}

/// The sizes of homomorphic encryption: whole batches, one polynomial, and one under a basis.
void add_long_ntts(Catalogue& list) {
  for (const int length : {1024, 4096, 16384, 65536}) {
    const int spacing = length / 64;
    for (const auto& [prime, batch] :
         {std::pair{prime50, full_rows(list, length)}, {prime50, 1}, {prime59, 1}}) {
      for (const SpectrumOrder order : {SpectrumOrder::natural, SpectrumOrder::bit_reversed})
        list.entries.push_back(spectra_entry(Size::neighbour, {.batch = batch,
                                                               .length = length,
                                                               .prime = prime,
                                                               .spacing = spacing,
                                                               .order = order}));
      add_product<std::uint64_t>(list, Size::neighbour,
                                 {.batch = batch,
                                  .length = length,
                                  .options = {.modulus = Modulus{prime}},
                                  .small_b = false,
                                  .planned = true,
                                  .spacing = spacing});
    }
  }
  for (const bool planned : {true, false}) {
    add_product<std::uint64_t>(list, Size::neighbour,
                               {.batch = 1,
                                .length = 65536,
                                .options = {.basis = RnsBasis{ntt_primes(50, 24, 65536)}},
                                .small_b = false,
                                .planned = planned,
                                .spacing = 8192});
  }
}

/// TFHE's sets for gates and for small integers, and some others that are in use.
void add_rotations(Catalogue& list) {
  using enum ProductMethod;
  const Index many =
      std::min(4096, 16 * Kokkos::DefaultExecutionSpace().concurrency()) * Index{list.factor};
  const auto narrow = [&](Size size, const RotationShape& shape) {
    list.entries.push_back(rotation_entry<std::uint32_t>(size, shape));
  };
  const auto wide = [&](Size size, const RotationShape& shape) {
    list.entries.push_back(rotation_entry<std::uint64_t>(size, shape));
  };
  narrow(Size::small, {8, 16, 1024, 2, {3, 7}});
  for (const ProductMethod method : {automatic, inexact_fft})
    wide(Size::small, {8, 16, 2048, 2, {1, 23, method}});
  for (const Index batch : {many, Index{1}}) {
    narrow(batch == 1 ? Size::neighbour : Size::full, {batch, 630, 1024, 2, {3, 7}});
    wide(Size::neighbour, {batch, 630, 1024, 2, {3, 7, inexact_fft}});
    for (const ProductMethod method : {automatic, inexact_fft})
      wide(Size::neighbour, {batch, 918, 2048, 2, {1, 23, method}});
  }
  narrow(Size::neighbour, {many, 800, 512, 4, {2, 10}});
  wide(Size::neighbour, {many, 800, 512, 5, {1, 23, inexact_fft}});
  wide(Size::neighbour, {many / 8, 1000, 8192, 2, {2, 15, inexact_fft}});
}

}  // namespace

void add_polynomial_cases(Catalogue& list) {
  add_products(list);
  add_transforms(list);
  add_small_modular(list);
  add_long_ntts(list);
  add_rotations(list);
}

}  // namespace karyon::check
