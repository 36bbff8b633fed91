// The host transforms to and from public spectra. The FFT takes a vector of rows at once; the NTT
// takes one, since vectors have no full product of 64-bit words.
#include "polynomial/spectra.hpp"
#include "math/host/transform.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Domain>
inline constexpr int rows_at_once = Domain::fold == 2 ? lanes<double> : 1;

template <class Domain>
auto ring_on_host(const Domain& domain) {
  if constexpr (Domain::fold == 2) {
    return ComplexRing<Vector<double>>{domain.ring.roots};
  } else {
    return domain.ring;
  }
}

template <class Domain>
using HostPoint = typename decltype(ring_on_host(std::declval<Domain>()))::Point;

/// Some rows of a call, as the source or the sink of a transform.
template <class Domain, Direction Way>
struct HostRows {
  using Group = HostPoint<Domain>[radix];

  const TransformCall<Domain, Way>& call;
  Index first_row;

  [[gnu::noinline]] void read(int first, int step, Group& x) const {
    if constexpr (rows_at_once<Domain> == 1) {
      call.read(first_row, first, step, x);
    } else {
      typename Domain::Point rows[lanes<double>][radix];
      for (int lane = 0; lane < lanes<double>; ++lane)
        call.read(smaller(first_row + lane, call.batch - 1), first, step, rows[lane]);
      for (int k = 0; k < radix; ++k) {
        x[k] = {make_vector<double>([&](int lane) { return rows[lane][k].re; }),
                make_vector<double>([&](int lane) { return rows[lane][k].im; })};
      }
    }
  }

  [[gnu::noinline]] void write(int first, int step, Group& x) const {
    if constexpr (rows_at_once<Domain> == 1) {
      call.write(first_row, first, step, x);
    } else {
      for (int lane = 0; lane < smaller<Index>(lanes<double>, call.batch - first_row); ++lane) {
        typename Domain::Point row[radix];
        for (int k = 0; k < radix; ++k) row[k] = {x[k].re[lane], x[k].im[lane]};
        call.write(first_row + lane, first, step, row);
      }
    }
  }
};

/// Calls `body(first, step, group)` for each group of leaves, whose points in the spectrum are
/// first + reversed(k) step.
template <class Point, class Body>
void for_each_leaf_group(int log_size, Point* points, const Body& body) {
  const int step = 1 << (log_size - 3);
  for (int first = 0, group = 0; first < step; ++first) {
    body(first, step, *reinterpret_cast<Point(*)[radix]>(points + radix * group));
    // The next group is one more, with the carry running from the top bit down.
    int bit = step / 2;
    for (; (group & bit) != 0; bit /= 2) group ^= bit;
    group |= bit;
  }
}

template <class Domain, Direction Way>
void transform_rows(const HostRows<Domain, Way>& rows, HostPoint<Domain>* points) {
  const int log_size = rows.call.log_size;
  Lookahead nothing;
  const HostTransform transform(ring_on_host(rows.call.domain), log_size, points, nothing);
  if constexpr (Way == Direction::forward) transform.forward(rows);
  for_each_leaf_group(log_size, points, [&](int first, int step, auto& group) {
    if constexpr (Way == Direction::inverse) rows.read(first, step, group);
    reverse_group(group);
    if constexpr (Way == Direction::forward) rows.write(first, step, group);
  });
  if constexpr (Way == Direction::inverse) transform.inverse(rows);
}

template <class Domain, Direction Way>
void transform_on_host(Executor exec, const TransformCall<Domain, Way>& call) {
  using Point = HostPoint<Domain>;
  const Index size = Index{1} << call.log_size;
  const Index groups = ceil_div(call.batch, rows_at_once<Domain>);
  const auto workers = static_cast<int>(smaller<Index>(
      lane_workers(exec, groups, size), call.workspace_bytes / size / Index{sizeof(Point)}));
  for_each_worker(
      exec, "karyon::polynomial::transform_rows", groups, workers, [&](WorkerRange own) {
        Point* const points = reinterpret_cast<Point*>(call.workspace) + own.worker * size;
        for (Index group = own.begin; group < own.end; ++group)
          transform_rows(HostRows<Domain, Way>{call, group * rows_at_once<Domain>}, points);
      });
}

}  // namespace

template <class Domain>
Index HostTransforms<Domain>::workspace_bytes(Executor exec, int log_size) {
  return concurrency(exec) * Index{sizeof(HostPoint<Domain>)} << log_size;
}

template <class Domain>
void HostTransforms<Domain>::run(Executor exec, const Forward<Domain>& call) {
  transform_on_host(exec, call);
}

template <class Domain>
void HostTransforms<Domain>::run(Executor exec, const Inverse<Domain>& call) {
  transform_on_host(exec, call);
}

KARYON_INSTANTIATE_STRUCT(KARYON_DOMAINS, HostTransforms)

}  // namespace karyon::detail::polynomial_kernels
