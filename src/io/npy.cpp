#include <clkit/error.hpp>
#include <clkit/tensor/npy.hpp>

#include "graph/views.hpp"
#include "io/array_file.hpp"
#include "io/npy_header.hpp"
#include "support/files.hpp"
#include "tensor/trace.hpp"

namespace clkit {
namespace {

using detail::TensorAccess;
using detail::text;

/// Throws unless the rest of the file is the header's values. NumPy can put further arrays after them.
void check_value_bytes(std::string_view where, io::InputFile& input, const graph::Type& type) {
  std::istream& file = input.stream();
  const std::streampos start = file.tellg();
  const std::uintmax_t present = input.remaining();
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

/// Moves the elements as integers, which keeps every bit and needs no float64 on the device.
runtime::StoragePtr in_c_order(std::string_view call, runtime::StoragePtr fortran, const graph::Type& type) {
  constexpr std::array words{DType::uint8, DType::uint16, DType::uint32, DType::uint64};
  graph::Type stored{words.at(std::countr_zero(size_of(type.dtype)))};
  std::vector<int> reversed;
  for (int axis = type.shape.rank() - 1; axis >= 0; --axis) {
    stored.shape.push_back(type.shape[axis]);
    reversed.push_back(axis);
  }
  const runtime::DevicePtr device = fortran->device();
  detail::Expression expression{*device};
  expression.graph.call = call;
  expression.graph.outputs = {permute(expression.read(std::move(fortran), stored), reversed).id()};
  return expression.launch(device);
}

}  // namespace

Tensor load_npy(const std::filesystem::path& path, const Device& device) {
  constexpr std::string_view call = "load_npy";
  io::InputFile file{call, path};
  const std::string where = io::place_of(call, path);
  const io::NpyHeader header = io::read_npy_header(where, file.stream());
  check_value_bytes(where, file, header.type);

  const runtime::DevicePtr& target = TensorAccess::state(device);
  runtime::StoragePtr storage = file.read_array(target, header.type, header.byte_order);
  if (header.is_fortran_order) storage = in_c_order(call, std::move(storage), header.type);
  return TensorAccess::make(target, header.type, std::move(storage));
}

void save_npy(const std::filesystem::path& path, const Tensor& tensor) {
  constexpr std::string_view call = "save_npy";
  const graph::Type type = TensorAccess::open(tensor, call)->type;
  const std::string header = io::npy_header_for(io::place_of(call, path), type);
  const runtime::StoragePtr storage = detail::readable_storage(tensor, call);
  storage->await(call);
  detail::write_file_atomically(call, path, [&](std::ostream& file) {
    file << header;
    io::write_array(call, file, *storage, type, std::endian::native);
  });
}

}  // namespace clkit
