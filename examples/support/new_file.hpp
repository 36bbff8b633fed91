#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace example {

/// Throws std::runtime_error rather than replace a file, or leave part of one.
inline void write_new_file(const std::string& path, std::initializer_list<std::string_view> parts) {
  std::FILE* file = std::fopen(path.c_str(), "wbx");  // x: only if there is no such file
  if (file == nullptr)
    throw std::runtime_error(path + ": cannot create it: " + std::strerror(errno));
  const auto put = [&](std::string_view bytes) {
    return bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file) == 1;
  };
  const bool written = std::ranges::all_of(parts, put);
  if (std::fclose(file) != 0 || !written) {
    const std::string cause = std::strerror(errno);
    static_cast<void>(std::remove(path.c_str()));
    throw std::runtime_error(path + ": cannot write it: " + cause);
  }
}

}  // namespace example
