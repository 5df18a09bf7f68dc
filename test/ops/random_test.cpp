#include <algorithm>
#include <cmath>

#include "numpy.hpp"

namespace clkit::test {
namespace {

TEST_CASE("the generator gives Threefry's published answers") {
  // Key, counter and result of threefry2x32 with 20 rounds, from the Random123 library's known-answer tests.
  const std::array<std::array<std::uint64_t, 3>, 3> answers{{
      {0, 0, 0x6b200159'99ba4efe},
      {UINT64_MAX, UINT64_MAX, 0x1cb996fc'bb002be7},
      {0x13198a2e'03707344, 0x243f6a88'85a308d3, 0xc4923a9c'483df7a0},
  }};
  for (const auto& [seed, counter, expected] : answers) {
    const auto words = random::fold_in(random::key(seed), tensor(counter)).to_vector<std::uint64_t>();
    CHECK((words[0] << 32U | words[1]) == expected);
  }
}

TEST_CASE("each random number is a function of the key and its position alone") {
  const Tensor key = random::key(0x123456789abcdef);
  let("first", "threefry((0x1234567, 0x89abcdef), range(70))");
  let("second", "threefry((0x1234567, 0x89abcdef), range(2**63, 2**63 + 70))");
  let("high", "(first >> np.uint64(32)).astype('uint32')");
  let("low", "first.astype('uint32')");
  let("scaled", "lambda span, fraction, bits: np.array([int(f) * span >> bits for f in fraction], object)");
  let("long", "[int(a) << 64 | int(b) for a, b in zip(first, second)]");
  let("gaussian", "lambda u, v, unit: np.sqrt(-2 * np.log((u + 0.5) * unit)) * np.cos(2 * np.pi * unit * v)");
  check_plan([&]() -> Expectations {
    return {
        {"first.reshape(7, 10)", random::bits(key, {7, 10}, DType::uint64)},
        {"high ^ low", random::bits(key, {70})},
        {"(high ^ low)[:3].astype('uint8')", random::bits(key, {3}, DType::uint8)},
        {"low[:0]", random::bits(key, {0})},
        {"np.stack([high, low], 1)[:3]", random::split(key, 3)},
        {"np.stack([high, low], 1)[1]", random::split(key)[1]},
        {"np.stack([high, low], 1)[69]", random::fold_in(key, 69)},
        {"np.float32(((high ^ low) >> 9) * 2.0**-23)", random::uniform(key, {70})},
        {"np.float16(((high ^ low) >> 22) * 2.0**-10)", random::uniform(key, {70}, DType::float16)},
        {"(first >> np.uint64(12)) * 2.0**-52", random::uniform(key, {70}, DType::float64)},
        {"np.float32(((high ^ low) >> 9) * 2.0**-21 - 1)", random::uniform(key, {70}, -1, 3)},
        {"Near(gaussian(high, low, 2.0**-32), 'float32', slack=5e-6)", random::normal(key, {70})},
        {"Near(gaussian(first, second, 2.0**-64), 'float64', slack=1e-14)",
         random::normal(key, {70}, DType::float64)},
        {"np.int32(scaled(10, first, 64) - 3)", random::integers(key, {70}, -3, 7)},
        {"np.uint32(scaled(2**32, first, 64))", random::integers(key, {70}, 0, 0x100000000, DType::uint32)},
        {"np.int64(scaled(2**64 - 1, long, 128) - 2**63)",
         random::integers(key, {70}, INT64_MIN, INT64_MAX, DType::int64)},
    };
  });
}

TEST_CASE("vmap over keys draws what each key does alone") {
  let("keys", "[divmod(int(key), 2**32) for key in threefry((0, 9), range(3))]");
  check_plan([]() -> Expectations {
    const auto draw = vmap([](const Tensor& key) { return random::bits(key, {20}, DType::uint64); });
    return {{"np.stack([threefry(key, range(20)) for key in keys])", draw(random::split(random::key(9), 3))}};
  });
}

TEST_CASE("a permutation is the order of random bits") {
  const Tensor key = random::key(5);
  const Tensor x = given("x", "sample((2, 50))");
  let("order", "np.argsort(threefry((0, 5), range(50)))");
  check_plan([&]() -> Expectations {
    return {
        {"order", random::permutation(key, 50)},
        {"order[:0]", random::permutation(key, 0)},
        {"x[:, order]", random::permutation(key, x, -1)},
    };
  });
}

TEST_CASE("random numbers have their distributions") {
  constexpr std::int64_t count = 1 << 18;
  const auto [uniforms, normals, thirds, narrow] = jit([&](const Tensor& key) {
    const auto keys = random::split<4>(key);
    return std::array{random::uniform(keys[0], {count}), random::normal(keys[1], {count}),
                      // A remainder of 32 bits would make the first third of this range twice as likely.
                      random::integers(keys[2], {count}, 0, 3U << 30U, DType::uint32),
                      random::uniform(keys[3], {count}, 100, 101, DType::float16)};
  })(random::key(7));
  const auto distance = [&](const Tensor& sample, double (*distribution)(double)) {
    std::vector<double> values;
    if (is_floating(sample.dtype()))
      values = sample.to_vector<double>();
    else
      for (const std::uint32_t value : sample.to_vector<std::uint32_t>()) values.push_back(value);
    std::ranges::sort(values);
    double largest = 0;
    for (std::int64_t i = 0; i < count; ++i) {
      largest = std::max(largest, std::abs(distribution(values[i]) - static_cast<double>(i) / count));
    }
    return largest;
  };
  // Kolmogorov's bound at the 0.1% level.
  const double bound = 1.95 / std::sqrt(count);
  CHECK(distance(uniforms, [](double x) { return x; }) < bound);
  CHECK(distance(normals, [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }) < bound);
  CHECK(distance(thirds, [](double x) { return x / 0x3p30; }) < bound);
  const auto [least, most] = std::ranges::minmax(narrow.to_vector<float>());
  CHECK(least == 100);
  CHECK(most < 101);
}

TEST_CASE("random numbers fuse with what uses them, and a key is not frozen by jit") {
  const Tensor key = random::key(1);
  const Tensor x = tensor(std::vector<float>(1000, 1));
  CHECK(launches_of([&] { return where(random::uniform(key, x.shape()) < 0.9, x / 0.9, 0); }) == 1);
  CHECK(launches_of([&] { return x + 0.1 * random::normal(key, x.shape()); }) == 1);

  const auto draw = jit([](const Tensor& k) { return random::bits(k, {}); });
  CHECK(draw(key).item<std::uint32_t>() != draw(random::key(2)).item<std::uint32_t>());
  CHECK(draw.plan_count() == 1);
}

TEST_CASE("random ops refuse bad keys, dtypes and ranges") {
  const Tensor key = random::key(1);
  CHECK_ERROR(random::uniform(42, {3}), TypeError, "random::uniform", "random::key()", "int32[]");
  CHECK_ERROR(random::normal(key, {3}, DType::int32), TypeError, "random::normal", "int32");
  CHECK_ERROR(random::bits(key, {-3}), ShapeError, "random::bits", "-3");
  CHECK_ERROR(random::fold_in(key, 0.5), TypeError, "random::fold_in", "integer");
  CHECK_ERROR(random::uniform(key, {3}, 0, zeros({4})), ShapeError, "random::uniform", "float32[4]");
  CHECK_ERROR(random::integers(key, {3}, 5, 5), RangeError, "random::integers", "[5, 5)");
  CHECK_ERROR(random::integers(key, {3}, 0, 257, DType::uint8), RangeError, "[0, 257)", "uint8");
  CHECK_ERROR(random::integers(key, {3}, -1, 5, DType::uint8), RangeError, "[-1, 5)", "uint8");
  CHECK_ERROR(random::integers(key, {3}, 0, 2.5), TypeError, "random::integers", "float32");
}

}  // namespace
}  // namespace clkit::test
