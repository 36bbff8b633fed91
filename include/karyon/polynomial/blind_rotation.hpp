#pragma once

#include <karyon/detail/plan_storage.hpp>
#include <karyon/polynomial/detail/views.hpp>

namespace karyon {

/// TFHE's blind rotation under one bootstrapping key. No call allocates or waits. The calls share a
/// workspace, so one must follow another.
template <class Word, class Space = Kokkos::DefaultExecutionSpace>
class BlindRotationPlan {
  static_assert(detail::OneOf<Word, std::uint32_t, std::uint64_t>,
                "karyon::BlindRotationPlan: the word must be std::uint32_t or std::uint64_t");

 public:
  /// `key` is (steps, parts x levels, parts, N), in coefficients. The plan keeps its own form of
  /// it.
  template <class Key>
  BlindRotationPlan(const Space& exec, const Key& key, const BlindRotationOptions& options)
      : storage_(exec, "karyon::polynomial::rotation_plan",
                 Steps::set_up(detail::executor(exec), words_of(key), options)) {
    Steps::initialise(detail::executor(exec), storage_.state(), words_of(key));
  }

  /// For each step in order, adds that step's key times the digits of (X^e - 1) acc to the item's
  /// accumulator acc. `exponents` has each e, as (batch, steps), and `accumulators` is (batch,
  /// parts, N).
  template <class Exponents, class Accumulators>
  void rotate(const Space& exec, const Exponents& exponents, const Accumulators& accumulators) {
    constexpr bool views_fit =
        detail::InputOf<Exponents, 2, int> && detail::OutputOf<Accumulators, 3, Word>;
    static_assert(views_fit,
                  "karyon::BlindRotationPlan: exponents must be a rank-2 View of int, and "
                  "accumulators a writable rank-3 View of the plan's word");
    if constexpr (views_fit) {
      if constexpr (detail::check_space<Space, Exponents, Accumulators>()) {
        Steps::rotate(detail::executor(exec), storage_.state(),
                      detail::embedded<const int, 2>(exponents, 0),
                      detail::embedded<Word, 3>(accumulators, 0));
      }
    }
  }

  /// The memory that it holds.
  [[nodiscard]] std::size_t bytes() const { return storage_.bytes(); }

 private:
  using Steps = detail::RotationSteps<Word>;

  template <class Key>
  static detail::Strided<const Word, 4> words_of(const Key& key) {
    constexpr bool fits = detail::InputOf<Key, 4, Word>;
    static_assert(fits, "karyon::BlindRotationPlan: key must be a rank-4 View of the plan's word");
    if constexpr (fits) {
      if constexpr (detail::check_space<Space, Key>())
        return detail::embedded<const Word, 4>(key, 0);
    }
    return {};
  }

  detail::PlanStorage<typename Steps::Setup, Space> storage_;
};

}  // namespace karyon
