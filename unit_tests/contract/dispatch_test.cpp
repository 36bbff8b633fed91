// The choice of kernel in each family, for machines that are not here.
#include <gtest/gtest.h>

#include "cholesky/dispatch.hpp"
#include "conv2d/dispatch.hpp"
#include "histogram/dispatch.hpp"
#include "polynomial/dispatch.hpp"
#include "support/devices.hpp"
#include "volterra/dispatch.hpp"

namespace karyon::test {

namespace {

using detail::Index;
using detail::Machine;

const Machine cpu{16};
const Machine h100{132 * 2048, devices.at("H100")};
const Machine t4{40 * 1024, devices.at("T4")};
const Machine mi250{110 * 2048, devices.at("MI250")};

TEST(Dispatch, CholeskyGoesByOrderAndOperation) {
  using namespace detail::cholesky_kernels;
  const auto kernel = [](Operation operation, Index n, const Machine& machine) {
    return choose_kernel(
        Problem<double>{.operation = operation, .a = {{nullptr, {1000, n, n}, {n * n, n, 1}}}},
        machine);
  };
  EXPECT_EQ(kernel(Operation::invert, 10, h100), Kernel::device_registers);
  EXPECT_EQ(kernel(Operation::invert, 11, h100), Kernel::device_grid_matrices);
  EXPECT_EQ(kernel(Operation::solve, 32, t4), Kernel::device_grid_columns);
  EXPECT_EQ(kernel(Operation::invert, 100, h100), Kernel::device_warps);
  EXPECT_EQ(kernel(Operation::invert, 100, t4), Kernel::device_grid_matrices);
  EXPECT_EQ(kernel(Operation::factor, 129, mi250), Kernel::device_tiles);
  EXPECT_EQ(kernel(Operation::solve, 32, cpu), Kernel::host_lanes);
  EXPECT_EQ(kernel(Operation::solve, 128, cpu), Kernel::host_panels);
  EXPECT_EQ(kernel(Operation::factor, 0, h100), Kernel::empty);
}

TEST(Dispatch, Conv2dGoesByFiltersStridesAndSize) {
  using namespace detail::conv2d_kernels;
  const auto kernel = [](Index filters, ImageAxis across, Index height, const Machine& machine) {
    ImageAxis rows = height > 1 ? across : ImageAxis{};
    rows.size = height;
    const Packing packing = choose_packing({1, filters, 1, {ImageAxis{}, rows, across}},
                                           Conv2dMethod::automatic, machine);
    const Index p = rows.size / rows.stride;
    const Index q = across.size / across.stride;
    const Convolution<float> problem{
        {{nullptr, {1, 1, 1, height, across.size}, {0, 0, 0, across.size, 1}},
         {nullptr, {1, filters, 1, p, q}, {0, p * q, 0, q, 1}},
         {},
         rows,
         across},
        packing.weights<const float>(nullptr),
        {},
        filters};
    return choose_kernel(problem, packing.method, machine).kernel;
  };
  const ImageAxis axis{.size = 4096, .taps = 3};
  EXPECT_EQ(kernel(32, axis, 4096, h100), Kernel::device_scratch);
  EXPECT_EQ(kernel(1, {.size = 4096, .taps = 5, .dilation = 4}, 4096, h100),
            Kernel::device_scratch);
  EXPECT_EQ(kernel(1, {.size = 4096, .taps = 2, .stride = 3}, 4096, h100),
            Kernel::device_registers);
  EXPECT_EQ(kernel(1, {.size = Index{1} << 32, .taps = 33}, 1, h100), Kernel::device_lines);
  EXPECT_EQ(kernel(33, axis, 100, t4), Kernel::device_product);
  EXPECT_EQ(kernel(33, axis, 100, cpu), Kernel::host_vectors);
  EXPECT_EQ(kernel(33, {.size = 1 << 20}, 1 << 20, h100), Kernel::plain) << "past 32 bits";
}

TEST(Dispatch, HistogramsGoByTheScratchOfTheDevice) {
  using namespace detail::histogram_kernels;
  const auto choice = [](int bins, Index rows, const Machine& machine, Index budget = 1 << 30) {
    const auto cells = static_cast<detail::Cell>(bins);
    const detail::Column floats(
        detail::Strided<const float, 2>{nullptr, {rows, 1 << 24}, {1, rows}});
    const Samples samples{
        {{floats}}, {.rank = 1, .cells = cells, .axis = {{.bins = bins}}}, 0, true};
    return choose_kernel<detail::Counting>({samples, cells, HistogramMethod::automatic, budget},
                                           machine);
  };
  EXPECT_EQ(choice(1024, 1, h100).kernel, Kernel::device_column);
  EXPECT_EQ(choice(1024, 300, h100).kernel, Kernel::device_adjacent_rows);
  EXPECT_EQ(choice(12000, 1, h100).kernel, Kernel::device_tables);
  EXPECT_EQ(choice(12000, 1, mi250).kernel, Kernel::device_column);
  EXPECT_FALSE(choice(12000, 1, h100).surveys);
  EXPECT_TRUE(choice(65536, 1, h100).surveys);
  EXPECT_EQ(choice(1 << 20, 1, h100).kernel, Kernel::device_two_level);
  EXPECT_EQ(choice(1 << 20, 1, h100, 1000).kernel, Kernel::atomics);
  EXPECT_LE(choice(1 << 20, 1, h100, 1 << 20).workspace_bytes, 1 << 20);
  EXPECT_EQ(choice(1024, 1, cpu).kernel, Kernel::host_scratch);
  EXPECT_EQ(choice(1024, 300, cpu).kernel, Kernel::host_across_rows);
  EXPECT_EQ(choice(65536, 1, cpu).kernel, Kernel::host_copies);
  EXPECT_EQ(choice(1 << 23, 1, cpu).kernel, Kernel::host_two_level);
}

TEST(Dispatch, ProductsGoByLengthAndModulus) {
  using namespace detail::polynomial_kernels;
  const auto kernel = [](int log_length, const ProductOptions& options, const Machine& machine) {
    return choose_kernel(choose_method(options, log_length, 64, machine), machine);
  };
  const ProductOptions prime{.modulus = Modulus{576460752300015617}};
  EXPECT_EQ(kernel(3, {}, h100), Kernel::device_short_products);
  EXPECT_EQ(kernel(13, {}, h100), Kernel::device_limbs);
  EXPECT_EQ(kernel(13, prime, h100), Kernel::device_long_products);
  EXPECT_EQ(kernel(13, prime, cpu), Kernel::host_products);
  EXPECT_EQ(kernel(10, {.modulus = Modulus{0x100000001}}, h100),
            Kernel::device_residues);  // 641 divides it
  EXPECT_EQ(kernel(3, prime, cpu), Kernel::host_short_products);
  const auto arithmetic = [](std::vector<std::uint64_t> primes, const Machine& machine) {
    return choose_method({.basis = RnsBasis{std::move(primes)}}, 10, 64, machine).own.arithmetic;
  };
  EXPECT_EQ(arithmetic({12289, 786433}, h100), RingKind::narrow_words);
  EXPECT_EQ(arithmetic({12289, 4293918721}, h100), RingKind::doubles);
  EXPECT_EQ(arithmetic({12289, 4293918721}, t4), RingKind::wide_words);
  EXPECT_EQ(arithmetic({576460752300015617, 12289}, h100), RingKind::wide_words);
  EXPECT_EQ(choose_transform_kernel(4, h100), TransformKernel::few_points);
  EXPECT_EQ(choose_transform_kernel(8, h100), TransformKernel::device_spectra);
}

TEST(Dispatch, VolterraGoesByTheMatrixInstructionAndTheSignal) {
  using namespace detail::volterra_kernels;
  const auto choice = [](Index side, Index length, const Machine& machine) {
    detail::VolterraTerms<double> terms;
    terms[3] = {detail::VolterraTerm<double>::Kind::shared, {nullptr, {1, side, side, side}, {}}};
    const SeriesLayout layout = layout_of(terms, false, machine);
    const Signals<double> signals{
        {nullptr, {1, length}, {0, 1}}, {nullptr, {1, length}, {0, 1}}, {}, 0};
    return choose_kernel(layout, signals, workspace_size<double>(layout, machine), machine);
  };
  EXPECT_EQ(choice(10, 1 << 20, h100).kernel, Kernel::device_unrolled);
  EXPECT_EQ(choice(10, 16, h100).kernel, Kernel::device_across_channels);
  EXPECT_EQ(choice(50, 1 << 20, h100).kernel, Kernel::device_tiles);
  EXPECT_EQ(choice(50, 1 << 20, t4).kernel, Kernel::device_rows);
  EXPECT_EQ(choice(50, 1 << 20, cpu).kernel, Kernel::host_rows);
  EXPECT_EQ(choice(50, 1 << 20, h100).parts, 1);
  EXPECT_GT(choice(50, 500, h100).parts, 1);
}

}  // namespace

}  // namespace karyon::test
