// The Volterra workloads. Unless its name says otherwise, each is a one-shot call of order 3.
#include "check/catalogue.hpp"
#include "check/workloads/volterra.hpp"

namespace karyon::check {
namespace {

using enum VolterraUse;

template <class T>
void add_volterra_case(Catalogue& list, Size size, VolterraShape shape) {
  const char* const scalar = std::is_same_v<T, double>  ? ""
                             : std::is_same_v<T, float> ? ",float"
                             : std::is_same_v<T, int>   ? ",int32"
                                                        : ",complex";
  const std::array uses{"", ",plan", ",stream"};
  list.entries.push_back(
      {"volterra",
       text("d=", shape.d, ",samples=", shape.samples, scalar,
            shape.order == 3 ? "" : text(",order=", shape.order), shape.series ? ",series" : "",
            shape.baseband ? ",baseband" : "",
            shape.channels == 1 ? "" : text(",channels=", shape.channels),
            shape.interleaved ? ",interleaved" : "", shape.own_kernels ? ",own" : "",
            uses.at(static_cast<int>(shape.use))),
       size, maker<VolterraWorkload<T>>(shape)});
}

template <class T>
void add_tuned_filters(Catalogue& list) {
  const auto add = [&](Size size, VolterraShape shape) {
    const bool checked = std::is_same_v<T, double> || shape.d == 4 || shape.d == 32;
    add_volterra_case<T>(list, checked ? size : Size::neighbour, shape);
  };
  const Index full = list.filling(1 << 20);
  for (const int d : {10, 20, 30, 40, 50}) add(Size::founding, {500, d});
  for (const int d : {10, 50, 128}) add(Size::neighbour, {500, d, plan});
  for (const int d : {10, 20, 30, 32, 40, 50}) add(Size::full, {full, d});
  for (const int d : {7, 10, 12, 13, 16, 20, 32, 50}) add(Size::neighbour, {full, d, plan});
  for (const int d : {12, 40}) add(Size::neighbour, {8192 + d - 1, d});
  for (const int d : {12, 32}) add(Size::neighbour, {full, d, plan, 3, true});
  add(Size::neighbour, {full - 1001, 33});
  add(Size::neighbour, {full / 8, 128, plan});
  add(Size::full, {32 * full, 4});
  add(Size::neighbour, {32 * full, 4, plan});
  add(Size::neighbour, {32 * full - 1001, 5, plan});
  add(Size::full, {full, 64, one_shot, 2});
  for (const int d : {63, 64}) add(Size::neighbour, {full, d, plan, 2});
  for (const int d : {64, 1000, 3000}) add(Size::neighbour, {full, d, plan, 1});
}

void add_many_channels(Catalogue& list) {
  const auto add = [&](VolterraShape shape) {
    add_volterra_case<float>(list, Size::neighbour, shape);
  };
  for (const int d : {4, 20}) {
    const Index channels = list.filling(d == 4 ? 1 << 13 : 1 << 10);
    add({.samples = 4096, .d = d, .use = plan, .channels = channels});
    add({.samples = 4096, .d = d, .use = plan, .channels = channels, .interleaved = true});
    add({.samples = 4096, .d = d, .use = plan, .channels = channels, .own_kernels = true});
    for (const Index block : {1, 16, 64, 256})
      add({.samples = block, .d = d, .use = stream, .channels = channels});
  }
}

}  // namespace

void add_volterra(Catalogue& list) {
  add_tuned_filters<double>(list);
  add_tuned_filters<float>(list);
  add_many_channels(list);
  for (const int d : {5, 20}) {
    const Index samples = list.filling(1 << 20);
    add_volterra_case<int>(list, Size::neighbour, {samples, d, plan});
    add_volterra_case<std::complex<double>>(list, Size::neighbour, {samples, d, plan});
    add_volterra_case<std::complex<double>>(list, d == 5 ? Size::full : Size::neighbour,
                                            {samples, d, plan, 3, false, true});
  }
}

}  // namespace karyon::check
