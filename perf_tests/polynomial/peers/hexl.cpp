// NTTs and products in HEXL, whose spectra are bit-reversed. A product leaves its spectra
// unreduced.
#include <hexl/hexl.hpp>

#include "perf/host_peer.hpp"
#include "polynomial/spectra_workloads.hpp"

namespace karyon::perf {
namespace {

namespace hexl = intel::hexl;
using Products = check::ProductWorkload<std::uint64_t>;

Contender prepare_hexl_transforms(check::NttWorkload& work) {
  const Index length = work.shape.length;
  const auto ntt = std::make_shared<hexl::NTT>(length, work.shape.prime);
  const auto transform = [=, &work](int /*thread*/, Index begin, Index end) {
    for (Index at = begin * length; at < end * length; at += length) {
      if (work.shape.inverse) {
        ntt->ComputeInverse(work.output.data() + at, work.input.data() + at, 1, 1);
      } else {
        ntt->ComputeForward(work.output.data() + at, work.input.data() + at, 1, 1);
      }
    }
  };
  return {[&work, transform] { split_between_threads(work.shape.batch, std::cref(transform)); },
          [&work] { return work.error(); }, 0};
}

Contender prepare_hexl_products(Products& work) {
  const Index length = work.shape.length;
  const auto ntts = std::make_shared<std::vector<hexl::NTT>>();
  ntts->reserve(work.shape.primes());
  for (Index prime = 0; prime < work.shape.primes(); ++prime)
    ntts->emplace_back(length, work.shape.modulus(prime));
  const auto spectra =
      std::make_shared<hexl::AlignedVector64<std::uint64_t>>(host_threads() * length);
  const auto multiply = [=, &work](int thread, Index begin, Index end) {
    std::uint64_t* const spectrum = spectra->data() + thread * length;
    for (Index row = begin; row < end; ++row) {
      hexl::NTT& ntt = (*ntts)[row % work.shape.primes()];
      std::uint64_t* const product = work.c.data() + row * length;
      ntt.ComputeForward(spectrum, work.b.data() + row * length, 1, 4);
      ntt.ComputeForward(product, work.a.data() + row * length, 1, 4);
      hexl::EltwiseMultMod(product, product, spectrum, length, ntt.GetModulus(), 4);
      ntt.ComputeInverse(product, product, 1, 1);
    }
  };
  return {[&work, multiply] {
            split_between_threads(work.shape.batch * work.shape.primes(), std::cref(multiply));
          },
          [&work] { return work.error(); }, 0};
}

bool suits_hexl(std::uint64_t prime, int length, Layout layout) {
  return prime >> 61 == 0 && prime % (2 * static_cast<std::uint64_t>(length)) == 1 &&
         length >= 16 && layout == Layout::right;
}

const bool hexl_transforms_added = add_peer<check::NttWorkload>(
    "hexl",
    [](const check::SpectraShape& shape) {
      return suits_hexl(shape.prime, shape.length, shape.layout) &&
             shape.order == SpectrumOrder::bit_reversed;
    },
    prepare_hexl_transforms);

const bool hexl_products_added = add_peer<Products>(
    "hexl",
    [](const check::ProductShape& shape) {
      return !shape.prepared() && suits_hexl(shape.modulus(), shape.length, shape.layout);
    },
    prepare_hexl_products);

}  // namespace
}  // namespace karyon::perf
