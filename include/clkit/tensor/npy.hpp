#pragma once

#include <clkit/tensor/tensor.hpp>

#include <filesystem>

/// \file
/// NumPy's .npy files. The values pass through the host in pieces, so a file may be larger than its memory.

namespace clkit {

/// The array in a file of format version 1, 2 or 3, in either byte order and in C or Fortran order.
///
/// Throws FormatError if the file is damaged, has a dtype that tensors lack, more than Shape::max_rank axes
/// or a header over 1 MiB; and Error if it cannot be read.
[[nodiscard]] Tensor load_npy(const std::filesystem::path& path, const Device& device = default_device());

/// Writes `tensor` in C order and the host's byte order. If this throws, an old file at `path` stays whole.
///
/// Throws FormatError for bfloat16, which NumPy lacks, and Error if the file cannot be written.
void save_npy(const std::filesystem::path& path, const Tensor& tensor);

}  // namespace clkit
