#include "io/npy_header.hpp"

#include <clkit/error.hpp>

#include <algorithm>
#include <charconv>
#include <istream>
#include <optional>
#include <set>

#include "io/array_file.hpp"

namespace clkit::io {
namespace {

using detail::text;

constexpr std::size_t max_npy_header_bytes = std::size_t{1} << 20U;

/// NumPy's kind and size, such as "f4".
std::optional<std::string> npy_code(DType dtype) {
  if (dtype == DType::bfloat16) return std::nullopt;
  const char kind = is_floating(dtype)           ? 'f'
                    : is_signed_integer(dtype)   ? 'i'
                    : is_unsigned_integer(dtype) ? 'u'
                                                 : 'b';
  return text("{}{}", kind, size_of(dtype));
}

/// Reads the Python dictionary in a header.
class NpyDictionary {
 public:
  NpyDictionary(std::string_view where, std::string_view literal) : where_(where), rest_(literal) {}

  NpyHeader parse() {
    NpyHeader header;
    std::set<std::string_view> missing{"descr", "fortran_order", "shape"};
    expect("{");
    list_until("}", [&] {
      const std::string_view key = string();
      if (missing.erase(key) == 0) fail(text("the header has an unknown or repeated key {}", excerpt(key)));
      expect(":");
      if (key == "descr") element_type(header);
      if (key == "fortran_order") header.is_fortran_order = boolean();
      if (key == "shape") header.type.shape = shape();
    });
    skip_space();
    if (!rest_.empty()) fail_expecting("its end");
    if (!missing.empty()) fail(text("the header has no '{}'", *missing.begin()));
    return header;
  }

 private:
  void element_type(NpyHeader& header) {
    if (accept("[") || accept("(")) fail("structured dtypes are not supported");
    const std::string_view descr = string();
    if (descr.starts_with('<')) header.byte_order = std::endian::little;
    if (descr.starts_with('>')) header.byte_order = std::endian::big;
    const std::string_view code = descr.substr(descr.find_first_of("<>=|") == 0 ? 1 : 0);
    for (int i = 0; i <= static_cast<int>(DType::float64); ++i) {
      header.type.dtype = static_cast<DType>(i);
      if (npy_code(header.type.dtype) == code) return;
    }
    fail(text("the dtype {} is not supported: only bool, integers and float16 to float64 are",
              excerpt(descr)));
  }

  Shape shape() {
    Shape extents;
    expect("(");
    list_until(")", [&] {
      if (extents.rank() == Shape::max_rank) fail(text("the shape has more than {} axes", Shape::max_rank));
      extents.push_back(extent());
    });
    try {
      graph::check_extents(where_, extents);
    } catch (const ShapeError& error) {
      throw FormatError(error.what());
    }
    return extents;
  }

  std::int64_t extent() {
    skip_space();
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error != std::errc{}) fail_expecting("an extent of the shape, below 2^63");
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // from Python 2
    return number;
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) fail_expecting("True or False for 'fortran_order'");
    return false;
  }

  std::string_view string() {
    skip_space();
    const bool is_quoted = rest_.starts_with('\'') || rest_.starts_with('"');
    const std::size_t end = is_quoted ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (end == std::string_view::npos) fail_expecting("a quoted string");
    const std::string_view content = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return content;
  }

  /// Items with commas between them, and perhaps one after the last.
  void list_until(std::string_view closer, const auto& item) {
    while (!accept(closer)) {
      item();
      if (accept(",")) continue;
      expect(closer);
      return;
    }
  }

  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail_expecting(text("'{}'", token));
  }

  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  [[noreturn]] void fail_expecting(std::string_view wanted) const {
    fail(text("the header is damaged: expected {}, found {}", wanted,
              rest_.empty() ? "its end" : excerpt(rest_)));
  }

  [[noreturn]] void fail(std::string_view cause) const { throw FormatError(text("{}: {}", where_, cause)); }

  std::string_view where_;
  std::string_view rest_;
};

}  // namespace

NpyHeader read_npy_header(std::string_view where, std::istream& file) {
  const auto next = [&](std::size_t count, std::string_view what) {
    std::string bytes(count, '\0');
    if (!file.read(bytes.data(), std::ssize(bytes)))
      throw FormatError(text("{}: the file is cut short in {}", where, what));
    return bytes;
  };

  const std::string magic = next(npy_magic.size(), "the magic string that starts a .npy file");
  if (magic != npy_magic) {
    throw FormatError(text("{}: not a .npy file: it starts with {}, and not with the magic string{}", where,
                           excerpt(magic), magic.starts_with("PK") ? "; unzip a .npz file first" : ""));
  }
  const std::string version = next(2, "its version");
  const int major = static_cast<unsigned char>(version[0]);
  const int minor = static_cast<unsigned char>(version[1]);
  if (major < 1 || major > 3 || minor != 0)
    throw FormatError(text("{}: the format version is {}.{}, and not 1.0, 2.0 or 3.0", where, major, minor));

  std::size_t length = 0;
  for (int shift = 0; const char byte : next(major == 1 ? 2 : 4, "its header")) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  if (length > max_npy_header_bytes) {
    throw FormatError(
        text("{}: the header claims {} bytes, and the limit is {}", where, length, max_npy_header_bytes));
  }
  return NpyDictionary{where, next(length, "its header")}.parse();
}

std::string npy_header_for(std::string_view where, const graph::Type& type) {
  const std::optional<std::string> code = npy_code(type.dtype);
  if (!code) {
    throw FormatError(
        text("{}: NumPy has no {}; convert the tensor with astype()", where, to_string(type.dtype)));
  }
  const char order = size_of(type.dtype) == 1 ? '|' : std::endian::native == std::endian::little ? '<' : '>';
  std::string extents;
  for (const std::int64_t extent : type.shape) extents += text("{}{}", extents.empty() ? "" : ", ", extent);
  std::string literal = text("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", order, *code,
                             extents, type.shape.rank() == 1 ? "," : "");

  // The values start at a multiple of 64 bytes. No shape is too long for version 1.0.
  constexpr std::size_t alignment = 64;
  const std::size_t unpadded = npy_magic.size() + 4 + literal.size() + 1;
  literal.append((alignment - unpadded % alignment) % alignment, ' ').push_back('\n');
  const std::string version_and_length{'\1', '\0', static_cast<char>(literal.size() % 256),
                                       static_cast<char>(literal.size() / 256)};
  return std::string{npy_magic} + version_and_length + literal;
}

}  // namespace clkit::io
