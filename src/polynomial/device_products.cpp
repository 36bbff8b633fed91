// Launching the GPU products that fit in scratch.
#include "polynomial/device_matrix.hpp"
#include "polynomial/device_multiply.hpp"
#include "polynomial/device_norms.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Scheme, class Word = typename Scheme::Word>
class ByTeams final : public Multiplication<Word> {
  using typename Multiplication<Word>::Input;
  using typename Multiplication<Word>::Output;
  using Point = typename Scheme::Point;

  /// These leave a thread 128 registers for the FFT, and about 100 for the NTT.
  static constexpr int resident = Scheme::fold == 2 ? 512 : 640;

  template <class Kernel>
  static void launch(Executor exec, const char* label, League league, const Kernel& kernel) {
    constexpr int team_size = Kernel::Transform::team_size;
    for_each_team<team_size, resident / team_size>(exec, label, league, kernel);
  }

  [[nodiscard]] Index workspace_bytes(Executor exec, const ProductSetup& setup,
                                      Demand demand) const override {
    if (!demand.prepared) return 0;
    using Kernel = ApplyMatrix<Scheme>;
    const Index team_bytes = Kernel::team_bytes(scheme_of<Scheme>(setup), setup.terms);
    const Index teams = resident_threads(exec) / 2048 * (resident / Kernel::Transform::team_size);
    return team_bytes * larger<Index>(smaller(teams, max_workspace_bytes / team_bytes), 1);
  }

  void multiply(const ProductCall& call, Input a, Input b, Output c) const override {
    const auto scheme = scheme_of<Scheme>(call.setup, call.tables);
    with_log_size<Point>(scheme.log_size, [&](auto log_size) {
      using Kernel = MultiplyRows<Scheme, log_size>;
      launch(call.exec, Scheme::label, Kernel::Transform::league(scheme.log_size, c.extent[0]),
             Kernel{scheme, a, b, c});
    });
  }

  void prepare(const ProductCall& call, Input matrix,
               PreparedMatrix<std::byte> prepared) const override {
    using Kernel = PrepareMatrix<Scheme>;
    const auto scheme = scheme_of<Scheme>(call.setup, call.tables);
    measure_rows(call.exec, scheme, matrix, prepared.rows, prepared.norm());
    launch(call.exec, "karyon::polynomial::prepare_matrix",
           Kernel::Transform::league(scheme.log_size, Index{prepared.rows} * prepared.columns),
           Kernel{scheme, matrix, prepared.entries<Point>()});
  }

  void apply(const ProductCall& call, PreparedMatrix<const std::byte> prepared, Input x,
             Output y) const override {
    using Kernel = ApplyMatrix<Scheme>;
    const auto scheme = scheme_of<Scheme>(call.setup, call.tables);
    League league = Kernel::Transform::league(scheme.log_size, x.extent[0]);
    league.teams = smaller(
        league.teams, call.setup.workspace_bytes / Kernel::team_bytes(scheme, call.setup.terms));
    launch(call.exec, "karyon::polynomial::apply_matrix", league,
           Kernel{scheme, prepared, x, y, reinterpret_cast<Point*>(call.workspace)});
  }
};

}  // namespace

template <class Word>
const Multiplication<Word>& by_teams(ProductMethod method) {
  static const ByTeams<ResidueScheme<Word>> ntt;
  static const ByTeams<LimbScheme<Word>> fft;
  if (method == ProductMethod::ntt) return ntt;
  return fft;
}

template const Multiplication<std::uint32_t>& by_teams(ProductMethod);
template const Multiplication<std::uint64_t>& by_teams(ProductMethod);

}  // namespace karyon::detail::polynomial_kernels
