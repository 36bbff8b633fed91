#include "support/data.hpp"
#include "support/inverse_error.hpp"
#include "support/programs.hpp"

namespace karyon::test {
namespace {

class Examples : public WithFiles {
 protected:
  Outcome example(const std::string& family, const std::vector<std::string>& arguments = {}) {
    return run("karyon-example-" + family, arguments);
  }

  /// Runs an example with a file for its result, and reads that file.
  template <class T, int Rank>
  Array<T, Rank> result_of(const std::string& family, std::vector<std::string> arguments) {
    arguments.push_back(path(family + ".npy"));
    const Outcome outcome = example(family, arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return npy::to_view<T, Rank, Kokkos::HostSpace>(npy::read(arguments.back()));
  }
};

TEST_F(Examples, MakeTheirOwnInput) {
  EXPECT_TRUE(contains(example("histogram").out, std::string(50, '#')));
  EXPECT_TRUE(contains(example("cholesky").out, "(1000, 3, 3)\n2 -1 "));
  EXPECT_TRUE(contains(example("volterra").out, "0 63 350 1029\n"));
  EXPECT_TRUE(contains(example("conv2d").out, "(1, 1, 16, 16)\n4 4 4 "));
  EXPECT_TRUE(contains(example("polynomial").out, "-56 -36 2 60\n"));
}

TEST_F(Examples, EncryptedNumbersAddUp) {
  const std::string out = example("tfhe").out;
  EXPECT_TRUE(out.starts_with("3141592653 + 271828182 decrypts to 3413420835"));
  EXPECT_TRUE(contains(out, "287 NAND gates, at "));
}

TEST_F(Examples, KalmanUpdatesHaveTheirDegreesOfFreedom) {
  const std::string out = example("kalman").out;
  EXPECT_TRUE(contains(out, "of a hit: 2.0 for 2"));
  EXPECT_TRUE(contains(out, "against the truth: 5.0 for 5"));
}

TEST_F(Examples, GaussianProcessesFindTheirLengthScale) {
  EXPECT_TRUE(contains(example("gaussian_process").out, "the likeliest length is 0.2,"));
}

TEST_F(Examples, DeconvolutionPartsTwoStarsAndKeepsTheirLight) {
  const auto bell = [](int down, int across) {
    return std::exp(-(down * down + across * across) / 8.0);
  };
  const auto image = mapped<double>(counting<int>(0, 24, 24), [&](int i) {
    return bell(i / 24 - 12, i % 24 - 10) + bell(i / 24 - 12, i % 24 - 14);
  });
  const auto psf =
      mapped<float>(counting<int>(0, 17, 17), [&](int i) { return bell(i / 17 - 8, i % 17 - 8); });
  npy::write(path("image.npy"), npy::from_view(image));
  npy::write(path("psf.npy"), npy::from_view(psf));
  const auto estimate = result_of<double, 2>("deconvolve", {path("image.npy"), path("psf.npy")});
  EXPECT_GT(image(12, 12), image(12, 10));
  EXPECT_LT(1.5 * estimate(12, 12), std::min(estimate(12, 10), estimate(12, 14)));
  EXPECT_NEAR(std::reduce(estimate.data(), estimate.data() + estimate.size()), 2, 1e-3);

  image(3, 3) = -1;
  npy::write(path("negative.npy"), npy::from_view(image));
  EXPECT_TRUE(contains(example("deconvolve", {path("negative.npy"), path("psf.npy")}).errors,
                       "negative.npy: has a negative or non-finite cell"));
  EXPECT_TRUE(contains(example("deconvolve").out, "estimate: float64 (9"));
}

TEST_F(Examples, ExplainBadInputAndOverwriteNothing) {
  npy::write(path("ints.npy"), npy::from_view(zeros<std::int16_t>(4)));
  npy::write(path("x.npy"), npy::from_view(zeros<double>(4)));
  const std::string bytes = contents(path("x.npy"));
  const auto expect_failure = [](const Outcome& outcome, int status, const std::string& cause) {
    EXPECT_EQ(outcome.status, status);
    EXPECT_TRUE(contains(outcome.errors, cause));
  };
  expect_failure(example("cholesky", {path("ints.npy")}), 1,
                 "holds int16; expected float32 or float64");
  expect_failure(example("histogram", {path("x.npy"), "ten"}), 1,
                 "got 'ten'; expected a number of bins");
  expect_failure(example("histogram", {path("x.npy"), "10", "0.5"}), 1, "expected LO and HI");
  expect_failure(example("cholesky", {write_file("cut.npy", bytes.substr(0, 140))}), 1,
                 "the data has 12 of 32 bytes");
  expect_failure(example("conv2d", {path("none.npy"), path("x.npy")}), 1,
                 "none.npy: cannot open it");
  expect_failure(example("polynomial", {path("x.npy")}), 2, "usage:");
  expect_failure(example("volterra", {path("x.npy"), path("x.npy"), path("x.npy")}), 1,
                 "File exists");
  EXPECT_EQ(contents(path("x.npy")), bytes);
}

TEST_F(Examples, GiveTheRightAnswersOnRealData) {
  KARYON_NEEDS_DATA();
  EXPECT_TRUE(same(
      result_of<std::uint64_t, 1>("histogram", {data_file("histogram/quake_x"), "60", "0", "6"}),
      real_data<std::int64_t, 1>("histogram/quake_uniform_counts")));
  EXPECT_TRUE(is_inverse(result_of<double, 3>("cholesky", {data_file("cholesky/satellite6_a")}),
                         real_data<double, 3>("cholesky/satellite6_a"),
                         real_data<double, 3>("cholesky/satellite6_inv")));
  EXPECT_TRUE(within(
      result_of<double, 1>("volterra",
                           {data_file("volterra/amplifier_x"), data_file("volterra/amplifier_k3")}),
      real_data<double, 1>("volterra/amplifier_y3"), [](std::size_t) { return 1e-12; }));
  EXPECT_TRUE(within(
      result_of<float, 4>("conv2d", {data_file("conv2d/pnet1_x"), data_file("conv2d/pnet1_w")}),
      real_data<double, 4>("conv2d/pnet1_y"), [](std::size_t) { return 1e-5; }));
  EXPECT_TRUE(same(result_of<std::int32_t, 2>("polynomial", {data_file("polynomial/falcon1024_a"),
                                                             data_file("polynomial/falcon1024_b")}),
                   real_data<std::int64_t, 2>("polynomial/falcon1024_ab")));
}

TEST_F(Examples, PredistortionLinearisesAnAmplifier) {
  const auto decibels = [](const std::string& out, const std::string& words) {
    return std::stod(out.substr(out.find(words) + words.size()));
  };
  const std::string made_up = example("amplifier").out;
  EXPECT_LT(decibels(made_up, "after: "), decibels(made_up, "predistortion: ") - 10);
  KARYON_NEEDS_DATA();
  const std::string name = "volterra/digital_train_";
  const std::string measured =
      example("amplifier", {data_file(name + "x"), data_file(name + "y")}).out;
  EXPECT_NEAR(decibels(measured, "errs by "), -35.0, 0.1);
  EXPECT_NEAR(decibels(measured, "predistortion: "), -20.0, 0.1);
  EXPECT_LT(decibels(measured, "after: "), -50);
}

}  // namespace
}  // namespace karyon::test
