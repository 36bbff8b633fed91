// JSON as Python writes it: with the bare words NaN, Infinity and -Infinity among its numbers.
#pragma once

#include <karyon/detail/ieee.hpp>
#include <nlohmann/json.hpp>

#include <array>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace karyon::detail::uhi {

using Json = nlohmann::json;

template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (condition) return;
  std::ostringstream message;
  ((message << "karyon::read_uhi: ") << ... << parts);
  throw std::invalid_argument(message.str());
}

/// The start of a value, for a message.
inline std::string excerpt(const Json& value) {
  constexpr std::size_t most = 40;
  if (value.is_structured()) return std::string("an ") + value.type_name();
  const std::string text = value.dump(-1, ' ', true);
  return text.size() <= most ? text : text.substr(0, most) + "...";
}

/// While it is parsed or built, a document holds these as strings.
inline constexpr std::array<std::string_view, 3> bare_words{"NaN", "Infinity", "-Infinity"};

inline Json json_of(double number) {
  if (is_finite(number)) return number;
  return bare_words[is_nan(number) ? 0 : 1 + (bits_of(number) >> 63)];
}

inline double number_in(const Json& value, std::string_view name) {
  if (value.is_number()) return value.get<double>();
  constexpr std::uint64_t infinity = Format<double>::infinity;
  constexpr std::array bits{infinity | infinity >> 1, infinity, infinity | infinity << 1};
  std::size_t word = 0;
  while (word < bits.size() && value != bare_words[word]) ++word;
  require(word < bits.size(), name, " holds ", excerpt(value), "; expected a number");
  return Kokkos::bit_cast<double>(opaque(bits[word]));
}

/// Quotes the bare words, and refuses a depth that would overflow the stack.
inline std::string as_strict_json(std::string_view text) {
  constexpr int max_depth = 16;
  std::string strict;
  strict.reserve(text.size());
  int depth = 0;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    end = at + 1;
    if (text[at] == '"') {
      while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
      ++end;
    }
    if (text[at] == '[' || text[at] == '{') ++depth;
    if (text[at] == ']' || text[at] == '}') --depth;
    require(depth <= max_depth, "the text is nested too deeply; expected at most ", max_depth,
            " levels");
    std::string_view quote;
    for (const std::string_view word : bare_words) {
      if (text[at] != word[0] || !text.substr(at).starts_with(word)) continue;
      end = at + word.size();
      quote = "\"";
    }
    strict.append(quote).append(text.substr(at, end - at)).append(quote);
  }
  return strict;
}

inline Json parse(std::string_view text) {
  require(text.find_first_not_of(" \t\r\n") != text.npos, "the text is empty; expected UHI JSON");
  require(!text.starts_with("\xff\xfe") && !text.starts_with("\xfe\xff") &&
              text.substr(0, 2).find('\0') == text.npos,
          "the text is UTF-16 or binary; expected JSON saved as UTF-8");
  require(!text.starts_with("\x1f\x8b"), "the text is compressed with gzip; expected it unpacked");
  for (const std::string_view magic : {"PK\x03\x04", "\x89HDF", "root"})
    require(!text.starts_with(magic),
            "this is a zip, HDF5 or ROOT file; expected JSON, as uhi.io.json writes it");
  const std::string strict = as_strict_json(text);
  try {
    return Json::parse(strict);
  } catch (const Json::exception& error) {
    const auto* const syntax = dynamic_cast<const Json::parse_error*>(&error);
    require(syntax == nullptr || syntax->byte <= strict.size(), "the text is cut short after ",
            text.size(), " bytes; expected a whole file");
    const std::string_view cause = error.what();
    require(false, "the text is not JSON: ", cause.substr(cause.find(']') + 2, 160));
    throw;
  }
}

/// For a document whose only strings that equal a bare word are numbers.
inline void print(std::ostream& out, const Json& document) {
  const std::string text = document.dump();
  std::string_view rest = text;
  for (std::size_t at = 0; (at = rest.find('"')) != rest.npos;) {
    const std::string_view quoted = rest.substr(at, rest.find('"', at + 1) + 1 - at);
    const std::string_view inner = quoted.substr(1, quoted.size() - 2);
    out << rest.substr(0, at) << (std::ranges::count(bare_words, inner) > 0 ? inner : quoted);
    rest.remove_prefix(at + quoted.size());
  }
  out << rest << '\n';
}

inline const Json& member(const Json& object, const char* key, std::string_view owner) {
  require(object.is_object(), owner, " is ", excerpt(object), "; expected an object");
  require(object.contains(key), owner, " has no \"", key, "\"; expected one, as in UHI's schema 1");
  return object[key];
}

/// What a library has noted under "writer_info", or null.
inline const Json& note_of(const Json& object, std::string_view library, std::string_view key) {
  static const Json none;
  const auto path = Json::json_pointer("/writer_info") / std::string(library) / std::string(key);
  return object.contains(path) ? object[path] : none;
}

}  // namespace karyon::detail::uhi
