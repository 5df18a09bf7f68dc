#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

namespace clkit::detail {

/// The bytes of a regular file, or nothing if it cannot be read.
std::optional<std::string> read_file(const std::filesystem::path& path);

/// Has `write` fill a temporary file beside `path`, then renames it. Readers see the old file or the new one,
/// never a part. A link is followed, and an old file's permissions carry over. On failure the old file stays
/// whole, the temporary one goes, and an Error names `call`.
void write_file_atomically(std::string_view call, const std::filesystem::path& path,
                           const std::function<void(std::ostream&)>& write);

}  // namespace clkit::detail
