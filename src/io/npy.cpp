#include <clkit/error.hpp>
#include <clkit/tensor/npy.hpp>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "graph/views.hpp"
#include "io/npy_header.hpp"
#include "support/files.hpp"
#include "tensor/host_elements.hpp"
#include "tensor/trace.hpp"

namespace clkit {
namespace {

using detail::TensorAccess;
using detail::text;

/// Throws unless the rest of the file is the header's values. NumPy can put further arrays after them.
void check_value_bytes(std::string_view where, std::istream& file, std::uintmax_t file_size,
                       const graph::Type& type) {
  const std::streampos start = file.tellg();
  const std::uintmax_t present = file_size - static_cast<std::uintmax_t>(start);
  if (present == type.bytes()) return;
  if (present > type.bytes()) {
    std::string next(io::npy_magic.size(), '\0');
    file.seekg(static_cast<std::streamoff>(type.bytes()), std::ios::cur).read(next.data(), std::ssize(next));
    if (next == io::npy_magic && file.seekg(start)) return;
  }
  throw FormatError(text("{}: the file is {}: {} takes {} bytes, and {} follow the header", where,
                         present < type.bytes() ? "cut short" : "too long", to_string(type), type.bytes(),
                         present));
}

template <std::size_t Width>
void reverse_each(std::span<std::byte> values) {
  for (auto value = values.begin(); value != values.end(); value += Width) std::reverse(value, value + Width);
}

void make_native(std::span<std::byte> values, const io::NpyHeader& header) {
  if (header.type.dtype == DType::boolean) detail::normalize_booleans(values);
  if (header.byte_order == std::endian::native) return;
  const std::size_t width = size_of(header.type.dtype);
  if (width == 2) reverse_each<2>(values);
  if (width == 4) reverse_each<4>(values);
  if (width == 8) reverse_each<8>(values);
}

/// Moves the elements as integers, which keeps every bit and needs no float64 on the device.
runtime::StoragePtr in_c_order(std::string_view call, runtime::StoragePtr fortran, const graph::Type& type) {
  constexpr std::array words{DType::uint8, DType::uint16, DType::uint32, DType::uint64};
  graph::Type stored{words.at(std::countr_zero(size_of(type.dtype)))};
  std::vector<int> reversed;
  for (int axis = type.shape.rank() - 1; axis >= 0; --axis) {
    stored.shape.push_back(type.shape[axis]);
    reversed.push_back(axis);
  }
  detail::Expression expression{fortran->device()};
  expression.graph.call = call;
  expression.graph.outputs = {permute(expression.read(std::move(fortran), stored), reversed).id()};
  return expression.launch();
}

}  // namespace

Tensor load_npy(const std::filesystem::path& path, const Device& device) {
  constexpr std::string_view call = "load_npy";
  const auto unreadable = [&](const std::error_code& error) {
    return Error(text("{}: cannot read '{}': {}", call, path.string(),
                      error ? error.message() : "it became shorter meanwhile"));
  };
  std::error_code error;
  const std::uintmax_t file_size = std::filesystem::file_size(path, error);
  if (error) throw unreadable(error);
  std::ifstream file{path, std::ios::binary};
  if (!file) throw unreadable({errno, std::generic_category()});

  const std::string where = text("{}: '{}'", call, path.string());
  const io::NpyHeader header = io::read_npy_header(where, file);
  check_value_bytes(where, file, file_size, header.type);

  const runtime::DevicePtr& target = TensorAccess::state(device);
  runtime::StoragePtr storage = runtime::Storage::upload(
      target, call, header.type.bytes(), [&](std::size_t, std::span<std::byte> piece) {
        if (!file.read(reinterpret_cast<char*>(piece.data()), std::ssize(piece)))
          throw unreadable({file.eof() ? 0 : errno, std::generic_category()});
        make_native(piece, header);
      });
  if (header.is_fortran_order) storage = in_c_order(call, std::move(storage), header.type);
  return TensorAccess::make(target, header.type, std::move(storage));
}

void save_npy(const std::filesystem::path& path, const Tensor& tensor) {
  constexpr std::string_view call = "save_npy";
  const graph::Type type = TensorAccess::open(tensor, call)->type;
  const std::string header = io::npy_header_for(text("{}: '{}'", call, path.string()), type);
  const runtime::StoragePtr storage = detail::readable_storage(tensor, call);
  storage->await(call);
  detail::write_file_atomically(call, path, [&](std::ostream& file) {
    file << header;
    runtime::in_pieces(type.bytes(), [&](std::size_t offset, std::span<std::byte> piece) {
      if (!file) return;
      storage->download(call, piece, offset);
      file.write(reinterpret_cast<const char*>(piece.data()), std::ssize(piece));
    });
  });
}

}  // namespace clkit
