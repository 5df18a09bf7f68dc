#include "cl/disk_cache.hpp"

#include <clkit/cl/program.hpp>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <ostream>

#include "support/files.hpp"

namespace clkit {
namespace detail {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t cache_capacity = std::uintmax_t{256} << 20;
constexpr std::string_view entry_extension = ".clkit";
// Part of every key. Change it with the layout of an entry, or with the meaning of a signature.
constexpr std::string_view entry_version = "clkit program 1\n";

// FNV-1a, in hexadecimal.
std::string checksum(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : bytes) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return text("{:016x}", hash);
}

// An entry is its checksum, then fields. A string or a list has its length in front.
struct EntryWriter {
  std::string bytes;

  template <class T>
  void field(const T& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  template <class Bytes>
  void blob(const Bytes& value) {
    field(value.size());
    bytes.append(value.begin(), value.end());
  }
};

struct EntryReader {
  std::string_view bytes;

  std::string_view take(std::size_t size) {
    if (size > bytes.size()) throw FormatError{"the cache entry is cut short"};
    return std::exchange(bytes, bytes.substr(size)).substr(0, size);
  }

  template <class T = std::size_t>
  T field() {
    T value{};
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  std::string_view blob() { return take(field()); }
};

std::string encode_entry(std::string_view key, const CachedProgram& program) {
  EntryWriter out;
  out.blob(key);
  out.blob(program.log);
  out.field(program.signatures.size());
  for (const auto& [name, signature] : program.signatures) {
    out.blob(name);
    out.field(signature.size());
    for (const Parameter& parameter : signature) {
      out.field(parameter.kind);
      out.blob(parameter.name);
      out.blob(parameter.type_name);
      out.field(parameter.type.value_or(ElementType{}));
      out.field(parameter.is_read_only);
    }
  }
  out.field(program.binaries.size());
  for (const auto& binary : program.binaries) out.blob(binary);
  return checksum(out.bytes) + out.bytes;
}

std::optional<CachedProgram> decode_entry(std::string_view key, std::string_view entry) try {
  EntryReader in{entry};
  const std::string_view expected = in.take(checksum("").size());
  if (checksum(in.bytes) != expected || in.blob() != key) return std::nullopt;
  CachedProgram program;
  program.log = in.blob();
  for (std::size_t kernels = in.field(); kernels > 0; --kernels) {
    Signature& signature = program.signatures[std::string{in.blob()}];
    for (std::size_t parameters = in.field(); parameters > 0; --parameters) {
      Parameter& parameter = signature.emplace_back();
      parameter.kind = in.field<Parameter::Kind>();
      parameter.name = in.blob();
      parameter.type_name = in.blob();
      if (const auto type = in.field<ElementType>(); type.size > 0) parameter.type = type;
      parameter.is_read_only = in.field<bool>();
    }
  }
  for (std::size_t binaries = in.field(); binaries > 0; --binaries) {
    const std::string_view binary = in.blob();
    program.binaries.emplace_back(binary.begin(), binary.end());
  }
  return program;
} catch (const FormatError&) {
  return std::nullopt;
}

// Removes the entries that were used longest ago, down to `room` bytes. Other processes may do the same.
void evict_entries(const fs::path& folder, std::uintmax_t room) {
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder}) {
    if (entry.path().extension() == entry_extension)
      entries.emplace_back(entry.last_write_time(gone), entry.path());
  }
  std::ranges::sort(entries, std::greater{});
  std::uintmax_t total = 0;
  for (const auto& [time, file] : entries) {
    const std::uintmax_t size = fs::file_size(file, gone);
    if (gone) continue;
    total += size;
    if (total > room) fs::remove(file, gone);
  }
}

// Listing a full cache takes milliseconds, so a process makes room for many entries at once.
void make_room(const fs::path& folder, std::uintmax_t bytes) {
  constexpr std::uintmax_t batch = cache_capacity / 16;
  static std::atomic<std::uintmax_t> written = batch;
  if (written.fetch_add(bytes) + bytes <= batch) return;
  written = bytes;
  evict_entries(folder, cache_capacity - std::max(batch, bytes));
}

std::optional<fs::path> absolute_folder_in(const char* variable) {
  const char* const value = std::getenv(variable);
  if (value == nullptr || !fs::path{value}.is_absolute()) return std::nullopt;
  return value;
}

}  // namespace

CacheSlot::CacheSlot(const fs::path& folder, std::string key)
    : key_(std::move(key.insert(0, entry_version))) {
  file_ = folder / text("{}{}", checksum(key_), entry_extension);
}

std::optional<CachedProgram> CacheSlot::load() const {
  const auto entry = read_file(file_);
  if (!entry) return std::nullopt;
  std::error_code read_only;
  fs::last_write_time(file_, fs::file_time_type::clock::now(), read_only);
  return decode_entry(key_, *entry);
}

void CacheSlot::store(const CachedProgram& program) const try {
  const std::string entry = encode_entry(key_, program);
  if (entry.size() > cache_capacity) return;
  fs::create_directories(file_.parent_path());
  make_room(file_.parent_path(), entry.size());
  write_file_atomically("disk cache", file_, [&](std::ostream& out) { out << entry; });
} catch (const std::runtime_error&) {
  return;  // A read-only or full folder costs the next process a build, and nothing else.
}

}  // namespace detail

std::optional<std::filesystem::path> cache_folder() {
  if (const char* const chosen = std::getenv("CLKIT_CACHE_DIR")) {
    return *chosen == '\0' ? std::nullopt : std::optional<std::filesystem::path>{chosen};
  }
  for (const char* variable : {"XDG_CACHE_HOME", "LOCALAPPDATA"}) {
    if (const auto folder = detail::absolute_folder_in(variable)) return *folder / "clkit";
  }
  if (const auto home = detail::absolute_folder_in("HOME")) return *home / ".cache" / "clkit";
  return std::nullopt;
}

}  // namespace clkit
