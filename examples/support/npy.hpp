// NumPy's .npy files, for the examples and the tests.
#pragma once

#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

namespace npy {

/// An array in C order and this machine's byte order.
struct Array {
  std::string source;  ///< where it came from, for messages
  std::string type;    ///< as NumPy names it: "float32", "uint64", ...
  std::vector<std::size_t> shape;
  std::vector<char> bytes;
};

template <class T>
std::string type_name() {
  const std::string kind = std::is_class_v<T>            ? "complex"
                           : std::is_floating_point_v<T> ? "float"
                           : std::is_signed_v<T>         ? "int"
                                                         : "uint";
  return kind + std::to_string(8 * sizeof(T));
}

std::string shape_text(const std::vector<std::size_t>& shape);

/// Reads numbers in either memory order and either byte order. Throws std::runtime_error with the
/// cause.
Array read(const std::string& path);

/// Throws std::runtime_error rather than replace a file.
void write(const std::string& path, const Array& array);

}  // namespace npy
