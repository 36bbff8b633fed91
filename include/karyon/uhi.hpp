// Snapshots of histograms as UHI JSON, which Python's hist and boost-histogram read and write. Link
// your own nlohmann_json beside karyon::histogram.
#pragma once

#include <karyon/histogram.hpp>
#include <karyon/uhi/detail/reading.hpp>
#include <karyon/uhi/detail/writing.hpp>

#include <istream>
#include <ostream>

namespace karyon {

/// Writes and flushes. Throws std::runtime_error if the stream fails.
inline void write_uhi(std::ostream& out, const HistogramSnapshot& state) {
  const detail::KeepSubnormals subnormals;
  detail::check_snapshot("karyon::write_uhi", state);
  detail::uhi::print(out, detail::uhi::json_of(state));
  if (!out.flush())
    throw std::runtime_error(
        "karyon::write_uhi: the stream failed; expected an open file with room");
}

/// Reads the rest of the stream. `name` chooses among the histograms of a file that has several.
/// Throws std::invalid_argument, with the cause, for anything that it cannot read whole.
inline HistogramSnapshot read_uhi(std::istream& in, const std::string& name = "") {
  const detail::KeepSubnormals subnormals;
  detail::uhi::require(in.good(), "the stream cannot be read; expected an open file");
  std::ostringstream text;
  text << in.rdbuf();
  const auto histogram = detail::uhi::histogram_in(detail::uhi::parse(text.view()), name);
  return detail::uhi::Reader(histogram).read();
}

}  // namespace karyon
