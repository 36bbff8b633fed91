// The transforms of 1, 2 or 4 points, as part of a group whose other points are 0.
#include "backend/spaces.hpp"
#include "polynomial/spectra.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Domain, Direction Way>
struct TransformFewPoints {
  TransformCall<Domain, Way> call;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const int bits = call.log_size;
    const auto place = [&](bool in_spectrum, int j) {
      return in_spectrum && !call.bit_reversed ? reversed(j) : j << (3 - bits);
    };
    typename Domain::Point x[radix] = {};
    typename Domain::Point one[1];
    for (int j = 0; j < 1 << bits; ++j) {
      call.read(row, j, 0, one);
      x[place(Way == Direction::inverse, j)] = one[0];
    }
    transform_group<Way>(call.ring_of(row), {0, bits}, 0, x);
    for (int j = 0; j < 1 << bits; ++j) {
      one[0] = x[place(Way == Direction::forward, j)];
      call.write(row, j, 0, one);
    }
  }
};

}  // namespace

void transform_few_points(Executor exec, const AnyTransform& call) {
  with_one_of<ComplexDomain, NarrowDomain, WideDomain, GoldilocksDomain>(
      call.arithmetic, [&]<class Domain>(std::type_identity<Domain>) {
        with_direction<Domain>(call, [&]<Direction Way>(const TransformCall<Domain, Way>& own) {
          for_each_index(exec, "karyon::polynomial::transform_few_points", call.batch,
                         TransformFewPoints<Domain, Way>{own});
        });
      });
}

}  // namespace karyon::detail::polynomial_kernels
