// What the public calls do to their arguments: check the types, then normalise them.
#pragma once

#include <Kokkos_Core.hpp>
#include <karyon/detail/complex.hpp>
#include <karyon/detail/executor.hpp>
#include <karyon/detail/strided.hpp>

#include <algorithm>
#include <type_traits>

namespace karyon::detail {

template <class T, class... Choices>
concept OneOf = (std::is_same_v<T, Choices> || ...);

template <class Space>
concept ExecutionSpace = Kokkos::is_execution_space<Space>::value;

/// Of a rank from `Least` to `Most`.
template <class View, int Least, int Most, class... Scalars>
concept RowsOf = Kokkos::is_view<View>::value &&(static_cast<int>(View::rank) >= Least) &&
                 (static_cast<int>(View::rank) <= Most) &&
                 OneOf<typename View::non_const_value_type, Scalars...>;

template <class View, int Least, int Most, class... Scalars>
concept WritableRowsOf =
    RowsOf<View, Least, Most, Scalars...> && !std::is_const_v<typename View::value_type>;

template <class View, int Rank, class... Scalars>
concept InputOf = RowsOf<View, Rank, Rank, Scalars...>;

template <class View, int Rank, class... Scalars>
concept OutputOf = WritableRowsOf<View, Rank, Rank, Scalars...>;

template <class First, class... Others>
concept SameScalar =
    (std::is_same_v<typename First::non_const_value_type, typename Others::non_const_value_type> &&
     ...);

template <class Space, class... Views>
concept Reaches = ExecutionSpace<Space> &&
    (static_cast<bool>(
         Kokkos::SpaceAccessibility<Space, typename Views::memory_space>::accessible) &&
     ...);

/// Whether `Space` can work on `Views`; where it cannot, compilation stops with the reason.
template <class Space, class... Views>
constexpr bool check_space() {
  static_assert(ExecutionSpace<Space>,
                "karyon: the first argument must be an execution space instance");
  static_assert(!ExecutionSpace<Space> || Reaches<Space, Views...>,
                "karyon: the execution space must be able to access the memory of every View");
  return Reaches<Space, Views...>;
}

template <class Space>
Executor executor(const Space& exec) {
  if constexpr (std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>) {
    return {Executor::Kind::host, &exec};
  } else if constexpr (std::is_same_v<Space, Kokkos::DefaultExecutionSpace>) {
    return {Executor::Kind::device, &exec};
  } else {
    return {Executor::Kind::serial, &exec};
  }
}

template <class T, class View>
auto strided(const View& view) {
  constexpr int rank = static_cast<int>(View::rank);
  Strided<T, rank> result{reinterpret_cast<T*>(view.data()), {}, {}};
  for (int axis = 0; axis < rank; ++axis) {
    result.extent[axis] = static_cast<Index>(view.extent(axis));
    result.stride[axis] = static_cast<Index>(view.stride(axis));
  }
  return result;
}

/// The View on the axes from `first` on. The others have extent 1.
template <class T, int Rank, class View>
Strided<T, Rank> embedded(const View& view, int first) {
  Strided<T, Rank> result{reinterpret_cast<T*>(view.data()), {}, {}};
  for (Index& extent : result.extent) extent = 1;
  if constexpr (View::rank > 0) {
    const auto own = strided<T>(view);
    std::copy(std::begin(own.extent), std::end(own.extent), result.extent + first);
    std::copy(std::begin(own.stride), std::end(own.stride), result.stride + first);
  }
  return result;
}

template <class View>
auto reading(const View& view) {
  return strided<const ScalarOf<typename View::value_type>>(view);
}

template <class View>
auto writing(const View& view) {
  return strided<ScalarOf<typename View::value_type>>(view);
}

/// The same, with axes of extent 1 after the View's own.
template <int Rank, class View>
auto reading_as(const View& view) {
  return embedded<const ScalarOf<typename View::value_type>, Rank>(view, 0);
}

template <int Rank, class View>
auto writing_as(const View& view) {
  return embedded<ScalarOf<typename View::value_type>, Rank>(view, 0);
}

}  // namespace karyon::detail
