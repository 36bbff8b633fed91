// From the arguments of a fill to the library.
#pragma once

#include <karyon/histogram/detail/views.hpp>

#include <tuple>
#include <utility>

namespace karyon::detail {

template <class View>
struct Mask {
  using memory_space = typename View::memory_space;

  View view;
};

template <class T>
inline constexpr bool is_mask = false;
template <class View>
inline constexpr bool is_mask<Mask<View>> = true;

/// The coordinates come first, then a Profile's values, then the weights, then the mask.
template <HistogramType Type, int Rank, class... Arguments>
class FillArguments {
  template <std::size_t K>
  using Argument = std::tuple_element_t<K, std::tuple<Arguments..., void>>;

  static constexpr int sample_axes = sample_rank<Argument<0>>;
  static constexpr int numbers = sizeof...(Arguments) - Rank - (is_mask<Arguments> || ...);

  static constexpr int role_of(int k) {
    if (k < Rank) return k;
    if (k >= Rank + numbers) return Operands::mask;
    return Type == HistogramType::profile && k == Rank ? Operands::values : Operands::weights;
  }

  template <std::size_t K>
  static constexpr bool fits_at() {
    using Given = Argument<K>;
    constexpr int role = role_of(K);
    if constexpr (is_mask<Given>) {
      return role == Operands::mask && K + 1 == sizeof...(Arguments) &&
             InputOf<decltype(Given::view), sample_axes, bool>;
    } else if constexpr (role == Operands::weights) {
      constexpr int rank = sample_axes + (Type == HistogramType::multi_weight ? 1 : 0);
      return rank <= Column::max_rank && InputOf<Given, rank, float, double>;
    } else {
      return role != Operands::mask && SamplesOf<Given, sample_axes>;
    }
  }

  template <class Given>
  static Column column_of(const Given& given) {
    if constexpr (is_mask<Given>) {
      return Column(strided<const std::uint8_t>(given.view));
    } else {
      return Column(reading(given));
    }
  }

  template <std::size_t... K>
  static constexpr bool all_fit(std::index_sequence<K...> /*each*/) {
    constexpr int least = Type == HistogramType::plain ? 0 : 1;
    constexpr int most = Type == HistogramType::profile ? 2 : least;
    return numbers >= least && numbers <= most && (fits_at<K>() && ...);
  }

 public:
  static constexpr bool fit() { return all_fit(std::index_sequence_for<Arguments...>()); }

  static Operands operands(const Arguments&... arguments) {
    Operands result;
    int k = 0;
    ((result.column[role_of(k++)] = column_of(arguments)), ...);
    return result;
  }
};

}  // namespace karyon::detail
