#include <cmath>
#include <limits>

#include "algorithms/cases.hpp"

namespace clkit::test {
namespace {

/// Checks running sums of whole numbers, which are exact in any order, and wrap around in a narrow `T`.
template <class T>
void check_running_sums(const Cases& cases) {
  std::vector<std::vector<std::int64_t>> values;
  Tensors inputs;
  for (const Case& each : cases) {
    values.push_back(whole_numbers<std::int64_t>(each.shape.count(), -9, 11));
    inputs.push_back(tensor(whole_numbers<T>(each.shape.count(), -9, 11), each.shape));
  }
  const Tensors results = in_one_plan(
      inputs, [&](const Tensor& x, std::size_t i) { return cumulative_sum(x, cases[i].axis, x.dtype()); });
  for (std::size_t i = 0; i < cases.size(); ++i) {
    INFO(to_string(dtype_of<T>), cases[i].describe());
    std::vector<T> expected(values[i].size());
    const std::int64_t stride = cases[i].stride();
    for (const std::int64_t start : cases[i].line_starts()) {
      std::int64_t total = 0;
      for (std::int64_t at = start, left = cases[i].length(); left > 0; at += stride, --left) {
        total += values[i][at];
        expected[at] = as<T>(total);
      }
    }
    CHECK(results[i].shape() == cases[i].shape);
    check_equal(results[i].to_vector<T>(), expected);
  }
}

TEST_CASE("running sums are right along every axis" * doctest::test_suite("small")) {
  check_running_sums<float>({{{2}},
                             {{15}},
                             {{17}},
                             {{4352}},
                             {{4353}},
                             {{2, 4501}, 1},
                             {{1500, 3}, 1},
                             {{70, 61}, 1},
                             {{1500, 3}},
                             {{37, 36}},
                             {{9, 35, 17}, 1},
                             {{2, 20, 33}, 1},
                             {{3, 1}, 1}});
}

TEST_CASE("running sums are right along long axes and many short ones" * doctest::test_suite("long")) {
  check_running_sums<float>({{{200'003}},
                             {{65'536}},
                             {{3, 70'001}, 1},
                             {{50'000, 2}, 1},
                             {{37, 1921}, 1},
                             {{70'001, 3}},
                             {{3, 999, 30}, 1},
                             {{600, 128}},
                             {{300, 1031}},
                             {{2, 40'001}},
                             {{5, 300, 48}, 1}});
}

// Sums of 16-bit floats are exact in float32 here, and round once.
TEST_CASE("running sums work in narrow and wide elements") {
  const Cases cases{{{2, 5001}, 1}, {{100, 40}}};
  check_running_sums<std::int8_t>(cases);
  check_running_sums<half>(cases);
  check_running_sums<double>(cases);
}

TEST_CASE("running sums work in every width of element, over several parts" * ON_REQUEST("soak")) {
  const Cases cases{{{2, 70'001}, 1}, {{20'001, 5}}, {{300, 40}}};
  check_running_sums<std::int8_t>(cases);
  check_running_sums<std::uint16_t>(cases);
  check_running_sums<std::int64_t>(cases);
  check_running_sums<bfloat16>(cases);
}

TEST_CASE_FIXTURE(NarrowGroups, "running sums are right in narrow work-groups" * ON_REQUEST("narrow")) {
  const Cases cases{{{1201}}, {{40, 31}, 1}, {{70, 12}}, {{20, 36}}};
  check_running_sums<std::int64_t>(cases);
  check_running_sums<half>(cases);
}

TEST_CASE("running sums reach past 2^31 elements" * ON_REQUEST("soak")) {
  constexpr std::int64_t count = (std::int64_t{1} << 31) + 6;
  const Tensor threes = full({count}, 3, DType::uint8).eval();
  for (const std::int64_t columns : {1, 2}) {
    const Tensor sums = cumulative_sum(reshape(threes, {-1, columns}), 0, DType::uint8).eval();
    for (const std::int64_t row : {std::int64_t{70'001}, count / columns - 1}) {
      CHECK(sums[row, 0].item<int>() == 3 * (row + 1) % 256);
    }
  }
}

TEST_CASE("running totals are right over millions of elements" * ON_REQUEST("soak")) {
  check_running_sums<std::int32_t>({{{20'000'003}}, {{3, 2'000'003}, 1}, {{40'001, 68}}});
  check_running_sums<double>({{{7'000'003}}});
}

TEST_CASE("running products are right across parts") {
  for (const Case& each : Cases{{{70'001}}, {{700, 40}}}) {
    std::vector<std::uint32_t> values = whole_numbers<std::uint32_t>(each.shape.count(), 0, 1000);
    for (std::uint32_t& value : values) value |= 1;  // odd factors never wrap to zero
    const Tensor products = cumulative_prod(tensor(values, each.shape), 0, DType::uint32);
    for (std::size_t i = each.stride(); i < values.size(); ++i) values[i] *= values[i - each.stride()];
    check_equal(products.to_vector<std::uint32_t>(), values);
  }
}

TEST_CASE("long running sums of floats are accurate, and repeat exactly") {
  constexpr std::int64_t count = 1 << 22;
  for (const Shape& shape : {Shape{count}, Shape{count / 2, 2}}) {
    const Tensor tenths = full(shape, 0.1F).eval();
    const std::vector<float> sums = cumulative_sum(tenths, 0).to_vector<float>();
    double worst = 0;
    for (std::int64_t i = 0; i < count; i += 97) {
      const std::int64_t terms = i / shape.rank() + 1;
      worst = std::max(worst, std::abs(sums[i] / (double{0.1F} * static_cast<double>(terms)) - 1));
    }
    CHECK(worst < 1e-5);  // one accumulator would be off by 4e-2
    CHECK(cumulative_sum(tenths, 0).to_vector<float>() == sums);
  }
}

TEST_CASE("special values reach only the sums after them in their own row") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const Tensor x = tensor<float>({1, infinity, 1, 2, std::nanf(""), 3, -0.0F, -0.0F, 5}, {3, 3});
  const std::vector<float> sums = cumulative_sum(x, 1).to_vector<float>();
  check_equal<float>({sums.begin(), sums.begin() + 4}, {1, infinity, infinity, 2});
  CHECK((std::isnan(sums[4]) && std::isnan(sums[5])));
  CHECK((std::signbit(sums[6]) && std::signbit(sums[7])));
  CHECK(sums[8] == 5);
}

TEST_CASE("running totals promote like sum, and may include the initial value") {
  const Tensor bytes = tensor<std::int8_t>({100, -100, -100, 2}, {2, 2});
  const Tensor sums = cumulative_sum(bytes, 0, include_initial);
  CHECK(sums.dtype() == DType::int64);
  CHECK(sums.shape() == Shape{3, 2});
  check_equal(sums.to_vector<int>(), {0, 0, 100, -100, 0, -98});
  check_equal(cumulative_prod(bytes, -1, include_initial).to_vector<int>(), {1, 100, -10'000, 1, -100, -200});

  const Tensor flags = tensor<bool>({false, true, true, false});
  check_equal(cumulative_sum(flags).to_vector<int>(), {0, 1, 2, 2});
  CHECK(cumulative_sum(flags, 0, DType::boolean).to_vector<bool>() == std::vector{false, true, true, true});
  const Tensor large = cumulative_sum(tensor<std::uint32_t>({4'000'000'000, 4'000'000'000}));
  CHECK(large.dtype() == DType::uint64);
  check_equal(large.to_vector<std::uint64_t>(), {4'000'000'000, 8'000'000'000});
}

TEST_CASE("a running count of a mask stores no 64-bit copy of it") {
  const Device device{default_device().queue().context().create_queue(default_device().queue().device())};
  constexpr std::int64_t count = 100'000;
  const Tensor counts = cumulative_sum(ones({count}, DType::boolean, device).eval());
  CHECK(counts[count - 1].item<int>() == count);
  CHECK(device.stats().peak_bytes < 12 * count);
}

TEST_CASE("running totals take empty axes, and refuse axes that are missing") {
  CHECK(cumulative_sum(zeros({4, 0}), 0).shape() == Shape{4, 0});
  check_equal(cumulative_prod(zeros({2, 0}), 1, include_initial).to_vector<float>(), {1, 1});
  CHECK_ERROR(cumulative_sum(zeros({2, 3})), ShapeError, "cumulative_sum", "float32[2, 3]", "needs an axis");
  CHECK_ERROR(cumulative_prod(zeros({2, 3}), 2), ShapeError, "cumulative_prod", "no axis 2");
}

}  // namespace
}  // namespace clkit::test
