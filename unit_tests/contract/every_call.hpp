// One call of each kind in every family, with its own inputs and outputs.
#pragma once

#include <karyon/karyon.hpp>

#include <functional>
#include <memory>

#include "support/arrays.hpp"

namespace karyon::test {

struct Call {
  static constexpr char spoiled = 77;

  std::string name;
  bool planned;
  std::function<void()> run;
  /// The bytes of the output, which it then spoils.
  std::function<std::vector<std::byte>()> take_result;
};

template <class Space>
class EveryCall {
 public:
  EveryCall(const Space& exec, int seed) : exec_(exec), random_(seed) {
    add_histograms();
    add_cholesky();
    add_volterra(4);
    add_volterra(20);
    add_complex();
    add_memory_polynomials();
    add_conv2d(Conv2dMethod::direct);
    add_conv2d(Conv2dMethod::implicit_gemm);
    add_conv2d(Conv2dMethod::fft);
    add_volumes();
    add_polynomials<Kokkos::LayoutLeft>(256);
    add_polynomials<Kokkos::LayoutRight>(16384);
    exec.fence();
  }

  std::vector<Call> calls;

 private:
  template <class Data, class Layout = Kokkos::LayoutRight, class... Extents>
  auto filled(Extents... extents) {
    Kokkos::View<Data, Layout, Space> view("operand", extents...);
    using T = typename decltype(view)::value_type;
    const auto cells = random_array<T>(random_, 0, 9, view.size());
    Kokkos::deep_copy(Kokkos::View<T*, Space>(view.data(), view.size()), cells);
    return view;
  }

  template <class View>
  void add(const std::string& name, bool planned, const View& output, std::function<void()> run) {
    const Kokkos::View<char*, Space> bytes(reinterpret_cast<char*>(output.data()),
                                           output.size() * sizeof(*output.data()));
    const auto take_result = [exec = exec_, bytes] {
      std::vector<std::byte> result(bytes.size());
      Kokkos::deep_copy(exec,
                        Kokkos::View<char*, Kokkos::HostSpace>(
                            reinterpret_cast<char*>(result.data()), result.size()),
                        bytes);
      Kokkos::deep_copy(exec, bytes, char{Call::spoiled});
      exec.fence();
      return result;
    };
    calls.push_back({name, planned, std::move(run), take_result});
  }

  void add_histograms() {
    const Space exec = exec_;
    const auto samples = filled<float*>(300000);
    const auto counts = filled<std::uint64_t*>(70000);
    const auto density = filled<double*>(70000);
    for (const auto method :
         {HistogramMethod::scratch, HistogramMethod::scatter, HistogramMethod::two_level}) {
      add("histogram", false, counts,
          [=] { histogram(exec, samples, fit_axis(exec, samples, 70000), counts, method); });
      const auto plan = std::make_shared<karyon::Histogram<1, Space>>(karyon::Histogram(
          exec, UniformAxis(70000, 0, 10), {.method = method, .samples_per_fill = 300000}));
      add("Histogram", true, density, [=] {
        plan->reset(exec);
        plan->fill(exec, samples);
        plan->density(exec, density);
      });
      const auto weighted = std::make_shared<WeightedHistogram<1, Space>>(WeightedHistogram(
          exec, UniformAxis(70000, 0, 10), {.method = method, .samples_per_fill = 300000}));
      add("WeightedHistogram", true, density, [=, filler = weighted->filler(exec)] {
        weighted->reset(exec);
        weighted->fill(exec, samples, samples);
        weighted->collect(exec, filler);
        weighted->density(exec, density);
      });
      add_fields(method);
    }
  }

  void add_fields(HistogramMethod method) {
    const Space exec = exec_;
    const auto x = filled<float**>(40, 300);
    const auto y = filled<std::int64_t**, Kokkos::LayoutLeft>(40, 300);
    const auto weights = filled<double***>(40, 300, 2);
    const auto mask = filled<bool**>(40, 300);
    const PeriodicAxis turns(3, 0, 3);
    const auto many = std::make_shared<MultiWeightHistogram<2, Space>>(
        MultiWeightHistogram(exec, LogAxis(4, 1, 8), turns, {method, 20000, Summation::exact, 2}));
    const Kokkos::View<double*, Space> sums(const_cast<double*>(many->sums().data()),
                                            many->sums().size());
    add("MultiWeightHistogram", true, sums, [=] {
      many->reset(exec);
      many->fill(exec, x, y, weights, where(mask));
    });
    const auto profile = std::make_shared<Profile<2, Space>>(
        Profile(exec, IntegerAxis(0, 10), turns, {method, 20000}));
    const auto means = filled<double**>(10, 3);
    add("Profile", true, means, [=, variances = filled<double**>(10, 3)] {
      profile->reset(exec);
      profile->fill(exec, x, y, x, where(mask));
      profile->moments(exec, means, variances);
    });
  }

