// The GPU transforms to and from public spectra.
#pragma once

#include "polynomial/device/long_spectra.hpp"
#include "polynomial/device/whole_spectra.hpp"

namespace karyon::detail::polynomial_kernels {

template <class Domain, Direction Way, class Transform>
struct TransformInScratch {
  TransformCall<Domain, Way> call;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Transform transform(team, call.log_size);
    typename Domain::Point x[radix] = {};
    const bool exists = transform.item() < call.batch;
    if (exists) call.read(transform.item(), transform.rank(), transform.threads(), x);
    if (Way == Direction::inverse && call.bit_reversed) transform.reverse_bits(x);
    transform.template apply<Way>(call.ring_of(exists ? transform.item() : 0), x);
    if (Way == Direction::forward && call.bit_reversed) transform.reverse_bits(x);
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

template <class Domain, Direction Way>
void transform_by_teams(Executor exec, const TransformCall<Domain, Way>& call) {
  using Point = typename Domain::Point;
  if (call.log_size > max_team_log_size) {
    if constexpr (Domain::fold == 1) {
      if (is_held_whole<Point>(exec, call.log_size, call.batch))
        return transform_whole_rows(exec, call);
    }
    return transform_long_rows(exec, call);
  }
  if (call.log_size < max_team_log_size && (call.from.is_interleaved() || call.to.is_interleaved()))
    return transform_in_scratch<TeamTransform<Point, any_size, max_team_log_size, true>>(exec,
                                                                                         call);
  with_log_size<Point>(call.log_size, [&](auto log_size) {
    transform_in_scratch<TeamTransform<Point, log_size>>(exec, call);
  });
}

template <class Domain>
void transform_on_device(Executor exec, const AnyTransform& call) {
  with_direction<Domain>(call, [&](const auto& own) { transform_by_teams(exec, own); });
}

}  // namespace karyon::detail::polynomial_kernels
