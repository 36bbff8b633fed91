#include "npy.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <limits>
#include <map>
#include <stdexcept>
#include <string_view>

#include "new_file.hpp"

namespace npy {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
const std::map<char, std::string> kinds{
    {'f', "float"}, {'i', "int"}, {'u', "uint"}, {'c', "complex"}};

struct Header {
  std::string type;
  std::size_t item_bytes = 0;
  bool swapped = false;
  bool fortran_order = false;
  std::vector<std::size_t> shape;
};

/// Reads `count` bytes in pieces, so that a wild count in a damaged header allocates nothing.
std::vector<char> take(std::istream& file, std::size_t count, const std::string& part) {
  std::vector<char> bytes;
  while (bytes.size() < count && file) {
    const std::size_t held = bytes.size();
    bytes.resize(held + std::min<std::size_t>(count - held, 1 << 24));
    file.read(bytes.data() + held, static_cast<std::streamsize>(bytes.size() - held));
    bytes.resize(held + static_cast<std::size_t>(file.gcount()));
  }
  if (file.bad()) throw std::runtime_error(std::string("cannot read it: ") + std::strerror(errno));
  if (bytes.size() < count) {
    throw std::runtime_error("truncated: " + part + " has " + std::to_string(bytes.size()) +
                             " of " + std::to_string(count) + " bytes");
  }
  return bytes;
}

/// What follows `key` in the header, which is the text of a Python dictionary.
std::string_view value_of(std::string_view header, const std::string& key) {
  const auto start = header.find_first_not_of(": ", header.find(':', header.find(key)));
  if (start == std::string_view::npos) throw std::runtime_error("damaged header: it has no " + key);
  return header.substr(start);
}

void parse_type(std::string_view value, Header& header) {
  if (value.starts_with('[')) throw std::runtime_error("holds records; expected plain numbers");
  const std::string code(value.substr(1, value.find(value[0], 1) - 1));
  if (code.size() >= 3 && kinds.contains(code[1])) {
    std::from_chars(code.data() + 2, code.data() + code.size(), header.item_bytes);
  }
  if (header.item_bytes == 0 || header.item_bytes > 32) {
    throw std::runtime_error("holds the type '" + code + "'; expected plain numbers");
  }
  header.type = kinds.at(code[1]) + std::to_string(8 * header.item_bytes);
  header.swapped = (code[0] == '<' || code[0] == '>') && code[0] != native_order;
}

std::vector<std::size_t> parse_shape(std::string_view value) {
  std::vector<std::size_t> shape;
  for (std::size_t at = 0;;) {
    at = value.find_first_not_of("(, L", at);  // Python 2 wrote 3L
    if (at != std::string_view::npos && value[at] == ')') return shape;
    const char* begin = value.data() + std::min(at, value.size());
    const auto [end, error] =
        std::from_chars(begin, value.data() + value.size(), shape.emplace_back());
    if (error != std::errc())
      throw std::runtime_error("damaged header: its shape is not a tuple of sizes");
    at = static_cast<std::size_t>(end - value.data());
  }
}

Header read_header(std::istream& file) {
  const std::vector<char> start = take(file, magic.size() + 2, "the signature");
  if (start[0] == 'P' && start[1] == 'K') {
    throw std::runtime_error("a zip archive, such as .npz; expected one array from numpy.save");
  }
  if (!std::equal(magic.begin(), magic.end(), start.begin())) {
    throw std::runtime_error("not a .npy file: it does not begin with NumPy's signature");
  }
  const int version = static_cast<unsigned char>(start[magic.size()]);
  if (version < 1 || version > 3) {
    throw std::runtime_error("format version " + std::to_string(version) + "; expected 1, 2 or 3");
  }
  const std::vector<char> digits = take(file, version == 1 ? 2 : 4, "the header's length");
  std::size_t length = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    length = length << 8 | static_cast<unsigned char>(*digit);
  }
  const std::vector<char> bytes = take(file, length, "the header");
  const std::string_view text(bytes.data(), bytes.size());

  Header header;
  parse_type(value_of(text, "descr"), header);
  const std::string_view order = value_of(text, "fortran_order");
  header.fortran_order = order.starts_with("True");
  if (!header.fortran_order && !order.starts_with("False")) {
    throw std::runtime_error("damaged header: fortran_order is neither True nor False");
  }
  header.shape = parse_shape(value_of(text, "shape"));
  return header;
}

std::size_t data_bytes(const Header& header) {
  std::size_t bytes = header.item_bytes;
  for (const std::size_t extent : header.shape) {
    if (extent != 0 && bytes > std::numeric_limits<std::size_t>::max() / extent) {
      throw std::runtime_error("damaged header: the shape " + shape_text(header.shape) +
                               " overflows");
    }
    bytes *= extent;
  }
  return bytes;
}

std::vector<char> to_c_order(const std::vector<char>& bytes, const Header& header) {
  std::vector<char> reordered(bytes.size());
  for (std::size_t item = 0; item * header.item_bytes < bytes.size(); ++item) {
    std::size_t rest = item;
    std::size_t place = 0;
    for (const std::size_t extent : header.shape) {
      place = place * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(&reordered[place * header.item_bytes], &bytes[item * header.item_bytes],
                header.item_bytes);
  }
  return reordered;
}

void swap_bytes(std::vector<char>& bytes, const Header& header) {
  const std::size_t width =
      header.type.starts_with("complex") ? (header.item_bytes + 1) / 2 : header.item_bytes;
  for (std::size_t at = 0; at + width <= bytes.size(); at += width) {
    std::reverse(bytes.data() + at, bytes.data() + at + width);
  }
}

}  // namespace

std::string shape_text(const std::vector<std::size_t>& shape) {
  std::string text;
  for (const std::size_t extent : shape)
    text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

Array read(const std::string& path) try {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(std::string("cannot open it: ") + std::strerror(errno));
  const Header header = read_header(file);
  std::vector<char> bytes = take(file, data_bytes(header), "the data");
  if (file.peek() != std::ifstream::traits_type::eof()) {
    throw std::runtime_error("has more data than its shape " + shape_text(header.shape) + " holds");
  }
  if (header.swapped) swap_bytes(bytes, header);
  return {path, header.type, header.shape,
          header.fortran_order ? to_c_order(bytes, header) : std::move(bytes)};
} catch (const std::runtime_error& error) {
  throw std::runtime_error(path + ": " + error.what());
}

void write(const std::string& path, const Array& array) {
  const int bits = std::stoi(array.type.substr(array.type.find_first_of("0123456789")));
  std::string header = std::string("{'descr': '") + native_order + array.type[0] +
                       std::to_string(bits / 8) +
                       "', 'fortran_order': False, 'shape': " + shape_text(array.shape) + ", }";
  header.append(63 - (magic.size() + 4 + header.size()) % 64, ' ').push_back('\n');
  const std::string prefix = std::string(magic) + '\1' + '\0' +
                             static_cast<char>(header.size() % 256) +
                             static_cast<char>(header.size() / 256) + header;

  example::write_new_file(path, {prefix, {array.bytes.data(), array.bytes.size()}});
}

}  // namespace npy