  /// Up to n = 32, it is as a plan is.
  void add_cholesky() {
    const Space exec = exec_;
    for (const int n : {2, 20, 130}) {
      const int batch = n < 100 ? 100 : 2;
      const auto host = mapped<double>(counting<int>(0, batch, n, n),
                                       [&](int i) { return 1 + std::min(i / n % n, i % n); });
      const auto a = Kokkos::create_mirror_view_and_copy(typename Space::memory_space(), host);
      const auto inverse = filled<double***>(batch, n, n);
      const auto info = filled<int*>(batch);
      add("cholesky_invert", n <= 32, inverse, [=] { cholesky_invert(exec, a, inverse, info); });
    }
  }

  void add_volterra(int side) {
    const Space exec = exec_;
    const auto x = filled<double*>(3000);
    const auto y = filled<double*>(3000);
    const auto kernel = filled<double***>(side, side, side);
    const VolterraSeries<double, Space> series{.third = kernel};
    const auto plan = std::make_shared<VolterraPlan<double, Space>>(exec, series);
    add("volterra", false, y, [=] { volterra(exec, x, kernel, y, {VolterraMode::causal}); });
    add("VolterraPlan", true, y, [=] {
      plan->set_coefficients(exec, {.third = kernel});
      plan->reset(exec);
      for (int block = 0; block < 2; ++block) plan->stream(exec, x, y);
    });
  }

  void add_memory_polynomials() {
    const Space exec = exec_;
    const auto x = filled<double*>(3000);
    const auto measured = filled<double*>(3000);
    const auto y = filled<double*>(3000);
    const auto terms = memory_polynomial_terms(4, 3, {.leading = 1});
    const auto c = filled<double*>(terms.size());
    const auto plan = std::make_shared<MemoryPolynomialPlan<double, Space>>(exec, terms, c);
    add("memory_polynomial", false, y, [=] { memory_polynomial(exec, x, terms, c, y); });
    add("MemoryPolynomialPlan", true, y, [=] {
      plan->set_coefficients(exec, c);
      plan->reset(exec);
      for (int block = 0; block < 2; ++block) plan->stream(exec, x, y);
    });
    const auto fitted = filled<double*>(terms.size());
    add("fit_memory_polynomial", false, fitted,
        [=] { fit_memory_polynomial(exec, x, measured, terms, fitted); });
  }

  /// These have the largest buffers on the host.
  void add_complex() {
    using Z = Kokkos::complex<double>;
    const Space exec = exec_;
    const auto a = filled<Z***>(9, 32, 32);
    const auto inverse = filled<Z***>(9, 32, 32);
    const auto info = filled<int*>(9);
    add("cholesky_invert", true, inverse, [=] { cholesky_invert(exec, a, inverse, info); });
    const auto x = filled<Z*>(3000);
    const auto y = filled<Z*>(3000);
    const auto kernel = filled<Z*>(2500);
    add("volterra", false, y, [=] { volterra(exec, x, kernel, y, {VolterraMode::causal}); });
  }

  void add_conv2d(Conv2dMethod method) {
    const Space exec = exec_;
    const auto x = filled<float****>(2, 3, 30, 30);
    const auto w = filled<float****>(5, 3, 3, 3);
    const auto y = filled<float****>(2, 5, 28, 28);
    const auto plan =
        std::make_shared<Conv2dPlan<float, Space>>(exec, w, Conv2dOptions{.method = method});
    add("conv2d", false, y, [=] { conv2d(exec, x, w, y, {.method = method}); });
    add("Conv2dPlan", true, y, [=] {
      plan->set_filter(exec, w);
      plan->apply(exec, x, y);
    });
  }

