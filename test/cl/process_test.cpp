#include <array>
#include <cstdio>

#include "cl/fixture.hpp"

namespace clkit::test {
namespace {

// A run of the program in scenarios.cpp, which is built beside this one.
class Scenario {
 public:
  explicit Scenario(const std::string& name) {
    const auto program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("cl_scenarios");
    const ScopedVariable path{"SCENARIOS", program.string()};
    const ScopedVariable no_layer{"OPENCL_LAYERS", std::nullopt};
    pipe_ = popen(("exec \"$SCENARIOS\" " + name).c_str(), "r");
    REQUIRE(pipe_ != nullptr);
  }

  // Waits, and checks the exit code.
  std::string output(int expected_code = 0) {
    std::array<char, 4096> bytes{};
    const std::string printed{bytes.data(), std::fread(bytes.data(), 1, bytes.size(), pipe_)};
    const int status = pclose(pipe_);
    CHECK_MESSAGE((WIFEXITED(status) && WEXITSTATUS(status) == expected_code), "status ", status, ": ",
                  printed);
    return printed;
  }

 private:
  std::FILE* pipe_;
};

struct WithEmptyCache {
  TemporaryFolder cache;
  ScopedVariable variable{"CLKIT_CACHE_DIR", cache.path().string()};
};

TEST_SUITE_BEGIN("process");

TEST_CASE("a process exits with code 0 while the driver still compiles its kernel") {
  for (const std::string name : {"exit_with_locals", "exit_with_globals", "exit_behind_user_event",
                                 "exit_never_destroyed", "exit_in_scope", "exit_from_thread"}) {
    CAPTURE(name);
    const WithEmptyCache ours;
    const TemporaryFolder drivers;
    const ScopedVariable variable{"POCL_CACHE_DIR", drivers.path().string()};
    CHECK(Scenario{name}.output().empty());
  }
}

TEST_CASE_FIXTURE(WithEmptyCache,
                  "eight processes start on one empty cache, and the next needs no source build") {
  std::vector<Scenario> runs;
  runs.reserve(8);
  for (int i = 0; i < 8; ++i) runs.emplace_back("print_origin");
  for (Scenario& run : runs) CHECK(!run.output().empty());
  CHECK(Scenario{"print_origin"}.output() == "disk cache\n");
  CHECK(std::distance(std::filesystem::directory_iterator{cache.path()}, {}) == 1);
}

TEST_CASE_FIXTURE(WithEmptyCache,
                  "a full cache drops the entries that were used longest ago, and no other file") {
  const auto add_file = [&](const char* name, int hours_old) {
    std::filesystem::path file = cache.write(name, "");
    std::filesystem::resize_file(file, std::size_t{200} << 20);
    std::filesystem::last_write_time(file,
                                     std::filesystem::last_write_time(file) - std::chrono::hours{hours_old});
    return file;
  };
  const auto recent = add_file("a.clkit", 1);
  const auto old = add_file("b.clkit", 2);
  const auto foreign = add_file("notes.txt", 3);
  CHECK(Scenario{"print_origin"}.output() == "source\n");
  CHECK(exists(recent));
  CHECK(!exists(old));
  CHECK(exists(foreign));
}

TEST_CASE("without any platform, the error says what to install") {
  const TemporaryFolder no_drivers;
  const ScopedVariable vendors{"OCL_ICD_VENDORS", no_drivers.path().string()};
  const ScopedVariable files{"OCL_ICD_FILENAMES", std::nullopt};
  check_contains(Scenario{"print_origin"}.output(1), {"no OpenCL device", "pocl-opencl-icd"});
}

TEST_SUITE_END();

}  // namespace
}  // namespace clkit::test
