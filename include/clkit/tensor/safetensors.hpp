#pragma once

#include <clkit/tensor/tensor.hpp>

#include <filesystem>
#include <map>
#include <string>

/// \file
/// safetensors files: named tensors of any dtype, and text about them. The values pass through the host in
/// pieces, so a file may be larger than its memory.

namespace clkit {

/// The tensors of a file, by name.
///
/// Throws FormatError, before it allocates any tensor, if the file is damaged, has a dtype that tensors lack,
/// more than Shape::max_rank axes or a header over 100 MB; and Error if it cannot be read.
[[nodiscard]] std::map<std::string, Tensor> load_safetensors(const std::filesystem::path& path,
                                                             const Device& device = default_device());

/// The metadata of a file, which is checked in the same way. No tensor is read.
[[nodiscard]] std::map<std::string, std::string> load_safetensors_metadata(const std::filesystem::path& path);

/// Writes tensors, from any devices. If this throws, an old file at `path` stays whole.
///
/// Throws FormatError if some text is not UTF-8 or a tensor is named `__metadata__`, and Error if the file
/// cannot be written.
void save_safetensors(const std::filesystem::path& path, const std::map<std::string, Tensor>& tensors,
                      const std::map<std::string, std::string>& metadata = {});

}  // namespace clkit
