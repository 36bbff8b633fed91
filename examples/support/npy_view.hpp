// Between .npy arrays and Views.
#pragma once

#include <Kokkos_Core.hpp>

#include <stdexcept>

#include "npy.hpp"

namespace npy {

/// T with Rank stars.
template <class T, int Rank>
struct DataType : DataType<T*, Rank - 1> {};
template <class T>
struct DataType<T, 0> {
  using type = T;
};

template <class T, int Rank, class Memory = Kokkos::DefaultExecutionSpace::memory_space>
using View = Kokkos::View<typename DataType<T, Rank>::type, Kokkos::LayoutRight, Memory>;

template <class T, int Rank, class Memory = Kokkos::DefaultExecutionSpace::memory_space>
View<T, Rank, Memory> to_view(const Array& array) {
  if (array.type != type_name<T>()) {
    throw std::runtime_error(array.source + ": holds " + array.type + "; expected " +
                             type_name<T>());
  }
  if (array.shape.size() != Rank) {
    throw std::runtime_error(array.source + ": has the shape " + shape_text(array.shape) +
                             "; expected rank " + std::to_string(Rank));
  }
  Kokkos::LayoutRight layout;
  std::copy(array.shape.begin(), array.shape.end(), layout.dimension);
  View<T, Rank, Memory> view(array.source, layout);
  Kokkos::deep_copy(View<char, 1, Memory>(reinterpret_cast<char*>(view.data()), array.bytes.size()),
                    View<const char, 1, Kokkos::HostSpace>(array.bytes.data(), array.bytes.size()));
  return view;
}

/// Takes a contiguous View in C order.
template <class Contiguous>
Array from_view(const Contiguous& view) {
  using T = typename Contiguous::value_type;
  Array array{view.label(), type_name<T>(), {}, std::vector<char>(view.size() * sizeof(T))};
  for (std::size_t axis = 0; axis < Contiguous::rank; ++axis)
    array.shape.push_back(view.extent(axis));
  Kokkos::deep_copy(View<char, 1, Kokkos::HostSpace>(array.bytes.data(), array.bytes.size()),
                    View<const char, 1, typename Contiguous::memory_space>(
                        reinterpret_cast<const char*>(view.data()), array.bytes.size()));
  return array;
}

}  // namespace npy
