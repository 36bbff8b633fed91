#pragma once

#include <algorithm>
#include <span>

#include "backend/scalar.hpp"
#include "backend/spaces.hpp"
#include "core/arrays.hpp"

namespace karyon::detail {

template <class T, int Rank>
struct CopyElements {
  Strided<const T, Rank> from;
  Strided<T, Rank> to;

  KOKKOS_FUNCTION void operator()(Index index) const {
    Index source = 0;
    Index target = 0;
    for (int axis = Rank - 1; axis >= 0; --axis) {
      const Index place = pop_digit(index, to.extent[axis]);
      source += place * from.stride[axis];
      target += place * to.stride[axis];
    }
    to.data[target] = from.data[source];
  }
};

/// Between arrays of the same extents and any strides, on any back end.
template <class From, class T, int Rank>
void copy_elements(Executor exec, const char* label, const Strided<From, Rank>& from,
                   const Strided<T, Rank>& to) {
  for_each_index(exec, label, to.size(), CopyElements<T, Rank>{read_only(from), to});
}

template <class T>
struct WriteElements {
  static constexpr int capacity = 3584 / sizeof(T);  // of the 4 KiB that a launch's arguments take

  T* to;
  T elements[capacity];

  KOKKOS_FUNCTION void operator()(Index index) const { to[index] = elements[index]; }
};

/// From the host to the memory of `exec`. The elements travel in launches, so nothing waits.
template <class T>
void send_elements(Executor exec, const char* label, std::span<const T> from, T* to) {
  for (Index first = 0; first < std::ssize(from); first += WriteElements<T>::capacity) {
    const Index count = smaller<Index>(std::ssize(from) - first, WriteElements<T>::capacity);
    WriteElements<T> kernel{to + first, {}};
    std::copy_n(&from[first], count, kernel.elements);
    for_each_index(exec, label, count, kernel);
  }
}

template <class T>
struct ClearElements {
  T* elements;

  KOKKOS_FUNCTION void operator()(Index index) const { elements[index] = {}; }
};

template <class T>
void clear_elements(Executor exec, const char* label, std::span<T> elements) {
  for_each_index(exec, label, std::ssize(elements), ClearElements<T>{elements.data()});
}

}  // namespace karyon::detail
