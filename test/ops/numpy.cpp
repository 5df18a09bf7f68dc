#include "numpy.hpp"

#include <sys/stat.h>

#include <cstdio>
#include <fstream>

namespace clkit::test {
namespace {

/// reference.py, which runs beside the tests since starting Python takes longer than most of them.
class Reference {
 public:
  Reference() {
    const std::string answers = folder_.path() / "answers";
    REQUIRE(mkfifo(answers.c_str(), S_IRUSR | S_IWUSR) == 0);
    const std::string command =
        "'" CLKIT_PYTHON "' '" CLKIT_NUMPY_REFERENCE "' '" + file().string() + "' > '" + answers + "'";
    questions_.reset(popen(command.c_str(), "w"));
    REQUIRE(questions_);
    answers_.open(answers);
  }

  [[nodiscard]] std::filesystem::path file() const { return folder_.path() / "array.npy"; }

  /// Sends a line, and returns what went wrong.
  std::string ask(const std::string& line) {
    std::fputs((line + "\n").c_str(), questions_.get());
    std::fflush(questions_.get());
    std::string answer;
    REQUIRE_MESSAGE(std::getline(answers_, answer), "the tests need python3 with NumPy");
    return answer;
  }

 private:
  TemporaryFolder folder_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> questions_{nullptr, pclose};
  std::ifstream answers_;
};

Reference& reference() {
  static Reference running;
  return running;
}

}  // namespace

void let(const std::string& name, const std::string& expression) {
  REQUIRE(reference().ask("let " + name + " " + expression) == "");
}

void let_dtype(DType dtype) { let("T", "'" + std::string{to_string(dtype)} + "'"); }

Tensor given(const std::string& name, const std::string& expression, DType dtype) {
  REQUIRE(reference().ask("save " + name + " " + expression) == "");
  Tensor array = load_npy(reference().file());
  if (dtype != DType::bfloat16) return array;
  std::vector<bfloat16> values;
  for (const float value : array.to_vector<float>()) values.emplace_back(value);
  return tensor(values, array.shape());
}

void check_numpy(const std::string& expected, const Tensor& actual) {
  const DType dtype = actual.dtype();
  save_npy(reference().file(),
           dtype == DType::bfloat16 ? tensor(actual.to_vector<float>(), actual.shape()) : actual);
  const std::string fault = reference().ask("check " + std::string{to_string(dtype)} + " " + expected);
  CHECK_MESSAGE(fault.empty(), expected, ": ", fault);
}

void check_numpy(const Expectations& expectations) {
  for (const auto& [expected, actual] : expectations) check_numpy(expected, actual);
}

void check_plan(const std::function<Expectations()>& make) { check_numpy(jit(make)()); }

std::size_t launches_of(const std::function<Tensor()>& make) {
  const Device device = default_device();
  device.synchronize();
  const std::size_t before = device.stats().kernels_launched;
  make().block_until_ready();
  return device.stats().kernels_launched - before;
}

std::size_t programs_used() {
  const DeviceStats stats = default_device().stats();
  return stats.programs_built + stats.programs_loaded;
}

}  // namespace clkit::test
