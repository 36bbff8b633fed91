// Axes as UHI describes them.
#pragma once

#include <karyon/histogram/axes.hpp>
#include <karyon/uhi/detail/text.hpp>

#include <limits>
#include <numeric>
#include <vector>

namespace karyon::detail::uhi {

/// One dimension of the stored arrays, which may lack the flow cells that a snapshot has.
struct Dimension {
  std::size_t bins;
  bool underflow;
  bool overflow;
  std::size_t margin = 1;  ///< 0 for the weights of a MultiWeightHistogram

  [[nodiscard]] std::size_t length() const { return bins + underflow + overflow; }
  [[nodiscard]] std::size_t extent() const { return bins + 2 * margin; }
  /// The snapshot's entry for the dimensions up to this one, from that for those before it.
  [[nodiscard]] std::size_t entry(std::size_t outer, std::size_t index) const {
    return outer * extent() + index + (underflow ? 0 : margin);
  }
};

inline Json json_of(const Axis& axis) {
  const AxisKind kind = kind_of(axis);
  const bool circular = kind == AxisKind::periodic;
  Json json{
      {"type", "regular"}, {"underflow", !circular}, {"overflow", true}, {"circular", circular}};
  if (kind == AxisKind::variable || kind == AxisKind::logarithmic) {
    json["type"] = "variable";
    for (const double edge : axis.edges()) json["edges"].push_back(json_of(edge));
    if (kind == AxisKind::logarithmic) json["writer_info"]["karyon"]["kind"] = "log";
    return json;
  }
  json.update({{"bins", axis.bins()}, {"lower", axis.edge(0)}, {"upper", axis.edge(axis.bins())}});
  if (kind == AxisKind::integer) {
    const Binning& binning = binning_of(axis);
    const std::int64_t lo =
        static_cast<std::int64_t>(binning.origin) + static_cast<std::int64_t>(binning.lo);
    const std::int64_t hi = lo + axis.bins();
    json.update({{"lower", lo}, {"upper", hi}});
    json["writer_info"]["karyon"]["kind"] = "integer";
    if (std::in_range<int>(lo) && std::in_range<int>(hi))
      json["writer_info"]["boost-histogram"]["orig_type"] = "Integer";
  }
  return json;
}

inline Json json_of_weights(int weights_per_sample) {
  std::vector<int> numbers(weights_per_sample);
  std::iota(numbers.begin(), numbers.end(), 0);
  Json json{{"type", "category_int"}, {"categories", numbers}, {"flow", false}};
  json["writer_info"]["karyon"]["kind"] = "weights";
  return json;
}

inline std::int64_t integer_in(const Json& value, std::string_view name) {
  const bool fits =
      value.is_number_unsigned() ? std::in_range<std::int64_t>(value.get<std::uint64_t>())
      : value.is_number_float()
          ? std::abs(value.get<double>()) <= 0x1p53 && value == value.get<std::int64_t>()
          : value.is_number();
  require(fits, name, " holds ", excerpt(value), "; expected an integer of 64 bits");
  return value.get<std::int64_t>();
}

/// One entry of "axes".
class StoredAxis {
 public:
  StoredAxis(const Json& json, std::size_t number)
      : json_(json), name_("axis " + std::to_string(number)), type_(member(json, "type", name_)) {
    require(
        type_ == "regular" || type_ == "variable" || type_ == "category_int" || type_ == "boolean",
        name_, " has the type ", excerpt(type_),
        "; expected regular, variable, category_int or boolean: project it out, or select one "
        "category");
  }

  /// Reads no more than the sizes.
  [[nodiscard]] Dimension dimension() const {
    if (type_ == "boolean") return {2, false, false};
    if (type_ == "category_int")
      return {list("categories", 1).size(), false, flag("flow"), numbers_weights() ? 0U : 1U};
    const std::int64_t bins =
        type_ == "regular" ? integer("bins") : std::ssize(list("edges", 2)) - 1;
    require(bins >= 1, name_, " has ", bins, " bins; expected 1 or more");
    return {static_cast<std::size_t>(bins), flag("underflow"), flag("overflow")};
  }

  [[nodiscard]] bool numbers_weights() const {
    return type_ == "category_int" && kind() == "weights" && !flag("flow");
  }

  [[nodiscard]] Axis axis() const {
    if (type_ == "boolean") return IntegerAxis(0, 2);
    if (type_ == "category_int") return category_axis();
    if (type_ == "variable") return variable_axis();
    const std::int64_t bins = integer("bins");
    if (!flag("circular") && (kind() == "integer" || boost_note("orig_type") == "Integer")) {
      const IntegerAxis integers(integer("lower"), integer("upper"));
      require(integers.bins() == bins, name_, " has ", bins, " bins; expected one for each of its ",
              integers.bins(), " integers");
      return integers;
    }
    const double lo = number_in(member(json_, "lower", name_), name_);
    const double hi = number_in(member(json_, "upper", name_), name_);
    return flag("circular") ? PeriodicAxis(bins, lo, hi) : Axis(bins, lo, hi);
  }

 private:
  /// Keeps the stored edges, which another machine's pow might not give.
  struct StoredLogAxis : Axis {
    explicit StoredLogAxis(std::vector<double> edges)
        : Axis(AxisKind::logarithmic, std::move(edges)) {}
  };

  [[nodiscard]] const Json& kind() const { return note_of(json_, "karyon", "kind"); }
  [[nodiscard]] const Json& boost_note(const char* key) const {
    return note_of(json_, "boost-histogram", key);
  }
  [[nodiscard]] std::string name_of(const char* key) const {
    return "\"" + (key + ("\" of " + name_));
  }
  [[nodiscard]] std::int64_t integer(const char* key) const {
    return integer_in(member(json_, key, name_), name_of(key));
  }

  [[nodiscard]] bool flag(const char* key) const {
    const Json& value = member(json_, key, name_);
    require(value.is_boolean(), name_of(key), " is ", excerpt(value), "; expected true or false");
    return value.get<bool>();
  }

  [[nodiscard]] const Json& list(const char* key, std::size_t least) const {
    const Json& value = member(json_, key, name_);
    require(value.is_array() && value.size() >= least, name_of(key), " is ", excerpt(value),
            "; expected an array of ", least, " or more numbers");
    return value;
  }

  [[nodiscard]] Axis variable_axis() const {
    require(!flag("circular"), name_,
            " is circular with edges of its own; expected a regular axis");
    const std::string name = name_of("edges");
    std::vector<double> edges;
    for (const Json& edge : list("edges", 2)) edges.push_back(number_in(edge, name));
    if (kind() == "log" || boost_note("transform") == "log") return StoredLogAxis(std::move(edges));
    return VariableAxis(std::move(edges));
  }

  [[nodiscard]] Axis category_axis() const {
    const Json& categories = list("categories", 1);
    const std::string name = name_of("categories");
    const std::int64_t first = integer_in(categories[0], name);
    std::int64_t next = first;
    for (const Json& category : categories) {
      require(integer_in(category, name) == next && next < std::numeric_limits<std::int64_t>::max(),
              name, " has ", excerpt(category), " in place of ", next,
              "; expected consecutive integers in order");
      ++next;
    }
    return IntegerAxis(first, next);
  }

  const Json& json_;
  std::string name_;
  const Json& type_;
};

}  // namespace karyon::detail::uhi
