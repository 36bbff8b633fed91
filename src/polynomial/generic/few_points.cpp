// The transforms of 1, 2 or 4 points, on any back end.
#include "backend/spaces.hpp"
#include "polynomial/spectra.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Domain, Direction Way, int Size>
struct TransformFewPoints {
  TransformCall<Domain, Way> call;

  KOKKOS_FUNCTION void operator()(Index row) const {
    typename Domain::Point x[Size];
    call.read(row, 0, 1, x);
    if (Way == Direction::inverse && !call.bit_reversed) reverse_group(x);
    transform_group<Way>(call.ring_of(row), {0, levels_of<Size>}, 0, x);
    if (Way == Direction::forward && !call.bit_reversed) reverse_group(x);
    call.write(row, 0, 1, x);
  }
};

}  // namespace

void transform_few_points(Executor exec, const AnyTransform& call) {
  with_one_of<ComplexDomain, NarrowDomain, WideDomain, GoldilocksDomain>(
      call.arithmetic, [&]<class Domain>(std::type_identity<Domain>) {
        with_direction<Domain>(call, [&]<Direction Way>(const TransformCall<Domain, Way>& own) {
          with_constant<Domain::fold == 2 ? 0 : 1, 2>(call.log_size, [&](auto log_size) {
            for_each_index(exec, "karyon::polynomial::transform_few_points", call.batch,
                           TransformFewPoints<Domain, Way, 1 << log_size>{own});
          });
        });
      });
}

}  // namespace karyon::detail::polynomial_kernels
