#include "support/arrays.hpp"
#include "support/programs.hpp"

namespace karyon::test {
namespace {

using namespace std::string_literals;

class Npy : public WithFiles {
 protected:
  static std::string file_of(const std::string& descr, const std::string& order,
                             const std::string& shape, const std::string& data, char version = 1) {
    const std::string header =
        "{'descr': " + descr + ", 'fortran_order': " + order + ", 'shape': " + shape + ", }\n";
    return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
           std::string(version == 1 ? 1 : 3, '\0') + header + data;
  }

  template <class T, int Rank>
  auto read(const std::string& bytes) {
    return values(npy::to_view<T, Rank, Kokkos::HostSpace>(npy::read(write_file("a.npy", bytes))));
  }

  std::string complaint(const std::string& bytes) {
    try {
      read<std::int16_t, 1>(bytes);
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "no complaint";
  }
};

TEST_F(Npy, ReadsEachOrderAndVersion) {
  const std::vector<std::int16_t> expected{1, 2, 3, 4, 5, 6};
  EXPECT_EQ(
      (read<std::int16_t, 2>(file_of("'<i2'", "False", "(2, 3)", "\1\0\2\0\3\0\4\0\5\0\6\0"s))),
      expected);
  EXPECT_EQ(
      (read<std::int16_t, 2>(file_of("'<i2'", "True", "(2, 3)", "\1\0\4\0\2\0\5\0\3\0\6\0"s, 2))),
      expected);
  EXPECT_EQ((read<std::int16_t, 3>(
                file_of("'>i2'", "True", "(2L, 1L, 3L)", "\0\1\0\4\0\2\0\5\0\3\0\6"s, 3))),
            expected);
  EXPECT_TRUE((read<std::int16_t, 2>(file_of("'<i2'", "True", "(0, 3)", "")).empty()));
}

TEST_F(Npy, NamesTheCauseOfEachFailure) {
  const std::string good = file_of("'<i2'", "False", "(2,)", "abcd");
  for (std::size_t size = 0; size < good.size(); ++size)
    EXPECT_TRUE(contains(complaint(good.substr(0, size)), "a.npy: truncated"));
  EXPECT_TRUE(contains(complaint(good + "e"), "more data than its shape (2,) holds"));
  EXPECT_TRUE(contains(complaint("1.0,2.0,3.0\n"), "not a .npy file"));
  EXPECT_TRUE(contains(complaint("PK\3\4 and so on"), ".npz"));
  EXPECT_TRUE(contains(complaint(file_of("'<i2'", "False", "(2,)", "abcd", 9)), "version 9"));
  EXPECT_TRUE(contains(complaint(file_of("'<f4'", "False", "(1,)", "abcd")),
                       "holds float32; expected int16"));
  EXPECT_TRUE(contains(complaint(file_of("'|O'", "False", "(1,)", "")), "the type '|O'"));
  EXPECT_TRUE(contains(complaint(file_of("[('shape', '<i2')]", "False", "(1,)", "ab")), "records"));
  EXPECT_TRUE(contains(complaint(file_of("'<i2'", "False", "(1, 2)", "abcd")),
                       "shape (1, 2); expected rank 1"));
  EXPECT_TRUE(contains(complaint(file_of("'<i2'", "Maybe", "(2,)", "abcd")), "fortran_order"));
  EXPECT_TRUE(
      contains(complaint(file_of("'<i2'", "False", "(-2,)", "abcd")), "not a tuple of sizes"));
  EXPECT_TRUE(contains(complaint(file_of("'<i2'", "False", "(99999999999, 99999999999)", "")),
                       "overflows"));
  EXPECT_TRUE(
      contains(complaint(file_of("'<i2'", "False", "(99999999999999,)", "ab")), "truncated"));
}

TEST_F(Npy, WritesWhatItReadsAndReplacesNothing) {
  const npy::Array array = npy::from_view(counting<double>(1, 2, 3));
  npy::write(path("b.npy"), array);
  const std::string bytes = contents(path("b.npy"));
  EXPECT_TRUE(contains(bytes, "{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }"));
  EXPECT_EQ(bytes.size(), 128U + 48);
  EXPECT_EQ(npy::read(path("b.npy")).bytes, array.bytes);
  EXPECT_THROW(npy::write(path("b.npy"), npy::from_view(zeros<float>(1))), std::runtime_error);
  EXPECT_EQ(contents(path("b.npy")), bytes);
}

}  // namespace
}  // namespace karyon::test
