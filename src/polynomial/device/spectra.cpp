// The GPU transforms to and from public spectra.
#include "polynomial/device/long_spectra.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Domain, Direction Way, class Transform>
struct TransformInScratch {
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

template <class Transform, class Domain, Direction Way>
void transform_in_scratch(Executor exec, const TransformCall<Domain, Way>& call) {
  constexpr int team_size = Transform::team_size;
  for_each_team<team_size, ceil_div(transform_threads<typename Domain::Point>, team_size)>(
      exec, "karyon::polynomial::transform_in_scratch",
      Transform::launch_shape(call.log_size, call.batch),
      TransformInScratch<Domain, Way, Transform>{call});
}

template <class Number>
bool items_are_neighbours(const Rows<Number>& rows) {
  const auto& stride = rows.in_integers ? rows.integers.stride : rows.numbers.stride;
  return stride[0] < stride[1];
}

template <class Domain, Direction Way>
void transform_on_device(Executor exec, const TransformCall<Domain, Way>& call) {
  using Point = typename Domain::Point;
  if (call.log_size > max_team_log_size) return transform_long_rows(exec, call);
  if (call.log_size < max_team_log_size &&
      (items_are_neighbours(call.from) || items_are_neighbours(call.to)))
    return transform_in_scratch<TeamTransform<Point, any_size, max_team_log_size, true>>(exec,
                                                                                         call);
  with_log_size<Point>(call.log_size, [&](auto log_size) {
    transform_in_scratch<TeamTransform<Point, log_size>>(exec, call);
  });
}

}  // namespace

template <class Domain>
Index DeviceTransforms<Domain>::workspace_bytes(int log_size) {
  return log_size > max_team_log_size ? Index{64} << 20 : 0;
}

template <class Domain>
void DeviceTransforms<Domain>::run(Executor exec, const Forward<Domain>& call) {
  transform_on_device(exec, call);
}

template <class Domain>
void DeviceTransforms<Domain>::run(Executor exec, const Inverse<Domain>& call) {
  transform_on_device(exec, call);
}

KARYON_INSTANTIATE_STRUCT(KARYON_DOMAINS, DeviceTransforms)

}  // namespace karyon::detail::polynomial_kernels
