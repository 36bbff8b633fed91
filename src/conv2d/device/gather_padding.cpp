// The last step of an adjoint that is found on its whole padded input.
#include "backend/spaces.hpp"
#include "conv2d/adjoint.hpp"
#include "conv2d/device/meeting_taps.hpp"
#include "conv2d/device/numbering.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

/// Folds one axis. Its padded cells are one window, whose taps meet the cells that they show. A
/// thread takes one cell of several images, which share the search for those.
template <class T>
struct GatherPadding {
  static constexpr int together = 8;

  Strided<T, 5> padded;  ///< from the first cell of the input on, along the axis
  Strided<T, 5> folded;  ///< may be the same cells
  T beta;
  int along;
  int padding_before;
  Numbering cells;
  MeetingTaps window;

  KOKKOS_FUNCTION void operator()(Index number) const {
    const Coordinates at = cells[static_cast<int>(number)];
    const int own = along == 0 ? at.along[2] : along == 1 ? at.along[3] : at.along[4];
    const Index step = along == 0   ? padded.stride[2]
                       : along == 1 ? padded.stride[3]
                                    : padded.stride[4];
    const Index apart = ceil_div(folded.extent[0], together);
    const auto exists = [&](int i) { return at.along[0] + i * apart < folded.extent[0]; };
    const T* const from = padded.data + offset_in(padded, at);
    double sums[together] = {};
    const auto add = [&](int distance) {
      KARYON_UNROLL
      for (int i = 0; i < together; ++i)
        sums[i] += from[distance * step + (exists(i) ? i * apart * padded.stride[0] : 0)];
    };
    bool changes = folded.data != padded.data;
    window.for_each(0, own, [&](int tap) {
      if (tap - padding_before == own) return;
      add(tap - padding_before - own);
      changes = true;
    });
    if (!changes) return;
    add(0);
    T* const to = folded.data + offset_in(folded, at);
    KARYON_UNROLL
    for (int i = 0; i < together; ++i) {
      if (!exists(i)) break;
      T& cell = to[i * apart * folded.stride[0]];
      cell = beta == 0 ? static_cast<T>(sums[i]) : static_cast<T>(sums[i]) + beta * cell;
    }
  }
};

}  // namespace

template <class T>
void gather_padding(Executor exec, const Images<T>& forward, Strided<T, 5> padded,
                    const std::array<Index, 3>& first, const Strided<T, 5>& input) {
  for (int along = 0; along < 3; ++along) {
    const ImageAxis& axis = forward.axis(along);
    const Index span = padded.extent[2 + along];
    if (span == axis.size) continue;
    padded = sliced(padded, 2 + along, -first[along], axis.size);
    const bool is_last = padded.size() == input.size();
    const Strided<T, 5> folded = is_last ? input : padded;
    ConvExtents threads = std::to_array(folded.extent);
    threads[0] = ceil_div(threads[0], GatherPadding<T>::together);
    const Numbering cells(threads, folded);
    const MeetingTaps window(
        {.taps = span, .padding_before = -first[along], .boundary = axis.boundary}, axis.size);
    for_each_device_index(exec, "karyon::conv2d::gather_padding", cells.size(),
                          GatherPadding<T>{padded, folded, is_last ? forward.beta : 0, along,
                                           static_cast<int>(-first[along]), cells, window});
  }
}

KARYON_INSTANTIATE(KARYON_REALS, gather_padding)

}  // namespace karyon::detail::conv2d_kernels
