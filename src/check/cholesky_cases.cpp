// The Cholesky workloads. A name that has no word for its call is an inverse in place.
#include <bit>
#include <map>

#include "check/catalogue.hpp"
#include "check/workloads/cholesky.hpp"

namespace karyon::check {
namespace {

/// About 2^26 entries.
Index full_batch(const Catalogue& list, int n) {
  return list.filling(std::bit_floor((1U << 26) / (n * n)));
}

template <class T>
void add_cholesky_case(Catalogue& list, Size size, CholeskyShape shape) {
  using enum CholeskyTask;
  const std::map<CholeskyTask, std::string> words{
      {invert_in_place, ""},        {invert, ",apart"},
      {factor, ",factor"},          {solve, text(",solve=", shape.columns)},
      {log_determinant, ",logdet"}, {chi_square, ",chi2"}};
  const char* const scalar = std::is_same_v<T, double>  ? ""
                             : std::is_same_v<T, float> ? ",float"
                                                        : ",complex";
  list.entries.push_back(
      {"cholesky",
       text("n=", shape.n, shape.soa ? ",soa" : ",aos", ",batch=", shape.batch, scalar,
            words.at(shape.task), shape.options.triangle == Triangle::upper ? ",upper" : "",
            shape.options.factored ? ",given" : ""),
       size, maker<CholeskyWorkload<T>>(shape)});
}

template <class T>
void add_tuned_cases(Catalogue& list, bool soa) {
  const auto add = [&](Size size, Index batch, int n,
                       CholeskyTask task = CholeskyTask::invert_in_place) {
    add_cholesky_case<T>(list, size, {batch, n, soa, task});
  };
  for (int n = 2; n <= 32; ++n) {
    const bool founding = std::is_same_v<T, double> && (n <= 7 || n == 10);
    if (founding || n == 10) add(founding ? Size::founding : Size::neighbour, 4096, n);
    add(founding || n == 32 ? Size::full : Size::neighbour, full_batch(list, n), n);
    if (!soa || n % 8 == 0) add(Size::neighbour, full_batch(list, n), n, CholeskyTask::factor);
  }
  for (const int n : {2, 5, 9, 17, 32}) add(Size::neighbour, full_batch(list, n) - 1001, n);
  for (const int n : {2, 5, 10, 32})
    add(Size::neighbour, full_batch(list, n), n, CholeskyTask::invert);
}

void add_other_cases(Catalogue& list, bool soa) {
  using enum CholeskyTask;
  for (const int n : {5, 10, 16, 32}) {
    const auto add = [&](CholeskyTask task, int columns = 1, CholeskyOptions options = {}) {
      const bool checked = n == 5 && !soa && columns == 1;
      add_cholesky_case<double>(list, checked ? Size::full : Size::neighbour,
                                {full_batch(list, n), n, soa, task, columns, options});
    };
    add(solve);
    add(solve, n);
    add(solve, 1, {.factored = true});
    add(log_determinant);
    add(chi_square);
    add(invert, 1, {.triangle = Triangle::upper, .factored = true});
  }
  for (const int n : {33, 64, 128}) {
    add_cholesky_case<double>(list, Size::neighbour, {full_batch(list, n), n, soa});
    add_cholesky_case<double>(list, Size::neighbour, {full_batch(list, n), n, soa, solve});
  }
}

}  // namespace

void add_cholesky(Catalogue& list) {
  for (const bool soa : {false, true}) {
    add_tuned_cases<double>(list, soa);
    add_tuned_cases<float>(list, soa);
    add_other_cases(list, soa);
  }
  for (const int n : {2, 4, 5, 8, 16, 32}) {
    add_cholesky_case<std::complex<double>>(list, Size::neighbour,
                                            {full_batch(list, n) / 2, n, false});
  }
}

}  // namespace karyon::check
