// The GPU transforms to and from public spectra.
#include "polynomial/device_blocks.hpp"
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

/// The two kernels for some long rows.
template <class Domain, Direction Way>
struct TransformLongRows {
  using Point = typename Domain::Point;

  TransformCall<Domain, Way> call;
  Index first_row;

  [[nodiscard]] KOKKOS_FUNCTION Point* buffer(int row) const {
    return reinterpret_cast<Point*>(call.workspace) + (Index{row} << call.log_size);
  }

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const TopGroup<Point> group(call.log_size, thread);
    const int row = group.polynomial();
    Point x[2][radix];
    if constexpr (Way == Direction::forward) {
      call.read(first_row + row, group.first(0), group.step(), x[0]);
      call.read(first_row + row, group.first(1), group.step(), x[1]);
      group.forward(call.domain.ring, x, buffer(row));
    } else {
      group.inverse(call.domain.ring, buffer(row), x);
      call.write(first_row + row, group.first(0), group.step(), x[0]);
      call.write(first_row + row, group.first(1), group.step(), x[1]);
    }
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const TeamBlock<Point> block(team, call.log_size);
    const int row = block.polynomial();
    Point x[radix];
    if constexpr (Way == Direction::forward) {
      block.load(buffer(row), x);
      block.template transform<Way>(call.domain.ring, x);
      call.write(first_row + row, block.first_in_spectrum(), block.step_in_spectrum(), x);
    } else {
      call.read(first_row + row, block.first_in_spectrum(), block.step_in_spectrum(), x);
      block.template transform<Way>(call.domain.ring, x);
      block.store(x, buffer(row));
    }
  }
};

template <class Domain, Direction Way>
void transform_long_rows(Executor exec, const TransformCall<Domain, Way>& call) {
  using Point = typename Domain::Point;
  const Index capacity = call.workspace_bytes / Index{sizeof(Point)} >> call.log_size;
  for (Index first = 0; first < call.batch; first += capacity) {
    const Index rows = smaller(capacity, call.batch - first);
    const TransformLongRows<Domain, Way> kernel{call, first};
    const auto top_levels = [&](const char* label) {
      for_each_device_index(exec, label, TopGroup<Point>::threads(call.log_size, rows), kernel);
    };
    if (Way == Direction::forward) top_levels("karyon::polynomial::split_into_blocks");
    TeamBlock<Point>::launch(exec, "karyon::polynomial::transform_blocks", call.log_size, rows,
                             kernel);
    if (Way == Direction::inverse) top_levels("karyon::polynomial::join_blocks");
  }
}

template <class Domain, Direction Way>
void transform_on_device(Executor exec, const TransformCall<Domain, Way>& call) {
  using Point = typename Domain::Point;
  if (call.log_size > max_team_log_size<Point>) return transform_long_rows(exec, call);
  with_log_size<Point>(call.log_size, [&](auto log_size) {
    using Kernel = TransformInScratch<Domain, Way, log_size>;
    constexpr int team_size = Kernel::Transform::team_size;
    for_each_team<team_size, transform_threads<Point> / team_size>(
        exec, "karyon::polynomial::transform_in_scratch",
        Kernel::Transform::league(call.log_size, call.batch), Kernel{call});
  });
}

}  // namespace

template <class Domain>
Index DeviceTransforms<Domain>::workspace_bytes(int log_size) {
  constexpr Index cached_bytes = Index{32} << 20;  // the buffer stays in a second-level cache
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
