#pragma once

#include <filesystem>

#include "cl/signature.hpp"

namespace clkit::detail {

/// What the disk cache keeps of a program. Some drivers forget the signatures when they load a binary.
struct CachedProgram {
  cl::Program::Binaries binaries;
  Signatures signatures;
  std::string log;
};

/// One program's place in the cache. The cache only ever saves time, so nothing here reports an error.
class CacheSlot {
 public:
  /// `key` is all that the binaries depend on.
  CacheSlot(const std::filesystem::path& folder, std::string key);

  /// Nothing unless the entry is whole and for this very key: a damaged binary can crash a driver.
  std::optional<CachedProgram> load() const;

  void store(const CachedProgram& program) const;

 private:
  std::filesystem::path file_;
  std::string key_;
};

}  // namespace clkit::detail
