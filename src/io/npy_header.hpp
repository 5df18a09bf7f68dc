#pragma once

#include <bit>
#include <iosfwd>

#include "graph/graph.hpp"

namespace clkit::io {

/// What every .npy file starts with.
inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// What a .npy file says about the values after its header.
struct NpyHeader {
  graph::Type type;
  std::endian byte_order = std::endian::native;
  bool is_fortran_order = false;
};

/// Reads a file up to its first value. Throws FormatError, whose message starts with `where`.
NpyHeader read_npy_header(std::string_view where, std::istream& file);

/// The bytes before the values of a file in C order and the host's byte order. Throws as above.
std::string npy_header_for(std::string_view where, const graph::Type& type);

}  // namespace clkit::io
