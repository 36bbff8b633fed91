// For onnx_test.py: runs the layer whose arrays are in a folder, and adds to them result.npy.
#include <karyon/conv2d.hpp>

#include "example.hpp"

namespace {

template <int Axes>
void run_layer(const std::string& folder) {
  const Kokkos::DefaultExecutionSpace exec;
  const auto array = [&](const char* name) { return npy::read(folder + "/" + name + ".npy"); };
  const auto numbers = [&](const char* name) {
    return npy::to_view<int, 1, Kokkos::HostSpace>(array(name));
  };
  const auto x = npy::to_view<float, Axes + 2>(array("x"));
  const auto w = npy::to_view<float, Axes + 2>(array("w"));
  const auto y = npy::to_view<float, Axes + 2>(array("start"));
  karyon::detail::ConvOptions<Axes> options{
      .groups = numbers("group")(0), .same = static_cast<karyon::SamePadding>(numbers("same")(0))};
  std::copy_n(numbers("strides").data(), Axes, options.stride.begin());
  std::copy_n(numbers("pads").data(), 2 * Axes, options.padding.begin());
  std::copy_n(numbers("dilations").data(), Axes, options.dilation.begin());
  if (numbers("transposed")(0) != 0) {
    options.beta = 1;
    if constexpr (Axes == 1) karyon::conv1d_adjoint(exec, x, w, y, options);
    if constexpr (Axes == 2) karyon::conv2d_adjoint(exec, x, w, y, options);
    if constexpr (Axes == 3) karyon::conv3d_adjoint(exec, x, w, y, options);
  } else {
    const auto bias = npy::to_view<float, 1>(array("bias"));
    if constexpr (Axes == 1) karyon::conv1d(exec, x, w, bias, y, options);
    if constexpr (Axes == 2) karyon::conv2d(exec, x, w, bias, y, options);
    if constexpr (Axes == 3) karyon::conv3d(exec, x, w, bias, y, options);
  }
  npy::write(folder + "/result.npy", npy::from_view(y));
}

void run_layers(const example::Arguments& folders) {
  for (const std::string& folder : folders) {
    const std::size_t axes = npy::read(folder + "/x.npy").shape.size() - 2;
    std::array{run_layer<1>, run_layer<2>, run_layer<3>}.at(axes - 1)(folder);
  }
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, "FOLDER...", 1, 1000, run_layers);
}
