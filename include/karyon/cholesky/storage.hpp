// The ways to store a batch, besides a plain (batch, n, n) View.
#pragma once

namespace karyon {

/// A (batch, n (n + 1) / 2) View of triangles. Entry (i, j), j <= i, is at i (i + 1) / 2 + j.
template <class View>
struct Packed {
  View entries;
};

template <class View>
Packed(View) -> Packed<View>;

/// Matrix b is the leading square of side sizes(b), in a View or in a Packed one.
template <class Matrices, class Sizes>
struct Ragged {
  Matrices matrices;
  Sizes sizes;
};

template <class Matrices, class Sizes>
Ragged(Matrices, Sizes) -> Ragged<Matrices, Sizes>;

}  // namespace karyon
