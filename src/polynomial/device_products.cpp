// Launching the GPU products that fit in scratch.
#include "polynomial/device_matrix.hpp"
#include "polynomial/device_multiply.hpp"
#include "polynomial/device_norms.hpp"
#include "polynomial/schemes.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Kernel>
constexpr int resident_teams() {
  return larger(Kernel::resident_threads / Kernel::Transform::team_size, 1);
}

template <class Scheme>
class ByTeams final : public ByScheme<Scheme> {
  using Word = typename Scheme::Word;
  using typename Multiplication<Word>::Input;
  using typename Multiplication<Word>::Output;
  using Point = typename Scheme::Point;

  template <class Kernel>
  static void launch(Executor exec, const char* label, League league, const Kernel& kernel) {
    for_each_team<Kernel::Transform::team_size, resident_teams<Kernel>()>(exec, label, league,
                                                                          kernel);
  }

  [[nodiscard]] Index workspace_bytes(Executor exec, const ProductSetup& setup,
                                      Demand demand) const override {
    const auto scheme = scheme_of<Scheme>(setup);
    Index bytes = 0;
    with_log_size<Point>(scheme.log_size, [&](auto log_size) {
      using Kernel = ApplyMatrix<Scheme, log_size>;
      const Index team_bytes = Kernel::kept_points(scheme, setup.terms) * Index{sizeof(Point)};
      if (!demand.prepared || team_bytes == 0) return;
      const Index teams = device_limits(exec).resident_teams(Kernel::Transform::team_size,
                                                             resident_teams<Kernel>());
      bytes = team_bytes * larger<Index>(smaller(teams, max_workspace_bytes / team_bytes), 1);
    });
    return bytes;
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
    if (scheme.max_pieces() > 1)
      measure_rows(call.exec, scheme, matrix, prepared.rows, prepared.norm());
    launch(call.exec, "karyon::polynomial::prepare_matrix",
           Kernel::Transform::league(scheme.log_size, Index{prepared.rows} * prepared.columns),
           Kernel{scheme, matrix, prepared.entries<Point>()});
  }

  void apply(const ProductCall& call, PreparedMatrix<const std::byte> prepared, Input x,
             Output y) const override {
    const auto scheme = scheme_of<Scheme>(call.setup, call.tables);
    with_log_size<Point>(scheme.log_size, [&](auto log_size) {
      using Kernel = ApplyMatrix<Scheme, log_size>;
      League league = Kernel::Transform::league(scheme.log_size, x.extent[0]);
      if (Kernel::keeps_spectra && prepared.rows > 1) {
        const Index team_bytes =
            Kernel::kept_points(scheme, prepared.columns) * Index{sizeof(Point)};
        league.teams = smaller(league.teams, call.setup.workspace_bytes / team_bytes);
      }
      launch(call.exec, "karyon::polynomial::apply_matrix", league,
             Kernel{scheme, prepared, x, y, reinterpret_cast<Point*>(call.workspace)});
    });
  }
};

}  // namespace

template <class Word>
const Multiplication<Word>& by_teams(const ProductSetup& setup) {
  if (setup.method == ProductMethod::ntt) return ntt_algorithm<ByTeams, Word>(setup);
  return the<ByTeams<LimbScheme<Word>>>();
}

template const Multiplication<std::uint32_t>& by_teams(const ProductSetup&);
template const Multiplication<std::uint64_t>& by_teams(const ProductSetup&);

}  // namespace karyon::detail::polynomial_kernels