  void add_volumes() {
    const Space exec = exec_;
    const auto x = filled<double***>(6, 14, 15);
    const auto y = filled<double***>(6, 14, 15);
    const auto w = filled<double***>(3, 3, 3);
    const auto gradient = filled<double***>(3, 3, 3);
    const Separable factors{filled<double*>(3), filled<double*>(4), filled<double*>(20)};
    const Conv3dOptions options{.boundary = Boundary::mirror, .same = SamePadding::odd_last};
    const auto plan = std::make_shared<Conv3dPlan<double, Space>>(exec, factors, options);
    add("Conv3dPlan", true, y, [=] {
      plan->set_filter(exec, factors);
      plan->apply(exec, x, y);
    });
    add("conv3d_adjoint", false, y, [=] { conv3d_adjoint(exec, x, w, y, options); });
    add("conv3d_filter_gradient", false, gradient,
        [=] { conv3d_filter_gradient(exec, x, x, gradient, options); });
  }

  template <class Layout>
  void add_polynomials(int n) {
    using Word = std::uint64_t;
    const Space exec = exec_;
    const int batch = n > 1024 ? 2 : 20;
    const auto a = filled<Word**, Layout>(batch, n);
    const auto c = filled<Word**, Layout>(batch, n);
    const auto key = filled<Word*>(n);
    const auto integers = filled<int**, Layout>(batch, n);
    const auto parts = filled<double**>(batch, n);
    const Kokkos::View<Kokkos::complex<double>**, Layout, Space> points(
        reinterpret_cast<Kokkos::complex<double>*>(parts.data()), batch, n / 2);
    const auto plan = std::make_shared<NegacyclicPlan<Word, Space>>(exec, n);
    const auto prepared = std::make_shared<PreparedOperand<Word, Space>>(exec, *plan, key);
    const auto ntt = std::make_shared<NegacyclicNttPlan<Space>>(exec, n);
    const auto fft = std::make_shared<NegacyclicFftPlan<Space>>(exec, n);
    add("negacyclic_multiply", false, c, [=] { negacyclic_multiply(exec, a, a, c); });
    add("NegacyclicPlan", true, c, [=] { plan->multiply(exec, a, a, c); });
    add("PreparedOperand", true, c, [=] {
      prepared->set(exec, *plan, key);
      plan->multiply(exec, *prepared, a, c);
    });
    add("NegacyclicNttPlan", true, c, [=] {
      ntt->forward(exec, a, c);
      ntt->multiply_add(exec, c, a, c);
      ntt->inverse(exec, c, c);
    });
    const RnsBasis basis{{786433, 1125899903827969}};
    const auto residues = filled<Word***, Layout>(batch, 2, n);
    const auto results = filled<Word***, Layout>(batch, 2, n);
    const auto spectra = Spectra{filled<Word**>(2, n)};
    const auto products =
        std::make_shared<NegacyclicPlan<Word, Space>>(exec, n, ProductOptions{.basis = basis});
    const auto factor = std::make_shared<PreparedOperand<Word, Space>>(exec, *products, spectra);
    const auto ntts =
        std::make_shared<NegacyclicNttPlan<Space>>(exec, n, basis, SpectrumOrder::bit_reversed);
    add("negacyclic_multiply under a basis", false, results,
        [=] { negacyclic_multiply(exec, residues, residues, results, basis); });
    add("plans under a basis", true, results, [=] {
      factor->set(exec, *products, spectra);
      products->multiply(exec, *factor, residues, results);
      ntts->forward(exec, results, results);
    });
    add("NegacyclicFftPlan", true, parts,
        [=, owner = parts] { fft->forward(exec, integers, points); });
    const auto bootstrapping_key = filled<Word****, Layout>(2, 2, 2, 256);
    const auto exponents = filled<int**, Layout>(batch, 2);
    const auto accumulators = filled<Word***, Layout>(batch, 2, 256);
    const auto rotation = std::make_shared<BlindRotationPlan<Word, Space>>(
        exec, bootstrapping_key, BlindRotationOptions{1, 20});
    add("BlindRotationPlan", true, accumulators,
        [=] { rotation->rotate(exec, exponents, accumulators); });
    calls.back().take_result();  // it works in place, so its first run must start as later ones do
  }

  Space exec_;
  Random random_;
};

}  // namespace karyon::test
