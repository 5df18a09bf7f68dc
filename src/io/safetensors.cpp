#include <clkit/tensor/safetensors.hpp>

#include <algorithm>

#include "io/safetensors_header.hpp"
#include "support/files.hpp"
#include "tensor/trace.hpp"

namespace clkit {

using detail::TensorAccess;

std::map<std::string, Tensor> load_safetensors(const std::filesystem::path& path, const Device& device) {
  constexpr std::string_view call = "load_safetensors";
  io::InputFile file{call, path};
  const io::SafetensorsHeader header = read_safetensors_header(io::place_of(call, path), file);
  const runtime::DevicePtr& target = TensorAccess::state(device);
  std::map<std::string, Tensor> tensors;
  for (const auto& [name, type] : header.tensors)
    tensors[name] = TensorAccess::make(target, type, file.read_array(target, type, std::endian::little));
  return tensors;
}

std::map<std::string, std::string> load_safetensors_metadata(const std::filesystem::path& path) {
  constexpr std::string_view call = "load_safetensors_metadata";
  io::InputFile file{call, path};
  return read_safetensors_header(io::place_of(call, path), file).metadata;
}

void save_safetensors(const std::filesystem::path& path, const std::map<std::string, Tensor>& tensors,
                      const std::map<std::string, std::string>& metadata) {
  constexpr std::string_view call = "save_safetensors";
  io::SafetensorsHeader header{.metadata = metadata};
  for (const auto& [name, tensor] : tensors)
    header.tensors.emplace_back(name, TensorAccess::open(tensor, call)->type);
  // Wide elements go first, so that every array is aligned for a reader that maps the file.
  std::ranges::sort(header.tensors, [](const auto& a, const auto& b) {
    return std::pair{size_of(b.second.dtype), std::string_view{a.first}} <
           std::pair{size_of(a.second.dtype), std::string_view{b.first}};
  });
  const std::string start = safetensors_header_bytes(io::place_of(call, path), header);

  std::vector<runtime::StoragePtr> arrays;
  arrays.reserve(tensors.size());
  for (const auto& entry : header.tensors)
    arrays.push_back(detail::readable_storage(tensors.at(entry.first), call));
  for (const runtime::StoragePtr& array : arrays) array->await(call);
  detail::write_file_atomically(call, path, [&](std::ostream& file) {
    file << start;
    for (std::size_t i = 0; i < arrays.size(); ++i)
      io::write_array(call, file, *arrays[i], header.tensors[i].second, std::endian::little);
  });
}

}  // namespace clkit
