#pragma once

#include <map>

#include "io/array_file.hpp"

namespace clkit::io {

/// What a safetensors file says ahead of its values.
struct SafetensorsHeader {
  /// In the order of their values, which follow each other without gaps.
  std::vector<std::pair<std::string, graph::Type>> tensors;
  std::map<std::string, std::string> metadata;
};

/// Reads up to the values, and checks that they fill the rest of the file.
/// Throws a FormatError that starts with `where`.
SafetensorsHeader read_safetensors_header(std::string_view where, InputFile& file);

/// The bytes ahead of the values: a multiple of 8. Throws a FormatError that starts with `where`.
std::string safetensors_header_bytes(std::string_view where, const SafetensorsHeader& header);

}  // namespace clkit::io
