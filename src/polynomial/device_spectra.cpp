// The GPU transforms to and from public spectra.
#include "polynomial/device_passes.hpp"
#include "polynomial/device_transform.hpp"
#include "polynomial/spectra.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Domain, Direction Way, int LogSize>
struct TransformInScratch {
  using Transform = TeamTransform<typename Domain::Point, LogSize>;

  TransformCall<Domain, Way> call;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Transform transform(team, call.log_size);
    typename Domain::Point x[radix] = {};
    const bool exists = transform.item() < call.batch;
    if (exists) call.read(transform.item(), transform.rank(), transform.threads(), x);
    transform.template apply<Way>(call.domain.ring, x);
    if (exists) call.write(transform.item(), transform.rank(), transform.threads(), x);
  }
};

template <class Domain, Direction Way>
struct LongRows {
  using Point = typename Domain::Point;
  static constexpr const char* label = "karyon::polynomial::transform_pass";

  TransformCall<Domain, Way> call;
  Index first_row;

  [[nodiscard]] KOKKOS_FUNCTION static bool skips(int /*row*/) { return false; }
  [[nodiscard]] KOKKOS_FUNCTION auto ring(int /*row*/) const { return call.domain.ring; }
  KOKKOS_FUNCTION void read(int row, int first, int step, Point (&x)[radix]) const {
    call.read(first_row + row, first, step, x);
  }
  KOKKOS_FUNCTION void write(int row, int first, int step, Point (&x)[radix]) const {
    call.write(first_row + row, first, step, x);
  }
};

template <class Domain, Direction Way>
void transform_on_device(Executor exec, const TransformCall<Domain, Way>& call) {
  using Point = typename Domain::Point;
  if (call.log_size > max_team_log_size<Point>) {
    const Index rows = call.workspace_bytes / Index{2 * sizeof(Point)} >> call.log_size;
    for (Index first = 0; first < call.batch; first += rows) {
      transform_in_passes<Way>(exec, LongRows<Domain, Way>{call, first}, call.log_size,
                               smaller(rows, call.batch - first),
                               reinterpret_cast<Point*>(call.workspace));
    }
    return;
  }
  with_log_size<Point>(call.log_size, [&](auto log_size) {
    using Kernel = TransformInScratch<Domain, Way, log_size>;
    constexpr int team_size = Kernel::Transform::team_size;
    constexpr int resident = sizeof(Point) == 16 ? 768 : 1024;  // 80 or 64 registers a thread
    for_each_team<team_size, resident / team_size>(
        exec, "karyon::polynomial::transform_in_scratch",
        Kernel::Transform::league(call.log_size, call.batch), Kernel{call});
  });
}

}  // namespace

template <class Domain>
Index DeviceTransforms<Domain>::workspace_bytes(int log_size) {
  return log_size > max_team_log_size<typename Domain::Point> ? cached_bytes : 0;
}

template <class Domain>
void DeviceTransforms<Domain>::run(Executor exec, const Forward<Domain>& call) {
  transform_on_device(exec, call);
}

template <class Domain>
void DeviceTransforms<Domain>::run(Executor exec, const Inverse<Domain>& call) {
  transform_on_device(exec, call);
}

template struct DeviceTransforms<ComplexDomain>;
template struct DeviceTransforms<GoldilocksDomain>;
template struct DeviceTransforms<PrimeDomain>;

}  // namespace karyon::detail::polynomial_kernels
