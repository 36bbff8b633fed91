#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "cholesky/device/tiling.hpp"

namespace karyon::test {
namespace {

using detail::Index;
using detail::cholesky_kernels::Tile;
using detail::cholesky_kernels::Tiling;

/// The tiles of a batch in SOA, by team. Its first matrix is `offset` doubles past 256 bytes.
std::vector<Tile> tiles_of(Index batch, int tile_size, int offset, Tiling::Order order) {
  alignas(256) static const double start[32] = {};
  const Index stride = detail::round_up(batch, 4);
  detail::cholesky_kernels::Problem<double> problem{
      detail::cholesky_kernels::Operation::log_determinant};
  problem.a = {{start + offset, {batch, 2, 2}, {1, stride, 2 * stride}}};
  const Tiling tiling(problem, tile_size, order);
  std::vector<Tile> tiles(tiling.teams());
  for (std::size_t team = 0; team < tiles.size(); ++team)
    tiles[team] = tiling.tile(static_cast<int>(team));
  return tiles;
}

testing::AssertionResult cover(std::vector<Tile> tiles, Index batch, int tile_size) {
  std::ranges::sort(tiles, {}, &Tile::first);
  Index next = 0;
  for (const Tile& tile : tiles) {
    if (tile.first != next || tile.count < 1 || tile.count > tile_size)
      return testing::AssertionFailure()
             << tile.count << " from " << tile.first << ", after " << next;
    next += tile.count;
  }
  return next == batch ? testing::AssertionSuccess()
                       : testing::AssertionFailure() << "ends at " << next;
}

TEST(CholeskyTiling, GivesEachMatrixToOneTeam) {
  for (const int size : {1, 3, 4, 24, 64, 128}) {
    for (Index batch = 1; batch < 5000; batch += 1 + batch / 9) {
      for (const int offset : {0, 1, 16, 31}) {
        EXPECT_TRUE(cover(tiles_of(batch, size, offset, Tiling::Order::spread), batch, size))
            << batch << " in tiles of " << size << " at " << offset;
      }
    }
  }
}

TEST(CholeskyTiling, CountsPast32Bits) {
  constexpr Index batch = (Index{5} << 30) + 7;
  EXPECT_TRUE(cover(tiles_of(batch, 1 << 16, 16, Tiling::Order::spread), batch, 1 << 16));
}

TEST(CholeskyTiling, AlignsAllTilesButTheFirst) {
  const std::vector<Tile> tiles = tiles_of(200, 64, 16, Tiling::Order::in_turn);
  ASSERT_EQ(tiles.size(), 4U);
  EXPECT_EQ(tiles[1].first, 48);
  EXPECT_EQ(tiles[3].first, 176);
}

TEST(CholeskyTiling, SpreadsTeamsButKeepsThoseOfALineTogether) {
  const std::vector<Tile> tiles = tiles_of(40960, 4, 0, Tiling::Order::spread);
  EXPECT_EQ(tiles[15].first, 60);
  EXPECT_GT(tiles[16].first, 3000);
}

}  // namespace
}  // namespace karyon::test
