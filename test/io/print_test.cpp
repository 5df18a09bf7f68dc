#include <iomanip>
#include <limits>
#include <numbers>

#include "tensor/fixture.hpp"

namespace clkit::test {
namespace {

std::string printed(const auto&... things) {
  std::ostringstream out;
  (out << ... << things);
  return out.str();
}

TEST_CASE("a tensor prints as nested brackets with its columns lined up") {
  CHECK(printed(tensor(15.0F)) == "15");
  CHECK(printed(tensor<float>({5, 10})) == "[5, 10]");
  CHECK(printed(tensor<int>({1, -20, 300, 4}, {2, 2})) == "[[  1, -20],\n [300,   4]]");
  CHECK(printed(tensor(iota(4), {2, 1, 2})) == "[[[0, 1]],\n\n [[2, 3]]]");
  CHECK(printed(zeros({1LL << 40, 0})) == "[]");
}

TEST_CASE("each dtype prints as a number or a truth value") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  CHECK(printed(tensor<bool>({true, false})) == "[true, false]");
  CHECK(printed(tensor<std::int8_t>({65, -128})) == "[65, -128]");
  CHECK(printed(tensor(~std::uint64_t{0})) == "18446744073709551615");
  CHECK(printed(tensor(half{0.25}), ' ', tensor(bfloat16{-3})) == "0.25 -3");
  CHECK(printed(tensor<float>({0.1F, 1e20F, -infinity, -std::numeric_limits<float>::quiet_NaN()})) ==
        "[0.1, 1e+20, -inf, nan]");
}

TEST_CASE("numbers follow the stream's precision and notation") {
  const Tensor x = tensor<double>({std::numbers::pi, 100});
  CHECK(printed(x) == "[3.14159, 100]");
  CHECK(printed(std::setprecision(10), x) == "[3.141592654, 100]");
  CHECK(printed(std::fixed, std::setprecision(2), x) == "[3.14, 100.00]");
  CHECK(printed(std::scientific, std::setprecision(1), x) == "[3.1e+00, 1.0e+02]");
}

TEST_CASE("up to 1,000 elements print in full, on lines of at most 100 characters") {
  std::istringstream lines{printed(tensor(iota(1000)))};
  std::ptrdiff_t commas = 0;
  for (std::string line; std::getline(lines, line); commas += std::count(line.begin(), line.end(), ','))
    CHECK(line.size() <= 100);
  CHECK(commas == 999);
  CHECK(printed(tensor(iota(1001))) == "[0, 1, 2, ..., 998, 999, 1000]");
}

TEST_CASE_FIXTURE(OnNewDevice, "a large tensor is summarised, and only what is shown is downloaded") {
  CHECK(printed(tensor(iota(10'000), {100, 100})) ==
        "[[   0,    1,    2, ...,   97,   98,   99],\n"
        " [ 100,  101,  102, ...,  197,  198,  199],\n"
        " [ 200,  201,  202, ...,  297,  298,  299],\n"
        " ...,\n"
        " [9700, 9701, 9702, ..., 9797, 9798, 9799],\n"
        " [9800, 9801, 9802, ..., 9897, 9898, 9899],\n"
        " [9900, 9901, 9902, ..., 9997, 9998, 9999]]");
  CHECK(device.stats().bytes_downloaded == 36 * sizeof(int));
  CHECK(printed(tensor(iota(2000), {2, 1000})) ==
        "[[   0,    1,    2, ...,  997,  998,  999],\n [1000, 1001, 1002, ..., 1997, 1998, 1999]]");
}

TEST_CASE("a closed or traced tensor cannot be printed, and << still shifts") {
  const Tensor x = tensor<int>({1, 2});
  CHECK(printed(x << 2) == "[4, 8]");
  const auto prints = jit([](const Tensor& t) { return t + printed(t).size(); });
  CHECK_ERROR(prints(x), CaptureError, "operator<<", "traced");
  x.close();
  CHECK_ERROR(printed(x), ReleasedError, "closed");
}

}  // namespace
}  // namespace clkit::test
