#include "histogram/resident_tables.hpp"

#include <map>
#include <mutex>

#include "backend/spaces.hpp"
#include "core/workspace.hpp"

namespace karyon::detail {

namespace {

struct Residents {
  struct Tables {
    Kokkos::View<double*, DeviceSpace> edges;
    Kokkos::View<std::uint32_t*, DeviceSpace> guide;
  };

  std::mutex mutex;
  std::map<const double*, std::map<std::uint32_t, Tables>> by_axis_and_device;
  std::once_flag ends_with_kokkos;
};

/// Never destroyed, since an axis may be static too.
Residents& residents() {
  static auto* const all = new Residents;
  return *all;
}

template <class T>
Kokkos::View<T*, DeviceSpace> uploaded(Executor exec, const T* table, int size) {
  const Kokkos::View<T*, DeviceSpace> copy(
      Kokkos::view_alloc(device_space(exec), Kokkos::WithoutInitializing,
                         "karyon::histogram::axis"),
      size);
  upload(exec, copy.data(), table, size * sizeof(T));
  return copy;
}

}  // namespace

Binning with_resident_tables(Executor exec, Binning axis) {
  namespace tools = Kokkos::Tools::Experimental;
  Residents& all = residents();
  std::call_once(all.ends_with_kokkos, [] {
    Kokkos::push_finalize_hook([] { residents().by_axis_and_device.clear(); });
  });
  const std::lock_guard lock(all.mutex);
  const auto device = tools::identifier_from_devid(tools::device_id(device_space(exec))).device_id;
  Residents::Tables& tables = all.by_axis_and_device[axis.edges][device];
  if (!tables.edges.is_allocated())
    tables = {uploaded(exec, axis.edges, axis.bins + 1),
              uploaded(exec, axis.guide, axis.guide_size)};
  axis.edges = tables.edges.data();
  axis.guide = tables.guide.data();
  return axis;
}

void drop_resident_tables(const Binning& axis) {
  if (axis.bins < least_resident_bins) return;
  Residents& all = residents();
  const std::lock_guard lock(all.mutex);
  if (!all.by_axis_and_device.contains(axis.edges)) return;
  Kokkos::fence(for_tools("karyon::histogram::drop_axis"));
  all.by_axis_and_device.erase(axis.edges);
}

}  // namespace karyon::detail
