// The host transforms to and from public spectra. Vectors read and write contiguous cells, so other
// rows go through a buffer.
#include "polynomial/spectra.hpp"
#include "polynomial/host/domain_lanes.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

/// The most rows in the buffer. Interleaved ones then fill a line of memory, whatever their cells.
constexpr int max_staged_rows = 16;

/// No row has more than 8 bytes for each coefficient. An odd number of lines keeps them apart in a
/// cache.
Index row_bytes_for(Index length) {
  return round_up<Index>(8 * length, plan_alignment) + cache_line_bytes;
}

Index thread_bytes_for(Index length) {
  return round_up((max_staged_rows + (length < min_length_along_lanes ? max_staged_rows : 1)) *
                      row_bytes_for(length),
                  plan_alignment);
}

/// Where cell k of a row lies in the buffer: at row * row_pitch + k * cell_pitch.
struct Pitches {
  Index row_pitch;
  Index cell_pitch;
};

/// To the buffer if the rows are constant, and else from it.
template <class Bits, class Byte>
void move_cells(Byte* const* rows, int count, Index stride, Index cells, Bits* buffer,
                Pitches pitches) {
  constexpr int ahead = 16;
  for (Index k = 0; k < cells; ++k) {
    const Index offset = k * stride * Index{sizeof(Bits)};
    if (count > 1) prefetch_ahead(rows[count - 1] + offset, ahead * stride * Index{sizeof(Bits)});
    for (int row = 0; row < count; ++row) {
      Bits* const held = buffer + row * pitches.row_pitch + k * pitches.cell_pitch;
      if constexpr (std::is_const_v<Byte>) {
        __builtin_memcpy(held, rows[row] + offset, sizeof(Bits));
      } else {
        __builtin_memcpy(rows[row] + offset, held, sizeof(Bits));
      }
    }
  }
}

/// Rows lie one after another in the buffer, or with one in each of `lanes` lanes. The last then
/// fills those up.
template <class Byte>
void stage_rows(const AnyTransform& call, const CellRows<Byte>& view, ItemGroups::Group group,
                int lanes, Index length, std::byte* buffer) {
  Byte* rows[max_staged_rows];
  const int count = larger(group.size, lanes);
  for (int row = 0; row < count; ++row) {
    const Index item = group.first + smaller(row, group.size - 1);
    rows[row] = view.row(item, call.turns.prime_of(item));
  }
  const auto move = [&]<class Bits>(Bits* cells) {
    const Pitches pitches =
        lanes > 1 ? Pitches{1, lanes} : Pitches{row_bytes_for(length) / Index{sizeof(Bits)}, 1};
    move_cells(rows, count, view.stride, sizeof(Bits) == 16 ? length / 2 : length, cells, pitches);
  };
  if (view.cell_bytes == 4) move(reinterpret_cast<std::uint32_t*>(buffer));
  if (view.cell_bytes == 8) move(reinterpret_cast<std::uint64_t*>(buffer));
  if (view.cell_bytes == 16) move(reinterpret_cast<Complex<double>*>(buffer));
}

template <class Domain, Direction Way, bool Along>
class RowWorker {
  using Lanes = LanesOf<Domain>;
  using Transform = RowTransform<typename Domain::template Ring<Lanes>, Along ? Lanes::count : 1>;
  static constexpr int rows_in_lanes = Along ? 1 : Lanes::count;

 public:
  static int group_size(const AnyTransform& call) {
    if (!Along) return rows_in_lanes;
    return call.from.is_interleaved() || call.to.is_interleaved() ? max_staged_rows : 1;
  }

  RowWorker(const TransformCall<Domain, Way>& call, std::byte* memory)
      : call_(call),
        length_(Index{Domain::fold} << call.log_size),
        buffer_(memory),
        points_(reinterpret_cast<typename Transform::Point*>(
            memory + max_staged_rows * row_bytes_for(length_))) {}

  void transform(ItemGroups::Group group) const {
    const bool stages_input = !Along || call_.from.stride != 1;
    const bool stages_output = !Along || call_.to.stride != 1;
    if (stages_input) stage_rows(call_, call_.from, group, rows_in_lanes, length_, buffer_);
    for (int row = 0; row < group.size; row += rows_in_lanes) {
      const Index item = group.first + row;
      const int prime = call_.turns.prime_of(item);
      std::byte* const staged = buffer_ + row * row_bytes_for(length_);
      transform(item, prime, stages_input ? staged : call_.from.row(item, prime),
                stages_output ? staged : call_.to.row(item, prime));
    }
    if (stages_output) stage_rows(call_, call_.to, group, rows_in_lanes, length_, buffer_);
  }

