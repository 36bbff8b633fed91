// The products of a fit on a GPU.
#include "backend/teams.hpp"
#include "volterra/fit_kernels.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

constexpr int warp_size = 32;
constexpr int product_team_size = 128;

/// A warp has a tile of the products and a part of the times, which its lanes take by turns. The
/// warps of a team read the same rows at the same times, and share them through the cache.
template <class W, int Leaders, int Columns>
struct MultiplyRows {
  using Scratch = W[Columns][product_team_size + 1];

  struct Samples {
    W a[Leaders];
    W b[Columns];
  };

  Chunk<W> chunk;
  Products<W> products;  ///< its leaders are the chunk's last
  int length;
  int part_length;
  Divisor leader_tiles;
  Divisor column_tiles;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int lane = team.team_rank() % warp_size;
    int part = team.league_rank() * (product_team_size / warp_size) + team.team_rank() / warp_size;
    const int first_leader = leader_tiles.pop_digit(part) * Leaders;
    const int first_column = column_tiles.pop_digit(part) * Columns;
    const auto leaders = static_cast<int>(products.extent[1]);
    const bool exists = part < products.extent[0];

    // A tile past the end repeats the last. All rows together have fewer than 2^31 numbers.
    const auto offset_of = [&](const double* cell) {
      return static_cast<int>((cell - chunk.origin) / chunk.parts);
    };
    int left[Leaders];
    int right[Columns];
    KARYON_UNROLL
    for (int i = 0; i < Leaders; ++i)
      left[i] = offset_of(
          chunk.at(chunk.run_count - leaders + smaller(first_leader + i, leaders - 1), 0));
    KARYON_UNROLL
    for (int j = 0; j < Columns; ++j)
      right[j] = offset_of(chunk.column_at(smaller(first_column + j, chunk.column_count - 1), 0));

    W sums[Leaders][Columns] = {};
    const int end = exists ? smaller((part + 1) * part_length, length) : 0;
    const auto load = [&](int time, Samples& to) {
      const W* const now = reinterpret_cast<const W*>(chunk.origin) + smaller(time, length - 1);
      KARYON_UNROLL
      for (int i = 0; i < Leaders; ++i) to.a[i] = read_cell(now + left[i]);
      KARYON_UNROLL
      for (int j = 0; j < Columns; ++j) to.b[j] = read_cell(now + right[j]);
    };
    const auto add = [&](const Samples& from) {
      KARYON_UNROLL
      for (int k = 0; k < Leaders * Columns; ++k) {
        W& sum = sums[k % Leaders][k / Leaders];
        sum = add_conjugate_product(sum, from.a[k % Leaders], from.b[k / Leaders]);
      }
    };
    // The samples of one step arrive while those of the other are multiplied.
    Samples even;
    Samples odd;
    int time = part * part_length + lane;
    load(time, even);
    KARYON_NO_UNROLL
    for (; time < end; time += 2 * warp_size) {
      load(time + warp_size, odd);
      add(even);
      load(time + 2 * warp_size, even);
      if (time + warp_size < end) add(odd);
    }

    Scratch& lines = *team_scratch<Scratch>(team);
    KARYON_UNROLL
    for (int i = 0; i < Leaders; ++i) {
      KARYON_UNROLL
      for (int j = 0; j < Columns; ++j) lines[j][team.team_rank()] = sums[i][j];
      plain_barrier(team);
      if (exists && lane < Columns && first_leader + i < leaders &&
          first_column + lane < chunk.column_count) {
        W total = {};
        KARYON_UNROLL_BY(8)
        for (int other = 0; other < warp_size; ++other)
          total = total + lines[lane][team.team_rank() - lane + other];
        products(part, first_leader + i, first_column + lane) = total;
      }
      plain_barrier(team);
    }
  }
};

/// Each of the first parts takes up those that lie a multiple of their number behind it.
template <class W>
struct FoldParts {
  Products<W> products;

  KOKKOS_FUNCTION void operator()(Index place) const {
    const Index end = products.size();
    const Index step = max_summed_parts * products.stride[0];
    W total = {};
    KARYON_UNROLL_BY(16)
    for (Index other = place; other < end; other += step) total = total + products.data[other];
    products.data[place] = total;
  }
};

template <int Leaders, int Columns, class W>
void multiply_rows(Executor exec, const char* label, const Chunk<W>& chunk, int length,
                   const Products<W>& products) {
  using Functor = MultiplyRows<W, Leaders, Columns>;
  const auto parts = static_cast<int>(products.extent[0]);
  const auto down = static_cast<int>(ceil_div(products.extent[1], Leaders));
  const int across = ceil_div(chunk.column_count, Columns);
  for_each_team<product_team_size, resident_product_warps * warp_size / product_team_size>(
      exec, label,
      {ceil_div(Index{parts} * down * across * warp_size, product_team_size), product_team_size,
       sizeof(typename Functor::Scratch)},
      Functor{chunk, products, length, round_up(ceil_div(length, parts), warp_size), Divisor(down),
              Divisor(across)});
  if (parts > max_summed_parts)
    for_each_device_index(exec, "karyon::volterra::fold_parts",
                          max_summed_parts * products.stride[0], FoldParts<W>{products});
}

template <class W>
struct SubtractModel {
  Chunk<W> chunk;
  const W* model;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const auto at = [&](int row) {
      return reinterpret_cast<W*>(chunk.at(row, static_cast<int>(thread)));
    };
    W sum = read_cell(at(chunk.run_count - 1));
    const W* c = model;
    for (int run = 0; run < chunk.run_count - 1; ++run) {
      const W* x = at(run);
      KARYON_UNROLL_BY(4)
      for (int left = chunk.runs[run].count; left > 0; --left)
        sum = add_product(sum, -read_cell(c++), read_cell(x--));
    }
    *at(chunk.run_count - 1) = sum;
  }
};

}  // namespace

template <class W>
void multiply_leaders_on_device(Executor exec, const Chunk<W>& chunk, const Products<W>& products) {
  multiply_rows<warp_leaders, warp_columns<W>>(exec, "karyon::volterra::multiply_leaders", chunk,
                                               chunk.core_length(), products);
}

template <class W>
void multiply_residual_on_device(Executor exec, const Chunk<W>& chunk, const W* model,
                                 const Products<W>& products) {
  for_each_device_index(exec, "karyon::volterra::subtract_model", chunk.length,
                        SubtractModel<W>{chunk, model});
  multiply_rows<1, residual_columns>(exec, "karyon::volterra::multiply_residual", chunk,
                                     chunk.length, products);
}

KARYON_INSTANTIATE(KARYON_DOUBLES, multiply_leaders_on_device)
KARYON_INSTANTIATE(KARYON_DOUBLES, multiply_residual_on_device)

}  // namespace karyon::detail::volterra_kernels
