// write_uhi and read_uhi.
#include <karyon/uhi.hpp>

#include <fstream>

#include "histogram/histograms.hpp"
#include "support/programs.hpp"

namespace karyon::test {
namespace {

std::string uhi_of(const HistogramSnapshot& state) {
  std::ostringstream text;
  write_uhi(text, state);
  return text.str();
}

HistogramSnapshot from_uhi(const std::string& text, const std::string& name = "") {
  std::istringstream stream(text);
  return read_uhi(stream, name);
}

void expect_same_snapshot(const HistogramSnapshot& found, const HistogramSnapshot& expected) {
  ASSERT_TRUE(found.axes == expected.axes);
  for (std::size_t d = 0; d < found.axes.size(); ++d)
    EXPECT_EQ(kind_of(found.axes[d]), kind_of(expected.axes[d]));
  EXPECT_EQ(found.weights_per_sample, expected.weights_per_sample);
  EXPECT_EQ(values(found.counts), values(expected.counts));
  EXPECT_TRUE(values(found.exact) == values(expected.exact));
  using State = HistogramSnapshot;
  for (const auto array : {&State::sums, &State::squares, &State::centres, &State::deviations,
                           &State::squared_deviations})
    EXPECT_TRUE(same(found.*array, expected.*array));
}

/// The histograms of the files in samples/, which every later release must read as they are. All
/// their arithmetic is exact.
std::vector<std::pair<std::string, HistogramSnapshot>> sample_snapshots() {
  const Kokkos::DefaultHostExecutionSpace exec;
  const auto x = array_of<double>({1, 1, 5, -3, NAN, 50, 1}, 7);
  const auto y = array_of<double>({2, 2, 20, NAN, 2, 700, 2}, 7);
  const auto weights = array_of<double>({0x1p80, 1, infinity, 2, 3, NAN, -0x1p80}, 7);
  const auto numbers = array_of<double>({1e9, 1e9 + 2, -4, 1, 2, 3, 1e9 + 1}, 7);

  Histogram counted(exec, IntegerAxis(0, 2), PeriodicAxis(2, 0, 4), LogAxis(1, 1, 100));
  counted.fill(exec, x, x, y);
  const HistogramSnapshot counts = counted.snapshot(exec);
  counts.counts(16) = (std::uint64_t{1} << 62) + 1;
  WeightedHistogram exact(exec, UniformAxis(2, 0, 10), VariableAxis({-infinity, 3, 30}),
                          {.summation = Summation::exact});
  exact.fill(exec, x, y, weights);
  MultiWeightHistogram many(exec, UniformAxis(2, 0, 10),
                            {.samples_per_fill = 0, .weights_per_sample = 2});
  many.fill(exec, x, counting<float>(1, 7, 2));
  Profile profile(exec, UniformAxis(3, 0, 12));
  profile.fill(exec, x, numbers, array_of<float>({1, 1, 2, 1, 1, 1, 2}, 7));
  return {{"counts", counts},
          {"exact", exact.snapshot(exec)},
          {"many_weights", many.snapshot(exec)},
          {"profile", profile.snapshot(exec)}};
}

TEST(Uhi, TheStoredSamplesOpenWhole) {
  for (const auto& [name, expected] : sample_snapshots()) {
    SCOPED_TRACE(name);
    std::ifstream file(KARYON_TESTS_UHI_SAMPLES "/" + name + ".json");
    expect_same_snapshot(read_uhi(file), expected);
    expect_same_snapshot(from_uhi(uhi_of(expected)), expected);
  }
}

TEST(Uhi, ARoundTripLosesNothing) {
  const Kokkos::DefaultHostExecutionSpace exec;
  Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const Axis a =
        trial == 0 ? IntegerAxis(INT64_MAX - 3, INT64_MAX) : any_axis(random, pick(random, 1, 9));
    const Axis b = any_axis(random, pick(random, 1, 9));
    const auto x = samples_around_edges<double>(random, a, 200);
    const auto y = samples_around_edges<float>(random, b, 200);
    const auto weights = random_array<double>(random, -1.0, 2.0, 200);
    Histogram counted(exec, a, b);
    counted.fill(exec, x, y);
    WeightedHistogram weighted(exec, a, b, {.summation = static_cast<Summation>(trial % 2)});
    weighted.fill(exec, x, y, mapped<double>(weights, [](double w) { return w * 0x1p-1030; }));
    Profile profile(exec, a, b);
    profile.fill(exec, x, y, y);
    if (trial % 2 == 0) profile.fill(exec, x, y, weights, weights);
    const HistogramSnapshot counts = counted.snapshot(exec);
    counts.counts(pick(random, 0, 8)) = ~std::uint64_t{0};
    for (const HistogramSnapshot& state : {counts, weighted.snapshot(exec), profile.snapshot(exec)})
      expect_same_snapshot(from_uhi(uhi_of(state)), state);
  }
}

constexpr const char* regular_axis =
    R"({"type": "regular", "bins": 2, "lower": 0, "upper": 1, "underflow": false, "overflow": true, "circular": false})";

std::string uhi_with(const std::string& storage, const std::string& axes = regular_axis) {
  return R"({"uhi_schema": 1, "axes": [)" + axes + R"(], "storage": {)" + storage + "}}";
}

std::string replaced(std::string text, const std::string& part, const std::string& by) {
  return text.replace(text.find(part), part.size(), by);
}

TEST(Uhi, ReadsWhatOthersWrite) {
  const std::string dense = uhi_with(R"("type": "int", "values": [1, 2.0, 3])");
  const Counts expected{0, 1, 2, 3, 0, 0, 0};
  EXPECT_EQ(values(from_uhi("\xef\xbb\xbf\r\n" + dense + "\r\n").counts), expected);
  EXPECT_EQ(values(from_uhi(R"({"a": 1, "NaN \" [": )" + dense + "}", "NaN \" [").counts),
            expected);
  EXPECT_EQ(
      values(from_uhi(uhi_with(R"("type": "double", "index": [[2, 0, 1]], "values": [3, 1, 2])"))
                 .counts),
      expected);
  EXPECT_EQ(values(from_uhi(uhi_with(R"("type": "int")")).counts), Counts(7));

  const HistogramSnapshot weighted =
      from_uhi(uhi_with(R"("type": "double", "values": [0.5, 0, -Infinity])"));
  EXPECT_EQ(weighted.counts.size(), 0);
  EXPECT_EQ(values(weighted.sums), (Sums{0, 0.5, 0, -infinity, 0, 0, 0}));
  EXPECT_TRUE(same(weighted.squares, Sums{0, NAN, 0, NAN, 0, 0, 0}));
}

