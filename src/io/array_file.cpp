#include "io/array_file.hpp"

#include <clkit/error.hpp>

#include <algorithm>
#include <cerrno>

#include "tensor/host_elements.hpp"

namespace clkit::io {
namespace {

template <std::size_t Width>
void reverse_each(std::span<std::byte> values) {
  for (auto value = values.begin(); value != values.end(); value += Width) std::reverse(value, value + Width);
}

/// Turns the host's elements into a file's, or back.
void convert_elements(std::span<std::byte> values, DType dtype, std::endian order) {
  if (dtype == DType::boolean) detail::normalize_booleans(values);
  if (order == std::endian::native) return;
  const std::size_t width = size_of(dtype);
  if (width == 2) reverse_each<2>(values);
  if (width == 4) reverse_each<4>(values);
  if (width == 8) reverse_each<8>(values);
}

}  // namespace

std::string place_of(std::string_view call, const std::filesystem::path& path) {
  return detail::text("{}: '{}'", call, path.string());
}

std::string excerpt(std::string_view bytes, std::size_t longest) {
  std::string shown{bytes.substr(0, longest)};
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + shown + (bytes.size() > longest ? "...'" : "'");
}

InputFile::InputFile(std::string_view call, std::filesystem::path path)
    : call_(call), path_(std::move(path)) {
  std::error_code error;
  size_ = std::filesystem::file_size(path_, error);
  if (error) fail(error);
  stream_.open(path_, std::ios::binary);
  if (!stream_) fail({errno, std::generic_category()});
}

std::uintmax_t InputFile::remaining() { return size_ - static_cast<std::uintmax_t>(stream_.tellg()); }

void InputFile::read(std::span<std::byte> to) {
  if (!stream_.read(reinterpret_cast<char*>(to.data()), std::ssize(to)))
    fail({stream_.eof() ? 0 : errno, std::generic_category()});
}

runtime::StoragePtr InputFile::read_array(const runtime::DevicePtr& device, const graph::Type& type,
                                          std::endian order) {
  return runtime::Storage::upload(device, call_, type.bytes(), [&](std::size_t, std::span<std::byte> piece) {
    read(piece);
    convert_elements(piece, type.dtype, order);
  });
}

void InputFile::fail(const std::error_code& error) const {
  throw Error(detail::text("{}: cannot read '{}': {}", call_, path_.string(),
                           error ? error.message() : "it became shorter meanwhile"));
}

void write_array(std::string_view call, std::ostream& file, const runtime::Storage& array,
                 const graph::Type& type, std::endian order) {
  runtime::in_pieces(type.bytes(), [&](std::size_t offset, std::span<std::byte> piece) {
    if (!file) return;
    array.download(call, piece, offset);
    convert_elements(piece, type.dtype, order);
    file.write(reinterpret_cast<const char*>(piece.data()), std::ssize(piece));
  });
}

}  // namespace clkit::io
