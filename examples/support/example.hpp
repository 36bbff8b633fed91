// What the examples share: the command line, made-up input, and showing a result.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <iomanip>
#include <iostream>
#include <numeric>

#include "npy_view.hpp"

namespace example {

using Arguments = std::vector<std::string>;

/// Runs `body` under Kokkos with no arguments, or with `least` to `most`. Returns the exit status.
inline int run(int argc, char** argv, const char* usage, std::size_t least, std::size_t most,
               const std::function<void(const Arguments&)>& body) {
  Arguments arguments(argv + 1, argv + argc);
  std::erase_if(arguments, [](const std::string& word) { return word.starts_with("--kokkos-"); });
  const bool help = !arguments.empty() && (arguments[0] == "--help" || arguments[0] == "-h");
  if (help || (!arguments.empty() && (arguments.size() < least || arguments.size() > most))) {
    (help ? std::cout : std::cerr) << "usage: " << argv[0] << ' ' << usage << '\n';
    return help ? 0 : 2;
  }
  try {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    body(arguments);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}

/// An array whose element i, in C order, is value(i).
template <class T, class Value>
npy::Array made_up(const std::vector<std::size_t>& shape, const Value& value) {
  const auto size = std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>());
  npy::Array array{"made-up input", npy::type_name<T>(), shape,
                   std::vector<char>(size * sizeof(T))};
  for (std::size_t i = 0; i < size; ++i) {
    const auto element = static_cast<T>(value(static_cast<int>(i)));
    std::memcpy(&array.bytes[i * sizeof(T)], &element, sizeof(T));
  }
  return array;
}

/// Calls `body` with a value of the array's type, which must be one of Types.
template <class... Types, class Body>
void with_type_of(const npy::Array& array, const Body& body) {
  if (((array.type == npy::type_name<Types>() && (body(Types{}), true)) || ...)) return;
  std::string expected;
  ((expected += (expected.empty() ? "" : " or ") + npy::type_name<Types>()), ...);
  throw std::runtime_error(array.source + ": holds " + array.type + "; expected " + expected);
}

/// Writes the result to the file that arguments[position] names, or else shows how it begins.
template <class Contiguous>
void deliver(const char* name, const Contiguous& result, const Arguments& arguments,
             std::size_t position) {
  const npy::Array array = npy::from_view(result);
  std::cout << name << ": " << array.type << ' ' << npy::shape_text(array.shape);
  if (position < arguments.size()) {
    std::cout << std::endl;
    npy::write(arguments[position], array);
    std::cout << "written to " << arguments[position] << '\n';
    return;
  }
  constexpr std::size_t shown = 9;
  for (std::size_t i = 0; i < std::min(result.size(), shown); ++i) {
    typename Contiguous::value_type element;
    std::memcpy(&element, &array.bytes[i * sizeof element], sizeof element);
    std::cout << (i == 0 ? "\n" : " ") << element;
  }
  std::cout << (result.size() > shown ? " ...\n" : "\n");
}

}  // namespace example
