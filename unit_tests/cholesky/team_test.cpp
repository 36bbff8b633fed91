// The calls by a whole team, on a matrix in scratch or in a View.
#include "cholesky/calls.hpp"

namespace karyon::test {

namespace {

/// Every thread reports its own info, and its own number.
template <class Space, class View, class Numbers, class Info>
struct EachTeam {
  using Member = typename Kokkos::TeamPolicy<Space>::member_type;
  using Vector = Kokkos::View<typename View::value_type*, typename Space::scratch_memory_space,
                              Kokkos::MemoryUnmanaged>;

  Op op;
  CholeskyOptions options;
  View a;
  View b;
  View result;
  Numbers numbers;
  Info info;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int m = team.league_rank();
    const auto matrix = Kokkos::subview(a, m, Kokkos::ALL, Kokkos::ALL);
    const auto sides = Kokkos::subview(b, m, Kokkos::ALL, Kokkos::ALL);
    const auto vector = Kokkos::subview(sides, Kokkos::ALL, 0);
    const Vector work(team.team_scratch(0), matrix.extent(0));
    int found = 77;
    typename Numbers::value_type number = 0;
    if (op == Op::factor) found = cholesky::factor(team, matrix, options);
    if (op == Op::invert) found = cholesky::invert(team, matrix, options);
    if (op == Op::solve) found = cholesky::solve(team, matrix, sides, options);
    if (op == Op::whiten) found = cholesky::whiten(team, matrix, sides, options);
    if (op == Op::log_determinant) found = cholesky::log_determinant(team, matrix, number, options);
    if (op == Op::chi_square) found = cholesky::chi_square(team, matrix, vector, number, options);
    if (op == Op::multiply)
      cholesky::multiply(team, matrix, sides, Kokkos::subview(result, m, Kokkos::ALL, Kokkos::ALL),
                         options.triangle);
    if (op == Op::update) found = cholesky::update(team, matrix, vector, work, options);
    if (op == Op::downdate) found = cholesky::downdate(team, matrix, vector, work, options);
    if (team.team_rank() != m % team.team_size()) return;
    Kokkos::single(Kokkos::PerThread(team), [&] {
      info(m) = found;
      numbers(m, 0, 0) = number;
    });
  }
};

class CholeskyTeams : public OnEverySpace {
 protected:
  template <class T>
  static CholeskyOutcome outcome(const CholeskyCall<T>& call) {
    CholeskyOutcome found;
    with_space([&]<class Space>(const Space& exec) {
      const auto a = place(exec, call.a, call.in);
      const auto b = place(exec, call.b, Layout::padded);
      const auto product =
          place(exec, dirty<T>(call.b.extent(0), call.b.extent(1), call.b.extent(2)));
      const auto numbers = place(exec, dirty<RealPart<T>>(call.a.extent(0), 1, 1));
      const auto info = place(exec, dirty<int>(call.a.extent(0)));
      using Kernel =
          EachTeam<Space, decltype(a.view()), decltype(numbers.view()), decltype(info.view())>;
      Kokkos::TeamPolicy<Space> policy(exec, call.a.extent_int(0),
                                       on_gpu() ? 16 : std::min(exec.concurrency(), 2), 4);
      policy.set_scratch_size(0, Kokkos::PerTeam(Kernel::Vector::shmem_size(call.a.extent(1))));
      Kokkos::parallel_for(policy, Kernel{call.op, call.options, a.view(), b.view(), product.view(),
                                          numbers.view(), info.view()});
      const auto& result = call.gives_matrices() ? a : call.op == Op::multiply ? product : b;
      found = {call.gives_numbers() ? as_reals(numbers.read()) : as_reals(result.read()),
               values(info.read())};
    });
    return found;
  }

  template <class T>
  static void expect_each_call_right() {
    Random random(1);
    for (const int n : {1, 2, 7, 20, 70}) {
      for (const Op op : all_ops) {
        CholeskyCall<T> call = random_call<T>(random, op, 3, n);
        if (!call.updates()) call.b = random_sides<T>(random, 3, n, op == Op::chi_square ? 1 : 3);
        call.out = {};
        EXPECT_TRUE(matches_reference(call, outcome(call)));
      }
    }
  }
};

KARYON_ON_EVERY_SPACE(CholeskyTeams);

TEST_P(CholeskyTeams, MatchTheReference) {
  expect_each_call_right<float>();
  expect_each_call_right<Kokkos::complex<double>>();
}

}  // namespace

}  // namespace karyon::test
