// The entries of a field's matrix. Each is the sum of the weights under which an output meets a
// cell.
#pragma once

#include "conv2d/device/meeting_taps.hpp"
#include "conv2d/device/numbering.hpp"
#include "conv2d/field_matrix.hpp"

namespace karyon::detail::conv2d_kernels {

/// An entry that has no term is -0, which no other is. It must not meet a NaN.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T as_entry(double sum, bool has_terms) {
  return has_terms ? static_cast<T>(sum) + T{0} : -T{0};
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool has_terms(T entry) {
  using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  return same_bits<Word>(entry) != Word{1} << (8 * sizeof(T) - 1);
}

/// What the entries of both kinds of filter go by.
class MatrixAxes {
 public:
  template <class T>
  MatrixAxes(const Images<T>& images, const FieldShape& shape, Written written)
      : axes_{MeetingTaps(images.planes, sides(shape, written)[2]),
              MeetingTaps(images.rows, sides(shape, written)[3]),
              MeetingTaps(images.columns, sides(shape, written)[4])},
        is_adjoint_(written == Written::input) {}

 protected:
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_tap(int along, const Coordinates& cell,
                                                const Coordinates& result,
                                                const Visit& visit) const {
    const int read = cell.along[2 + along];
    const int written = result.along[2 + along];
    axes_[along].for_each(is_adjoint_ ? read : written, is_adjoint_ ? written : read, visit);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool meets_constant(int along,
                                                                const Coordinates& result,
                                                                int tap) const {
    return axes_[along].meets_constant(result.along[2 + along], tap);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool reaches_constant(const Coordinates& result) const {
    return !is_adjoint_ && (axes_[0].reaches_constant(result.along[2]) ||
                            axes_[1].reaches_constant(result.along[3]) ||
                            axes_[2].reaches_constant(result.along[4]));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int taps(int along) const {
    return axes_[along].taps();
  }

 private:
  static const ConvExtents& sides(const FieldShape& shape, Written written) {
    return written == Written::input ? shape.results : shape.cells;
  }

  MeetingTaps axes_[3];
  bool is_adjoint_;
};

template <class T>
class DenseEntries : MatrixAxes {
 public:
  DenseEntries(const Convolution<T>& problem, const FieldShape& shape, Written written)
      : MatrixAxes(problem, shape, written),
        weights_(problem.weights),
        bias_(problem.bias),
        pack_size_(digit_of(problem.pack_size())) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T bias_of(Index filter) const {
    return bias_.extent[0] > 0 ? bias_(filter) : 0;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T entry(int group, const Coordinates& cell,
                                                    const Coordinates& result) const {
    const T* const filter = filter_of(group, result) + cell.along[1] * weights_.stride[2];
    double sum = 0;
    bool found = false;
    for_each_tap(0, cell, result, [&](int t) {
      for_each_tap(1, cell, result, [&](int r) {
        const T* const row = filter + t * weights_.stride[3] + r * weights_.stride[4];
        for_each_tap(2, cell, result, [&](int s) {
          sum += row[s * weights_.stride[5]];
          found = true;
        });
      });
    });
    return as_entry<T>(sum, found);
  }

  /// One of some parts of what the constant adds to a result.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double padding_sum(int group, const Coordinates& result,
                                                               double fill, int part,
                                                               int parts) const {
    double sum = 0;
    if (!reaches_constant(result)) return sum;
    const T* const filter = filter_of(group, result);
    const auto& stride = weights_.stride;
    const int columns = taps(2);
    for (int c = 0, t = 0, r = 0; c < weights_.extent[2];) {
      const bool whole_row = meets_constant(0, result, t) || meets_constant(1, result, r);
      const T* const row = filter + c * stride[2] + t * stride[3] + r * stride[4];
      KARYON_UNROLL_BY(4)
      for (int s = part; s < columns; s += parts) {
        const T weight = row[s * stride[5]];
        if (whole_row || meets_constant(2, result, s)) sum += fill * weight;
      }
      if (wraps(r, taps(1)) && wraps(t, taps(0))) ++c;
    }
    return sum;
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const T* filter_of(int group,
                                                               const Coordinates& result) const {
    int pack = result.along[1];
    const int in_pack = pack_size_.pop_digit(pack);
    return &weights_(group, pack, 0, 0, 0, 0, in_pack);
  }

  Strided<const T, 7> weights_;
  Strided<const T, 1> bias_;
  Divisor pack_size_;
};

template <class T>
class SeparableEntries : MatrixAxes {
 public:
  SeparableEntries(const SeparableConvolution<T>& problem, const FieldShape& shape, Written written)
      : MatrixAxes(problem, shape, written),
        factors_{problem.factors[0], problem.factors[1], problem.factors[2]} {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T bias_of(Index /*filter*/) const { return 0; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T entry(int /*group*/, const Coordinates& cell,
                                                    const Coordinates& result) const {
    double product = 1;
    KARYON_UNROLL
    for (int along = 0; along < 3; ++along) {
      double sum = 0;
      bool found = false;
      for_each_tap(along, cell, result, [&](int tap) {
        sum += weight(along, tap);
        found = true;
      });
      if (!found) return as_entry<T>(0, false);
      product *= sum;
    }
    return as_entry<T>(product, true);
  }

  /// The first part has it all. A tap counts for the first axis on which it meets the constant.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double padding_sum(int /*group*/,
                                                               const Coordinates& result,
                                                               double fill, int part,
                                                               int /*parts*/) const {
    double sum = 0;
    if (part > 0 || !reaches_constant(result)) return sum;
    // An empty sum may not meet an infinite tap.
    double earlier_inside = fill;
    bool has_begun = false;
    bool has_inside = true;
    KARYON_UNROLL
    for (int along = 0; along < 3; ++along) {
      double inside = 0;
      double outside = 0;
      int outside_taps = 0;
      KARYON_NO_UNROLL
      for (int tap = 0, end = taps(along); tap < end; ++tap) {
        const bool is_outside = meets_constant(along, result, tap);
        outside += is_outside ? weight(along, tap) : 0;
        inside += is_outside ? 0 : weight(along, tap);
        outside_taps += is_outside ? 1 : 0;
      }
      if (has_begun) sum *= inside + outside;
      if (has_inside && outside_taps > 0) sum += earlier_inside * outside;
      earlier_inside *= inside;
      has_begun = has_begun || outside_taps > 0;
      has_inside = has_inside && outside_taps < taps(along);
    }
    return sum;
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T weight(int along, int tap) const {
    return factors_[along].extent[0] > 0 ? factors_[along](tap) : 1;
  }

  Strided<const T, 1> factors_[3];
};

}  // namespace karyon::detail::conv2d_kernels