 private:
  void transform(Index item, int prime, const std::byte* from, std::byte* to) const {
    Lookahead lookahead;
    const auto ask_for = [&](const auto& view, Index first) {
      if (view.stride == 1 && first + rows_in_lanes <= call_.batch && call_.batch > 1)
        lookahead.add(view.row(first, call_.turns.prime_of(first)),
                      rows_in_lanes * smaller<Index>(view.cell_bytes, 8) * length_);
    };
    ask_for(call_.from, item + rows_in_lanes);
    ask_for(call_.to, item);
    const auto domain = call_.template domain_of<Domain>(prime);
    const int size = (rows_in_lanes << call_.log_size) / Lanes::count;
    const CellReader<Domain, Way, Lanes> source{domain, from, call_.from.cell, Lanes::count, size};
    const CellWriter<Domain, Way, Lanes> sink{domain, to, call_.to.cell, Lanes::count, size};
    const bool in_place = call_.bit_reversed && (from != to || call_.from.cell == call_.to.cell);
    const Transform steps(
        call_.template ring_of<Lanes>(item), call_.log_size,
        in_place ? points_in(to, call_.to.cell_bytes * Lanes::count, points_) : points_, lookahead);
    if constexpr (Way == Direction::forward) {
      steps.forward(source, sink, call_.bit_reversed);
    } else {
      steps.inverse(source, sink, call_.bit_reversed);
    }
  }

  const TransformCall<Domain, Way>& call_;
  Index length_;
  std::byte* buffer_;
  typename Transform::Point* points_;
};

template <class Domain, Direction Way>
void transform_rows(Executor exec, const TransformCall<Domain, Way>& call) {
  with_lane_order<LanesOf<Domain>>(call.log_size, [&](auto along) {
    using Worker = RowWorker<Domain, Way, along()>;
    const Index length = Index{Domain::fold} << call.log_size;
    const Index bytes = thread_bytes_for(length);
    const ItemGroups groups(call.batch, call.turns, Worker::group_size(call), along());
    const auto workers = static_cast<int>(
        smaller<Index>(lane_workers(exec, groups.count(), length), call.workspace_bytes / bytes));
    for_each_worker(exec, "karyon::polynomial::transform_rows", groups.count(), workers,
                    [&](WorkerRange own) {
                      const Worker worker(call, call.workspace + own.worker * bytes);
                      for (Index group = own.begin; group < own.end; ++group)
                        worker.transform(groups[group]);
                    });
  });
}

template <class Domain, class Word>
void multiply_spectra(const PointwiseCall& call, WorkerRange items) {
  using Lanes = LanesOf<Domain>;
  const bool accumulate = call.accumulate;
  for (Index item = items.begin; item < items.end; ++item) {
    const int prime = call.turns.prime_of(item);
    const auto domain = call.domain_of<Domain>(prime);
    const auto* const a = reinterpret_cast<const Word*>(call.a.row(item, prime));
    const auto* const b = reinterpret_cast<const Word*>(call.b.row(item, prime));
    auto* const c = reinterpret_cast<Word*>(call.c.row(item, prime));
    for (int k = 0, size = 1 << call.log_size; k < size; k += Lanes::count)
      multiply_points<Lanes>(domain, a + k, b + k, c + k, accumulate);
  }
}

}  // namespace

RingKind host_arithmetic_below_50_bits() { return DomainBelow50Bits::arithmetic; }

int host_lane_levels(RingKind arithmetic, int log_size) {
  int levels = 0;
  with_host_domain<ComplexDomain>(arithmetic, [&]<class Domain>(std::type_identity<Domain>) {
    constexpr int width = LanesOf<Domain>::count;
    if (fills_vectors<width>(log_size)) levels = levels_of<width>;
  });
  return levels;
}

Index host_transform_bytes(Executor exec, Index length) {
  return concurrency(exec) * thread_bytes_for(length);
}

void transform_on_host(Executor exec, const AnyTransform& call) {
  with_host_domain<ComplexDomain>(call.arithmetic, [&]<class Domain>(std::type_identity<Domain>) {
    with_direction<Domain>(call, [&](const auto& own) { transform_rows(exec, own); });
  });
}

void multiply_pointwise_on_host(Executor exec, const PointwiseCall& call) {
  const int workers = worker_count(exec, call.batch, (1 << 14) >> call.log_size);
  with_host_domain(call.arithmetic, [&]<class Domain>(std::type_identity<Domain>) {
    for_each_worker(
        exec, "karyon::polynomial::multiply_in_vectors", call.batch, workers, [&](WorkerRange own) {
          call.c.cell == CellKind::word ? multiply_spectra<Domain, std::uint32_t>(call, own)
                                        : multiply_spectra<Domain, std::uint64_t>(call, own);
        });
  });
}

}  // namespace karyon::detail::polynomial_kernels
