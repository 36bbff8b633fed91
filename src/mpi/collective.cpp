#include "mpi/collective.hpp"

#include <karyon/detail/ieee.hpp>

#include <array>
#include <cmath>
#include <new>
#include <stdexcept>

namespace karyon::detail {
namespace {

struct Failure {
  enum class Kind : char { none, invalid_argument, bad_alloc, other };

  Kind kind = Kind::none;
  std::array<char, 1023> message = {};
};

Failure failure_of(const std::function<void()>& step) {
  const auto failure = [](Failure::Kind kind, std::string_view message) {
    Failure result{kind};
    message.copy(result.message.data(), result.message.size() - 1);
    return result;
  };
  try {
    step();
    return {};
  } catch (const std::invalid_argument& refusal) {
    return failure(Failure::Kind::invalid_argument, refusal.what());
  } catch (const std::bad_alloc&) {
    return {Failure::Kind::bad_alloc};
  } catch (const std::exception& error) {
    return failure(Failure::Kind::other, error.what());
  }
}

[[noreturn]] void throw_failure_of(int rank, const Ranks& ranks, Failure failure) {
  ranks.broadcast({reinterpret_cast<char*>(&failure), sizeof failure}, rank);
  if (failure.kind == Failure::Kind::bad_alloc) throw std::bad_alloc();
  const std::string message = failure.message.data() + (" (on rank " + std::to_string(rank) + ")");
  if (failure.kind == Failure::Kind::invalid_argument) throw std::invalid_argument(message);
  throw std::runtime_error(message);
}

}  // namespace

void run_collectively(const Checks& check, const Ranks& ranks,
                      std::initializer_list<CommonArgument> common,
                      const std::function<void()>& step) {
  const Failure failure = failure_of(step);
  // One reduction finds them all, since a least value is minus the greatest of the negated ones.
  std::vector<double> greatest{failure.kind == Failure::Kind::none ? -HUGE_VAL : -ranks.rank()};
  for (const CommonArgument& argument : common)
    greatest.insert(greatest.end(), {argument.value, -argument.value});
  ranks.maximum(greatest);
  if (is_finite(greatest[0])) throw_failure_of(static_cast<int>(-greatest[0]), ranks, failure);

  auto extreme = greatest.begin() + 1;
  for (const CommonArgument& argument : common) {
    const double most = *extreme++;
    const double least = -*extreme++;
    check.require(least == most || argument.shown, "the ranks differ in ", argument.name,
                  "; expected the same on all");
    check.require(least == most, "the ranks differ in ", argument.name, ", from ", least, " to ",
                  most, "; expected the same on all");
  }
}

}  // namespace karyon::detail