void expect_unreadable(const std::string& cause, const std::string& text) {
  try {
    from_uhi(text);
    ADD_FAILURE() << "it was read: " << cause;
  } catch (const std::invalid_argument& refusal) {
    EXPECT_TRUE(contains(refusal.what(), cause));
  }
}

TEST(Uhi, NamesWhatIsWrongWithAFile) {
  const std::string good = uhi_with(R"("type": "int", "values": [1, 2, 3])");
  for (std::size_t size = 1; size < good.size(); ++size)
    expect_unreadable("cut short", good.substr(0, size));
  expect_unreadable("empty", " \n");
  expect_unreadable("UTF-16", "\xff\xfe{");
  expect_unreadable("gzip", "\x1f\x8b\x08");
  expect_unreadable("HDF5", "\x89HDF\r\n");
  expect_unreadable("not JSON: parse error at line 2", "{\n1}");
  expect_unreadable("nested too deeply", std::string(1000000, '['));
  expect_unreadable("has no \"uhi_schema\"", R"({"axes": []})");
  expect_unreadable(R"(the histograms "a", "b")", R"({"a": )" + good + R"(, "b": )" + good + "}");
  expect_unreadable("uhi_schema is 2", replaced(good, ": 1", ": 2"));
  expect_unreadable("has an array of 2; expected an array of 3", replaced(good, ", 3", ""));
  expect_unreadable("holds -3; expected a count", replaced(good, ", 3", ", -3"));
  expect_unreadable("holds null", replaced(good, ", 3", ", null"));
  expect_unreadable("refers to the file", replaced(good, "[1, 2, 3]", "\"data.npy\""));
  expect_unreadable("axis 0 has no \"lower\"", replaced(good, "lower", "low"));
  expect_unreadable("lo is 1 and hi is 1", replaced(good, "\"lower\": 0", "\"lower\": 1"));
  expect_unreadable("\"bins\" of axis 0 holds 2.5", replaced(good, ": 2", ": 2.5"));
  expect_unreadable("the type \"category_str\"", replaced(good, "regular", "category_str"));
  expect_unreadable("has no \"variances\"", replaced(good, "\"int\"", "\"weighted\""));
  expect_unreadable("holds 3 for axis 0",
                    uhi_with(R"("type": "int", "index": [[3]], "values": [1])"));
  expect_unreadable("a cell twice",
                    uhi_with(R"("type": "int", "index": [[1, 1]], "values": [1, 1])"));

  const std::string wide = replaced(regular_axis, ": 2", ": 1000000000");
  expect_unreadable("declare 1e+18 cells", uhi_with(R"("type": "int")", wide + ", " + wide));
  expect_unreadable("expected an array of 1000000001",
                    uhi_with(R"("type": "int", "values": [1])", wide));
  std::ifstream missing("no such file");
  EXPECT_THROW(read_uhi(missing), std::invalid_argument);
}

TEST(Uhi, RefusesNotesThatTheStorageContradicts) {
  const auto samples = sample_snapshots();
  const std::string exact = uhi_of(samples[1].second);
  expect_unreadable("is 7.5, but its exact sum is 1", replaced(exact, "[0.0,1.0,", "[0.0,7.5,"));
  expect_unreadable("note \"exact\" does not fit",
                    replaced(exact, R"("exact":"[)", R"("exact":"[9999999,1,)"));
  expect_unreadable("use a later Karyon", replaced(exact, R"("format":1)", R"("format":2)"));
  expect_unreadable("where Karyon's notes give -4",
                    replaced(uhi_of(samples[3].second), "-4.0", "-5.0"));
  std::ofstream closed;
  EXPECT_THROW(write_uhi(closed, samples[0].second), std::runtime_error);
}

}  // namespace
}  // namespace karyon::test
