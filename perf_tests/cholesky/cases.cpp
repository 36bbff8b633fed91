// The named Cholesky workloads.
#include <bit>

#include "cholesky/shape.hpp"

namespace karyon::check {
namespace {

/// About 2^26 entries.
Index full_batch(const Catalogue& list, int n) {
  return list.filling(std::bit_floor((1U << 26) / (n * n)));
}

template <class T>
void add_cholesky_case(Catalogue& list, Size size, CholeskyShape shape) {
  list.entries.push_back(cholesky_entry<T>(size, shape));
}

template <class T>
void add_tuned_cases(Catalogue& list, Layout layout) {
  const auto add = [&](Size size, Index batch, int n,
                       CholeskyTask task = CholeskyTask::invert_in_place) {
    add_cholesky_case<T>(list, size, {batch, n, layout, task});
  };
  for (int n = 2; n <= 32; ++n) {
    const bool checked = std::is_same_v<T, double> && (n <= 7 || n == 10);
    if (checked || n == 10) add(checked ? Size::small : Size::neighbour, 4096, n);
    add(checked || n == 32 ? Size::full : Size::neighbour, full_batch(list, n), n);
    if (layout == Layout::right || n % 8 == 0)
      add(Size::neighbour, full_batch(list, n), n, CholeskyTask::factor);
  }
  for (const int n : {2, 5, 9, 17, 32}) add(Size::neighbour, full_batch(list, n) - 1001, n);
  for (const int n : {2, 5, 6, 10, 32})
    add(Size::neighbour, full_batch(list, n), n, CholeskyTask::invert);
}

void add_other_cases(Catalogue& list, Layout layout) {
  using enum CholeskyTask;
  for (const int n : {5, 10, 16, 32}) {
    const auto add = [&](CholeskyTask task, int columns = 1, CholeskyOptions options = {}) {
      const bool checked = n == 5 && layout == Layout::right && columns == 1;
      add_cholesky_case<double>(list, checked ? Size::full : Size::neighbour,
                                {full_batch(list, n), n, layout, task, columns, options});
    };
    add(solve);
    add(solve, n);
    add(solve, 1, {.factored = true});
    add(log_determinant);
    add(chi_square);
    add(invert, 1, {.triangle = Triangle::upper, .factored = true});
  }
  for (int n = 3; n <= 10; ++n)
    add_cholesky_case<double>(list, Size::neighbour,
                              {list.filling((1 << 27) / (n * (n + 1)) / 32 * 32),
                               n,
                               layout,
                               invert,
                               1,
                               {},
                               Stored::packed});
  for (const int n : {33, 64, 128}) {
    add_cholesky_case<double>(list, Size::neighbour, {full_batch(list, n), n, layout});
    add_cholesky_case<double>(list, Size::neighbour, {full_batch(list, n), n, layout, solve});
  }
}

void add_large_cases(Catalogue& list) {
  using enum CholeskyTask;
  const auto add = [&](const CholeskyShape& shape) {
    add_cholesky_case<double>(list, Size::neighbour, shape);
  };
  const auto filling = [&](int n) { return list.filling((1 << 26) / (n * n)); };
  for (const CholeskyTask task : {factor, invert}) {
    for (const int n :
         {33, 41, 48, 49, 57, 64, 65, 80, 81, 96, 97, 112, 113, 128, 129, 145, 160, 192, 256, 512})
      add({filling(n), n, Layout::right, task});
    for (const int n : {16, 32, 100, 200, 500, 1000, 2000, 4096})
      add({list.factor, n, Layout::right, task});
    add({filling(128), 128, Layout::right, task, 1, {}, Stored::ragged});
  }
  for (const int n : {128, 256}) {
    add({filling(n), n, Layout::first_fastest, factor});
    add_cholesky_case<float>(list, Size::neighbour, {filling(n), n, Layout::right, factor});
    add_cholesky_case<std::complex<double>>(list, Size::neighbour,
                                            {filling(n) / 2, n, Layout::right, factor});
  }
  for (const int n : {5, 32, 256}) {
    for (const CholeskyTask task : {whiten, multiply, update})
      add({full_batch(list, n), n, Layout::right, task});
  }
}

void add_small_batches(Catalogue& list) {
  using enum CholeskyTask;
  const auto add = [&](const CholeskyShape& shape) {
    add_cholesky_case<double>(list, Size::small, shape);
  };
  for (const CholeskyTask task : {whiten, multiply, update, downdate})
    add({1000, 12, Layout::right, task});
  add({1000, 5, Layout::right, invert, 1, {}, Stored::packed});
  add({100, 70, Layout::right, invert, 1, {}, Stored::ragged});
  add({100, 100, Layout::right, invert});
  add({2, 300, Layout::right, invert});
}

}  // namespace

void add_cholesky_cases(Catalogue& list) {
  for (const Layout layout : {Layout::right, Layout::first_fastest}) {
    add_tuned_cases<double>(list, layout);
    add_tuned_cases<float>(list, layout);
    add_other_cases(list, layout);
  }
  add_small_batches(list);
  add_large_cases(list);
  for (const int n : {2, 4, 5, 8, 16, 32}) {
    add_cholesky_case<std::complex<double>>(list, Size::neighbour,
                                            {full_batch(list, n) / 2, n, Layout::right});
  }
}

}  // namespace karyon::check
