// The real inputs, which are kept outside the repository.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "arrays.hpp"

namespace karyon::test {

inline std::string data_folder() {
  const char* folder = std::getenv("KARYON_TEST_DATA");
  return folder != nullptr ? folder : KARYON_DEFAULT_TEST_DATA;
}

inline std::string data_file(const std::string& name) {
  return data_folder() + "/" + name + ".npy";
}

template <class T, int Rank>
Array<T, Rank> real_data(const std::string& name) {
  return npy::to_view<T, Rank, Kokkos::HostSpace>(npy::read(data_file(name)));
}

}  // namespace karyon::test

#define KARYON_NEEDS_DATA()                                        \
  if (!std::filesystem::is_directory(karyon::test::data_folder())) \
  GTEST_SKIP() << "no real data in " << karyon::test::data_folder() << "; set KARYON_TEST_DATA"
