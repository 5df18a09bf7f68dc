#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "algorithms/cases.hpp"

namespace clkit::test {
namespace {

/// Random bit patterns. Half are from a few values, so that there are ties, and those include the extremes.
template <class T>
std::vector<T> awkward_values(std::int64_t count) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  std::array<T, 8> few{};
  if constexpr (std::integral<T>) {
    few = {
        T(0), T(1), T(2), T(-1), T(-2), T(100), std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
  } else {
    few = {T(0.0), T(-0.0), T(1.0), T(-1.0), T(infinity), T(-infinity), T(nan), T(-nan)};
  }
  std::mt19937_64 random(count);
  std::vector<T> values(count);
  for (T& value : values) {
    const std::uint64_t bits = random();
    std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
    if (random() % 2 == 0) value = few[bits % few.size()];
  }
  return values;
}

/// Equal for equal bits, so that they tell zeros and NaNs apart.
template <class T>
std::vector<std::uint64_t> bit_patterns(const std::vector<T>& values) {
  std::vector<std::uint64_t> bits(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) std::memcpy(&bits[i], &values[i], sizeof(T));
  return bits;
}

/// The first `kept` elements of each line after std::stable_sort.
template <class T>
struct Sorted {
  std::vector<T> values;
  std::vector<std::int64_t> positions;

