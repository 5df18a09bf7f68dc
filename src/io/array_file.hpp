#pragma once

#include <bit>
#include <filesystem>
#include <fstream>

#include "runtime/storage.hpp"

// What the file formats share: arrays that go between a file and a device in pieces.

namespace clkit::io {

/// How a message about a file starts.
std::string place_of(std::string_view call, const std::filesystem::path& path);

/// The start of some text from a file, quoted and safe to print.
std::string excerpt(std::string_view bytes, std::size_t longest = 24);

/// A file that `call` reads. It throws Error if it cannot.
class InputFile {
 public:
  InputFile(std::string_view call, std::filesystem::path path);

  [[nodiscard]] std::istream& stream() { return stream_; }
  /// The bytes that are left to read.
  [[nodiscard]] std::uintmax_t remaining();
  void read(std::span<std::byte> to);
  runtime::StoragePtr read_array(const runtime::DevicePtr& device, const graph::Type& type,
                                 std::endian order);

 private:
  [[noreturn]] void fail(const std::error_code& error) const;

  std::string_view call_;
  std::filesystem::path path_;
  std::uintmax_t size_ = 0;
  std::ifstream stream_;
};

/// Downloads an array into `file`, unless that has failed.
void write_array(std::string_view call, std::ostream& file, const runtime::Storage& array,
                 const graph::Type& type, std::endian order);

}  // namespace clkit::io
