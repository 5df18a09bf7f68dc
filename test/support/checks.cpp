#include "support/checks.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>

namespace clkit::test {
namespace {

void set_variable(const char* name, const std::optional<std::string>& value) {
  if (value) {
    setenv(name, value->c_str(), 1);
  } else {
    unsetenv(name);
  }
}

}  // namespace

void check_contains(const std::string& message, std::initializer_list<std::string_view> parts) {
  CHECK(!message.empty());
  for (const std::string_view part : parts) {
    CHECK_MESSAGE(message.contains(part), "'", part, "' is not in: ", message);
  }
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "clkit-test-XXXXXX";
  if (!mkdtemp(name.data())) throw std::system_error{errno, std::generic_category(), name};
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TemporaryFolder::write(const std::filesystem::path& name,
                                             std::string_view bytes) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream{file, std::ios::binary} << bytes;
  return file;
}

ScopedVariable::ScopedVariable(const char* name, const std::optional<std::string>& value) : name_(name) {
  if (const char* const old = std::getenv(name)) old_ = old;
  set_variable(name, value);
}

ScopedVariable::~ScopedVariable() { set_variable(name_, old_); }

}  // namespace clkit::test
