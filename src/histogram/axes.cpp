#include <karyon/histogram/axes.hpp>

#include <utility>

#include "core/checks.hpp"
#include "histogram/edges.hpp"

namespace karyon {
namespace {

using detail::AxisKind;
using detail::Binning;
using detail::Checks;
using detail::KeepSubnormals;

/// A guess is shifted up by half of the least fraction, which is 2^-26 of a bin. Within this reach,
/// its roundings and those of the edges add up to less than that, and so does a subnormal float.
Binning with_guess(Binning binning) {
  const double reach = (std::abs(binning.lo) + std::abs(binning.hi)) * binning.scale;
  if (binning.rule != Binning::Rule::nearest_edge || binning.bins >= 1 << 19 || reach > 0x1p22 ||
      binning.scale < 0x1p-500 || binning.scale > 0x1p90)
    return binning;
  binning.guess_scale = binning.scale;
  binning.guess_shift = (Binning::Guess::to_fixed_point + 0x1p-26) - binning.lo * binning.scale;
  return binning;
}

Binning uniform_binning(const UniformAxis& axis) {
  const KeepSubnormals subnormals;
  const double step = (axis.hi() - axis.lo()) / axis.bins();
  const bool regular = detail::edges_stay_near(axis.lo(), axis.hi(), step);
  return with_guess({.rule = regular ? Binning::Rule::nearest_edge : Binning::Rule::bisection,
                     .bins = axis.bins(),
                     .lo = axis.lo(),
                     .hi = axis.hi(),
                     .step = step,
                     .scale = regular ? 1 / step : 0});
}

Binning periodic_binning(const UniformAxis& axis) {
  const KeepSubnormals subnormals;
  Binning binning = uniform_binning(axis);
  binning.period = axis.hi() - axis.lo();
  binning.phase = std::fmod(axis.lo(), binning.period);
  return binning;
}

Binning integer_binning(std::int64_t lo, std::int64_t hi) {
  const KeepSubnormals subnormals;
  const std::uint64_t bins = static_cast<std::uint64_t>(hi) - static_cast<std::uint64_t>(lo);
  Checks("karyon::IntegerAxis")
      .require(lo < hi && bins <= IntegerAxis::max_bins, "lo is ", lo, " and hi is ", hi,
               "; expected hi - lo to be 1 to ", IntegerAxis::max_bins);
  constexpr std::int64_t dense = std::int64_t{1} << 52;
  const std::int64_t origin = lo > -dense && hi < dense ? 0 : lo & ~std::int64_t{0x7ff};
  return {.bins = static_cast<int>(bins),
          .origin = static_cast<double>(origin),
          .lo = static_cast<double>(lo - origin),
          .hi = std::nextafter(static_cast<double>(hi - origin), -HUGE_VAL),
          .step = 1,
          .scale = 1,
          .closed = false};
}

std::vector<double> geometric_edges(std::int64_t bins, double lo, double hi) {
  const KeepSubnormals subnormals;
  const Checks check("karyon::LogAxis");
  detail::check_bin_count(check, bins, LogAxis::max_bins);
  check.require(0 < lo && lo < hi && detail::is_finite(hi), "lo is ", lo, " and hi is ", hi,
                "; expected finite numbers with 0 < lo < hi");
  const double first = std::log10(lo);
  const double step = (std::log10(hi) - first) / static_cast<double>(bins);
  std::vector<double> edges(bins + 1, lo);
  for (int k = 1; k < bins; ++k)
    edges[k] = std::pow(10.0, detail::rounded_product(k, step) + first);
  edges.back() = hi;
  return edges;
}

}  // namespace

Axis::Axis(const UniformAxis& uniform) : Axis(AxisKind::uniform, uniform_binning(uniform)) {}

Axis::Axis(AxisKind kind, std::vector<double> edges) : kind_(kind) {
  const KeepSubnormals subnormals;
  const Checks check(kind == AxisKind::logarithmic ? "karyon::LogAxis" : "karyon::VariableAxis");
  check.require(edges.size() >= 2 && edges.size() - 1 <= VariableAxis::max_bins, "there are ",
                edges.size(), " edges; expected 2 to ", VariableAxis::max_bins + 1);
  for (std::size_t k = 0; k + 1 < edges.size(); ++k) {
    check.require(edges[k] < edges[k + 1], "edge ", k, " is ", edges[k], " and the next is ",
                  edges[k + 1], "; expected edges that increase");
  }
  table_ = std::make_shared<const detail::EdgeTable>(std::move(edges));
  binning_ = table_->binning;
  if (kind == AxisKind::logarithmic)
    binning_.step = (std::log2(binning_.hi) - std::log2(binning_.lo)) / binning_.bins;
}

double Axis::edge(int k) const {
  Checks("karyon::Axis::edge")
      .require(k >= 0 && k <= bins(), "k is ", k, "; expected 0 to ", bins());
  if (table_) return table_->edges[k];
  const KeepSubnormals subnormals;
  const double edge = k == bins() && binning_.closed ? binning_.hi : binning_.uniform_edge(k);
  return binning_.origin + edge;
}

std::vector<double> Axis::edges() const { return detail::all_edges(*this); }

bool Axis::operator==(const Axis& other) const {
  const KeepSubnormals subnormals;
  const Binning& a = binning_;
  const Binning& b = other.binning_;
  if (a.bins != b.bins || a.origin != b.origin || a.lo != b.lo || a.hi != b.hi ||
      a.period != b.period)
    return false;
  if (table_ == other.table_ && a.step == b.step) return true;
  for (int k = 1; k < bins(); ++k) {
    if (edge(k) != other.edge(k)) return false;
  }
  return true;
}

PeriodicAxis::PeriodicAxis(std::int64_t bins, double lo, double hi)
    : Axis(AxisKind::periodic, periodic_binning({bins, lo, hi})) {}

VariableAxis::VariableAxis(std::vector<double> edges)
    : Axis(AxisKind::variable, std::move(edges)) {}

LogAxis::LogAxis(std::int64_t bins, double lo, double hi)
    : Axis(AxisKind::logarithmic, geometric_edges(bins, lo, hi)) {}

IntegerAxis::IntegerAxis(std::int64_t lo, std::int64_t hi)
    : Axis(AxisKind::integer, integer_binning(lo, hi)), lo_(lo) {}

std::vector<std::int64_t> IntegerAxis::edges() const { return detail::all_edges(*this); }

}  // namespace karyon
