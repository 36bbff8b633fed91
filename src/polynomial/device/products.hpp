// Launching the GPU products that fit in scratch. A file compiles them for each kind of scheme.
#pragma once

#include "polynomial/device/matrix.hpp"
#include "polynomial/device/multiply.hpp"
#include "polynomial/device/norms.hpp"
#include "polynomial/schemes.hpp"

namespace karyon::detail::polynomial_kernels {

template <class Functor>
constexpr int resident_teams() {
  return larger(Functor::resident_threads / Functor::Transform::team_size, 1);
}

template <class Scheme>
class ByTeams final : public ByScheme<Scheme> {
  using Word = typename Scheme::Word;
  using typename Multiplication<Word>::Input;
  using typename Multiplication<Word>::Output;
  using Point = typename Scheme::Point;

  template <class Functor>
  static void launch(Executor exec, const char* label, LaunchShape launch_shape,
                     const Functor& kernel) {
    for_each_team<Functor::Transform::team_size, resident_teams<Functor>()>(exec, label,
                                                                            launch_shape, kernel);
  }

  [[nodiscard]] Index workspace_bytes(Executor exec, const ProductSetup& setup,
                                      WorkspaceNeed need) const override {
    const auto scheme = scheme_of<Scheme>(setup);
    Index bytes = 0;
    with_log_size<Point>(scheme.log_size, [&](auto log_size) {
      using Functor = ApplyMatrix<Scheme, log_size>;
      const Index team_bytes = Functor::kept_points(scheme, setup.terms) * Index{sizeof(Point)};
      if (!need.prepared || team_bytes == 0) return;
      const Index teams = device_limits(exec).resident_teams(Functor::Transform::team_size,
                                                             resident_teams<Functor>());
      bytes = team_bytes * larger<Index>(smaller(teams, max_workspace_bytes / team_bytes), 1);
    });
    return bytes;
  }

  void multiply(const ProductCall& call, Input a, Input b, Output c) const override {
    const auto scheme = scheme_of<Scheme>(call.setup, call.memory);
    with_log_size<Point>(scheme.log_size, [&](auto log_size) {
      using Functor = MultiplyRows<Scheme, log_size>;
      launch(call.exec, Scheme::label,
             Functor::Transform::launch_shape(scheme.log_size, c.extent[0]),
             Functor{scheme, a, b, c});
    });
  }

  void prepare(const ProductCall& call, Input matrix,
               PreparedMatrix<std::byte> prepared) const override {
    using Functor = PrepareMatrix<Scheme>;
    const auto scheme = scheme_of<Scheme>(call.setup, call.memory);
    if (scheme.max_pieces() > 1)
      measure_rows(call.exec, scheme, matrix, prepared.rows, prepared.norm());
    launch(call.exec, "karyon::polynomial::prepare_matrix",
           Functor::Transform::launch_shape(scheme.log_size, matrix.extent[0] * matrix.extent[1]),
           Functor{scheme, matrix, prepared.entries<Point>()});
  }

  void apply(const ProductCall& call, PreparedMatrix<const std::byte> prepared, Input x,
             Output y) const override {
    const auto scheme = scheme_of<Scheme>(call.setup, call.memory);
    with_log_size<Point>(scheme.log_size, [&](auto log_size) {
      using Functor = ApplyMatrix<Scheme, log_size>;
      LaunchShape launch_shape = Functor::Transform::launch_shape(scheme.log_size, x.extent[0]);
      if (Functor::keeps_spectra && prepared.rows > 1) {
        const Index team_bytes =
            Functor::kept_points(scheme, prepared.columns) * Index{sizeof(Point)};
        launch_shape.teams = smaller(launch_shape.teams, call.setup.workspace.count / team_bytes);
      }
      launch(call.exec, "karyon::polynomial::apply_matrix", launch_shape,
             Functor{scheme, prepared, x, y, reinterpret_cast<Point*>(call.workspace())});
    });
  }
};

template <class Scheme>
const Multiplication<typename Scheme::Word>& by_teams() {
  return instance_of<ByTeams<Scheme>>();
}

}  // namespace karyon::detail::polynomial_kernels
