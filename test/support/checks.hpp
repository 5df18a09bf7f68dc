#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace clkit::test {

/// Fails the test unless `message` contains all the parts.
void check_contains(const std::string& message, std::initializer_list<std::string_view> parts);

/// A new folder that goes, with all that is in it, at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

  /// Creates a file, and the folders above it.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

/// Sets an environment variable, or removes it, until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::optional<std::string>& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> old_;
};

}  // namespace clkit::test

/// Follows the name of a test case, as `"name" * ON_REQUEST("soak")`, to leave it out of ordinary runs.
/// clkit_add_suite runs such cases in a process of their own.
#define ON_REQUEST(suite) doctest::test_suite(suite) * doctest::skip()

/// Checks that a statement throws `Type`, with a message that contains each of the remaining arguments.
#define CHECK_ERROR(statement, Type, ...)                          \
  do {                                                             \
    try {                                                          \
      static_cast<void>(statement);                                \
      FAIL_CHECK(#statement " did not throw");                     \
    } catch (const Type& thrown) {                                 \
      INFO(#statement);                                            \
      ::clkit::test::check_contains(thrown.what(), {__VA_ARGS__}); \
    }                                                              \
  } while (false)