  Sorted(const std::vector<T>& input, const Case& shape, Order order, std::int64_t kept) {
    const std::int64_t stride = shape.stride();
    const std::int64_t length = shape.length();
    values.resize(shape.shape.count() / length * kept);
    positions.resize(values.size());
    std::vector<std::int64_t> line(length);
    for (const std::int64_t start : shape.line_starts()) {
      const T* from = input.data() + start;
      std::ranges::iota(line, 0);
      std::stable_sort(line.data(), line.data() + length, [&](std::int64_t i, std::int64_t j) {
        const auto a = +from[i * stride];
        const auto b = +from[j * stride];
        return !std::isnan(a) && (std::isnan(b) || (order == descending ? b < a : a < b));
      });
      for (std::int64_t i = 0; i < kept; ++i) {
        const std::int64_t at = (start / (length * stride) * kept + i) * stride + start % stride;
        positions[at] = line[i];
        values[at] = from[line[i] * stride];
      }
    }
  }
};

enum class Checked : std::uint8_t { values, positions, both };

template <class T>
void check_sorts(const Cases& cases, Order order, Checked checked = Checked::both) {
  Tensors inputs;
  for (const Case& each : cases) inputs.push_back(tensor(awkward_values<T>(each.shape.count()), each.shape));
  const auto values = [&](const Tensor& x, std::size_t i) { return sort(x, cases[i].axis, order); };
  const auto positions = [&](const Tensor& x, std::size_t i) { return argsort(x, cases[i].axis, order); };
  const Tensors sorted = checked != Checked::positions ? in_one_plan(inputs, values) : Tensors{};
  const Tensors orders = checked != Checked::values ? in_one_plan(inputs, positions) : Tensors{};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    INFO(to_string(dtype_of<T>), cases[i].describe());
    const Sorted<T> expected{inputs[i].to_vector<T>(), cases[i], order, cases[i].length()};
    if (!sorted.empty()) check_equal(bit_patterns(sorted[i].to_vector<T>()), bit_patterns(expected.values));
    if (!orders.empty()) check_equal(orders[i].to_vector<std::int64_t>(), expected.positions);
  }
}

TEST_CASE("sorts are stable, with NaNs of both signs last and both zeros equal" *
          doctest::test_suite("small")) {
  check_sorts<float>({{{2}}, {{40, 7}, 1}, {{17}}, {{30, 100}, 1}, {{257}}, {{20, 3}}, {{5200}}},
                     Order::ascending);
}

TEST_CASE("sorts are right for long rows, many rows and the lengths between" * doctest::test_suite("long")) {
  const Cases cases{{{140'003}},   {{3, 8193}, 1}, {{5000, 3}, 1}, {{300, 16}, 1}, {{101, 33}, 1},
                    {{9, 256}, 1}, {{3, 2304}, 1}, {{2, 2305}, 1}, {{2, 4608}, 1}, {{2, 300, 5}, 1}};
  check_sorts<float>(cases, Order::ascending);
  check_sorts<std::int8_t>({{{2, 131'075}, 1}}, descending, Checked::values);
}

TEST_CASE("other kinds of element sort, in either order") {
  const Cases cases{{{20, 50}, 1}, {{2, 7001}, 1}};
  check_sorts<double>(cases, descending, Checked::positions);
  check_sorts<half>(cases, Order::ascending, Checked::values);
  check_sorts<std::int8_t>(cases, descending, Checked::values);
  check_equal(argsort(tensor<bool>({true, false, true, false})).to_vector<int>(), {1, 3, 0, 2});
}

TEST_CASE_TEMPLATE("every kind of element sorts, in either order" * ON_REQUEST("soak"), T, std::uint8_t,
                   std::int16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, bfloat16, double) {
  const Cases cases{{{20, 50}, 1}, {{2, 7001}, 1}};
  check_sorts<T>(cases, Order::ascending, Checked::values);
  check_sorts<T>(cases, descending, Checked::positions);
}

TEST_CASE_FIXTURE(NarrowGroups, "sorts are right in narrow work-groups" * ON_REQUEST("narrow")) {
  const Cases cases{{{5, 40}, 1}, {{288}}, {{700}}};
  check_sorts<double>(cases, descending, Checked::positions);
  check_sorts<std::int16_t>(cases, descending, Checked::values);
}

TEST_CASE("sorts are right over millions of elements" * ON_REQUEST("soak")) {
  check_sorts<float>({{{3'000'017}}}, descending);
}

TEST_CASE("a sort reaches past 2^31 elements" * ON_REQUEST("soak")) {
  constexpr std::int64_t each = (1 << 23) + 1;
  const Tensor bytes = reshape(broadcast_to(astype(arange(256), DType::int8), {each, 256}), {-1}).eval();
  const Tensor sorted = sort(bytes).eval();
  for (const int rank : {0, 100, 255}) {
    CHECK(sorted[rank * each].item<int>() == rank - 128);
    CHECK(sorted[(rank + 1) * each - 1].item<int>() == rank - 128);
  }
}

TEST_CASE("top_k gives the start of a descending sort") {
  const Cases cases{{{10}}, {{20'011}}, {{4099, 3}}};
  const std::array<std::int64_t, 3> counts{10, 5, 1};
  Tensors inputs;
  for (const Case& each : cases) {
    std::vector<float> values = whole_numbers<float>(each.shape.count(), 0, 3000);
    for (std::size_t i = 0; i < values.size(); i += 7) values[i] = std::nanf("");
    values.back() = 4000;
    inputs.push_back(tensor(values, each.shape));
  }
  const Tensors indices =
      in_one_plan(inputs, [&](const Tensor& x, std::size_t i) { return top_k(x, counts.at(i), 0).indices; });
  for (std::size_t i = 0; i < cases.size(); ++i) {
    INFO(cases[i].describe());
    const Sorted<float> expected{inputs[i].to_vector<float>(), cases[i], descending, counts.at(i)};
    check_equal(indices[i].to_vector<std::int64_t>(), expected.positions);
  }
  check_equal(top_k(tensor<int>({1, 5, 3, 9, 7, 8}, {2, 3}), 2).values.to_vector<int>(), {5, 3, 9, 8});
}

TEST_CASE("top_k prefers negative infinity to NaN") {
  std::vector<float> values(20'011, std::nanf(""));
  values[9000] = values[15'000] = -std::numeric_limits<float>::infinity();
  check_equal(top_k(tensor(values), 5).indices.to_vector<int>(), {9000, 15'000, 0, 1, 2});
}

TEST_CASE("sorts take empty axes, and refuse what is out of range") {
  CHECK(sort(zeros({3, 0})).shape() == Shape{3, 0});
  CHECK(argsort(zeros({0, 3})).dtype() == DType::int64);
  CHECK(top_k(zeros({2, 3}), 0).values.shape() == Shape{2, 0});
  check_equal(argsort(ones({2, 1})).to_vector<int>(), {0, 0});
  CHECK_ERROR(sort(zeros({2, 3}), 2), ShapeError, "sort", "float32[2, 3]", "no axis 2");
  CHECK_ERROR(top_k(zeros({2, 3}), 4), ShapeError, "top_k", "float32[2, 3]", "4");
  CHECK_ERROR(top_k(zeros({2, 3}), -1), ShapeError, "top_k", "-1");
}

TEST_CASE("one program sorts many lengths") {
  const Device device = default_device();
  const auto programs_after = [&](std::int64_t length) {
    sort(tensor(awkward_values<float>(length))).eval();
    return device.stats().programs_built + device.stats().programs_loaded;
  };
  const auto first = programs_after(5000);
  for (const std::int64_t length : {5001, 8192, 30'011}) CHECK(programs_after(length) == first);
}

}  // namespace
}  // namespace clkit::test
