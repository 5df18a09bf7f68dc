#include "support/files.hpp"

#include <clkit/error.hpp>

#include <cerrno>
#include <fstream>
#include <random>

#include "support/format.hpp"

namespace clkit::detail {

std::optional<std::string> read_file(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return std::nullopt;
  std::string bytes(size, '\0');
  std::ifstream file{path, std::ios::binary};
  if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) return std::nullopt;
  return bytes;
}

void write_file_atomically(std::string_view call, const std::filesystem::path& path,
                           const std::function<void(std::ostream&)>& write) {
  namespace fs = std::filesystem;
  struct Temporary {
    fs::path path;
    ~Temporary() {
      std::error_code already_renamed;
      fs::remove(path, already_renamed);
    }
  };

  try {
    const fs::path target = fs::weakly_canonical(path);
    // The rename would put a file in the place of a device or a pipe.
    if (fs::is_other(target)) throw std::system_error{std::make_error_code(std::errc::not_supported)};
    std::random_device random;
    const Temporary temporary{target.parent_path() / text(".{:08x}{:08x}.clkit", random(), random())};
    std::ofstream file{temporary.path, std::ios::binary};
    if (file && fs::is_regular_file(target))
      fs::permissions(temporary.path, fs::status(target).permissions());
    if (file) write(file);
    if (file) file.close();
    if (!file) throw std::system_error{errno, std::generic_category()};
    fs::rename(temporary.path, target);
  } catch (const std::system_error& error) {
    throw Error{text("{}: cannot write '{}': {}", call, path.string(), error.code().message())};
  }
}

}  // namespace clkit::detail
