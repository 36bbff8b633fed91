// The named Volterra workloads.
#include "volterra/shape.hpp"

namespace karyon::check {
namespace {

using enum VolterraUse;

template <class T>
void add_volterra_case(Catalogue& list, Size size, const VolterraShape& shape) {
  list.entries.push_back(volterra_entry<T>(size, shape));
}

template <class T>
void add_tuned_filters(Catalogue& list) {
  const auto add = [&](Size size, const VolterraShape& shape) {
    const bool checked = std::is_same_v<T, double> || shape.d == 4 || shape.d == 32;
    add_volterra_case<T>(list, checked ? size : Size::neighbour, shape);
  };
  const Index full = list.filling(1 << 20);
  for (const int d : {10, 20, 30, 40, 50}) add(Size::small, {500, d});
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
  const auto add = [&](const VolterraShape& shape) {
    add_volterra_case<float>(list, Size::neighbour, shape);
  };
  for (const int d : {4, 20}) {
    const Index channels = list.filling(d == 4 ? 1 << 13 : 1 << 10);
    add({.samples = 4096, .d = d, .use = plan, .channels = channels});
    add({.samples = 4096, .d = d, .use = plan, .channels = channels, .layout = Layout::left});
    add({.samples = 4096, .d = d, .use = plan, .channels = channels, .own_kernels = true});
    for (const Index block : {1, 16, 64, 256})
      add({.samples = block, .d = d, .use = stream, .channels = channels});
  }
}

/// Most have the 312 terms of a generalised memory polynomial.
void add_memory_polynomials(Catalogue& list) {
  const auto general = [](Index samples, VolterraUse use) {
    return EnvelopeShape{samples, 24, 5, {.lagging = 1, .leading = 1}, use};
  };
  const EnvelopeShape odd{list.filling(1 << 24), 5, 9, {.odd_orders = true}};
  list.entries.insert(
      list.entries.end(),
      {envelope_entry<std::complex<float>>(Size::full, general(list.filling(1 << 24), plan)),
       envelope_entry<std::complex<float>>(Size::neighbour, odd),
       envelope_entry<std::complex<double>>(Size::neighbour, general(list.filling(1 << 23), plan)),
       envelope_entry<std::complex<double>>(Size::neighbour, general(8192, one_shot)),
       envelope_entry<std::complex<double>>(Size::full, general(list.filling(1 << 20), fit))});
}

}  // namespace

void add_volterra_cases(Catalogue& list) {
  add_tuned_filters<double>(list);
  add_tuned_filters<float>(list);
  add_many_channels(list);
  add_memory_polynomials(list);
  list.entries.push_back(kernel_fit_entry(Size::full, list.filling(1 << 20), 6));
  for (const int lag : {16, 2000, 2100})
    add_volterra_case<double>(
        list, Size::neighbour,
        {.samples = list.filling(1 << 22), .d = 16, .use = plan, .order = 2, .delay = {0, lag}});
  for (const int d : {5, 20}) {
    const Index samples = list.filling(1 << 20);
    add_volterra_case<int>(list, Size::neighbour, {samples, d, plan});
    add_volterra_case<std::complex<double>>(list, Size::neighbour, {samples, d, plan});
    add_volterra_case<std::complex<double>>(list, d == 5 ? Size::full : Size::neighbour,
                                            {samples, d, plan, 3, false, true});
  }
}

}  // namespace karyon::check
