// Between panels and a caller's matrices, in squares of one vector's width. Each call moves one
// panel.
#pragma once

#include "cholesky/host/panels.hpp"

namespace karyon::detail::cholesky_kernels {

/// What is done to each entry on its way.
template <class T>
struct Change {
  bool conjugates = false;
  RealOf<T> scale = 1;
  RealOf<T> taint = 0;
};

/// The lower triangle of order n, with a real diagonal, zeros above it, and the identity beyond it.
template <class T>
void read_lower(const MatrixAt<const T>& from, int n, const Panels<T>& to, int panel);

/// What is written above the diagonal.
enum class Above { nothing, zeros, mirror };

template <class T>
void write_lower(const Panels<T>& from, int panel, int n, Change<T> change, Above above,
                 const MatrixAt<T>& to);

/// The only panel of a full matrix, of which `n` columns count. Beyond those it has zeros.
template <class T>
void read_rows(const MatrixAt<const T>& from, int n, bool conjugates, const Panels<T>& to);
template <class T>
void write_rows(const Panels<T>& from, int n, Change<T> change, const MatrixAt<T>& to);

/// As MatrixAt::flipped, between triangles of one shape.
template <class T>
void flip(const Panels<T>& from, const Panels<T>& to, int panel);

template <class T>
void clear(const Panels<T>& matrix, int panel);

}  // namespace karyon::detail::cholesky_kernels
