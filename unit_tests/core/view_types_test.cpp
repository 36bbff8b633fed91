// The calls take the View types that users have, not only the LayoutStride of the other tests.
#include <karyon/karyon.hpp>

#include "support/arrays.hpp"

namespace karyon::test {
namespace {

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

template <class View>
View filled_with(View view, const std::vector<typename View::value_type>& cells) {
  const auto host = Kokkos::create_mirror_view(view);
  std::copy(cells.begin(), cells.end(), host.data());
  Kokkos::deep_copy(view, host);
  return view;
}

TEST(ViewTypes, StaticConstAndUnmanaged) {
  const Kokkos::DefaultExecutionSpace exec;
  const auto a = filled_with(Kokkos::View<double* [2][2]>("a", 1), { 4, 0, 0, 16 });
  const Kokkos::View<const double[1][2][2],
                     Kokkos::MemoryTraits<Kokkos::Unmanaged | Kokkos::RandomAccess>>
      input(a.data());
  const Kokkos::View<double***> inverse("inverse", 1, 2, 2);
  const auto info = filled_with(Kokkos::View<int[1]>("info"), {9});
  cholesky_invert(exec, input, inverse, info);
  EXPECT_EQ(values(on_host(inverse)), (std::vector{0.25, 0.0, 0.0, 0.0625}));
  EXPECT_EQ(on_host(info)(0), 0);
}

TEST(ViewTypes, StandardComplexNumbers) {
  using Z = std::complex<float>;
  const auto a = array_of<Z>({4, 0, Z(2, 2), 18}, 1, 2, 2);
  cholesky_factor(Kokkos::DefaultHostExecutionSpace(), a, a, zeros<int>(1));
  EXPECT_EQ(values(a), (std::vector<Z>{2, 0, Z(1, 1), 4}));
}

TEST(ViewTypes, ColumnsOfOneArrayDoNotOverlap) {
  const auto table = filled_with(Kokkos::View<float**, Kokkos::LayoutRight>("table", 3, 3),
                                 {1, 1, 0, 2, 10, 0, 3, 0, 0});
  volterra(Kokkos::DefaultExecutionSpace(), Kokkos::subview(table, Kokkos::ALL, 0),
           Kokkos::subview(table, std::pair(0, 2), 1), Kokkos::subview(table, std::pair(1, 3), 2));
  EXPECT_EQ(values(on_host(table)), (std::vector<float>{1, 1, 0, 2, 10, 12, 3, 0, 23}));
}

TEST(ViewTypes, DefaultConstructedViewsAreEmpty) {
  const Kokkos::DefaultExecutionSpace exec;
  const auto counts = filled_with(Kokkos::View<std::uint64_t*>("counts", 2), {5, 5});
  const Kokkos::View<float*> none;
  histogram(exec, none, fit_axis(exec, none, 2), counts);
  EXPECT_EQ(values(on_host(counts)), (std::vector<std::uint64_t>{0, 0}));
  const Kokkos::View<int**> no_polynomials;
  EXPECT_NO_THROW(negacyclic_multiply(exec, no_polynomials, no_polynomials, no_polynomials));
  const Kokkos::View<float***> no_matrices;
  EXPECT_NO_THROW(cholesky_invert(exec, no_matrices, no_matrices, Kokkos::View<int*>()));
}

}  // namespace
}  // namespace karyon::test
