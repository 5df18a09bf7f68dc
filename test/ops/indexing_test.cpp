#include "numpy.hpp"

namespace clkit::test {
namespace {

TEST_CASE("subscripts agree with NumPy") {
  const Tensor x = given("x", "sample((3, 4, 20))");
  check_plan([&]() -> Expectations {
    return {
        {"x[-1]", x[-1]},
        {"x[2, 3, 19]", x[std::size_t{2}, 3, 19]},
        {"x[1:]", x[Slice{1}]},
        {"x[0, 1:-1, ::3]", x[0, Slice{1, -1}, Slice{.step = 3}]},
        {"x[..., ::-1]", x[ellipsis, Slice{.step = -1}]},
        {"x[None, 1, ..., None, -2]", x[newaxis, 1, ellipsis, newaxis, -2]},
        {"x[0, 0, 0, ...]", x[0, 0, 0, ellipsis]},
        {"x[-9:9, :-9:-2, 17:2:-4]", x[Slice{-9, 9}, Slice{.stop = -9, .step = -2}, Slice{17, 2, -4}]},
        {"x[2:1]", x[Slice{2, 1}]},
        {"x[::-9]", x[Slice{INT64_MAX, INT64_MIN, INT64_MIN}]},
        {"x[:, 2]", x[std::vector<Subscript>{Slice{}, 2}]},
    };
  });
}

TEST_CASE("every slice of a short axis has NumPy's elements" * ON_REQUEST("soak")) {
  const Tensor x = given("x", "np.arange(5, dtype='int32')");
  const std::vector<std::optional<std::int64_t>> bounds{std::nullopt, -7, -5, -2, -1, 0, 1, 4, 5, 7};
  let("bounds", "[None, -7, -5, -2, -1, 0, 1, 4, 5, 7]");
  std::vector<int> picked;
  std::vector<std::int64_t> counts;
  for (const std::int64_t step : {-3, -1, 1, 2}) {
    for (const auto start : bounds) {
      for (const auto stop : bounds) {
        const std::vector<int> part = x[Slice{start, stop, step}].to_vector<int>();
        picked.append_range(part);
        counts.push_back(std::ssize(part));
      }
    }
  }
  let("parts", "[x[a:b:step] for step in (-3, -1, 1, 2) for a in bounds for b in bounds]");
  check_numpy({{"np.concatenate(parts)", tensor(picked)}, {"[len(part) for part in parts]", tensor(counts)}});
}

TEST_CASE("tensors of indices agree with NumPy") {
  const Tensor x = given("x", "sample((3, 4, 20))");
  const Tensor i = given("i", "np.int8([[0], [-1]])");
  const Tensor j = given("j", "np.uint32([2, 0, 1])");
  const Tensor k = given("k", "sample((3, 1, 19), 'int64')");
  const Tensor none = given("none", "np.int32([])");
  check_plan([&]() -> Expectations {
    return {
        {"x[i]", x[i]},
        {"x[i, j]", x[i, j]},
        {"x[:, i, j + 5]", x[Slice{}, i, j + 5]},
        {"x[i, 1:, j]", x[i, Slice{1}, j]},
        {"x[1, :, j]", x[1, Slice{}, j]},
        {"x[None, j, 2]", x[newaxis, j, 2]},
        {"x[j[0]]", x[j[0]]},
        {"x.take(k)", take(x, k)},
        {"x.take(i, 1)", take(x, i, -2)},
        {"x.take(-3, 2)", take(x, -3, 2)},
        {"x.take(j, 2)", take(x, astype(j, DType::uint64), 2)},
        {"x.take(none, 0)", take(x, none, 0)},
        {"x[:0].take(none, 0)", take(x[Slice{0, 0}], none, 0)},
        {"np.take_along_axis(x, k, -1)", take_along_axis(x, k)},
        {"np.take_along_axis(x[:1], k, -1)", take_along_axis(x[Slice{0, 1}], k)},
    };
  });
}

TEST_CASE("updates agree with NumPy's assignments") {
  const Tensor x = given("x", "sample((4, 20))");
  const Tensor row = given("row", "sample(7, 'int8')");
  const Tensor start = given("start", "np.array(-9, 'int16')");
  check_plan([&]() -> Expectations {
    return {
        {"assigned(x, np.s_[1, -2], 0.5)", slice_update(x, {1, -2}, 0.5)},
        {"assigned(x, np.s_[1:3, ::3], row)", slice_update(x, {Slice{1, 3}, Slice{.step = 3}}, row)},
        {"assigned(x, np.s_[..., 18:4:-2], row)", slice_update(x, {ellipsis, Slice{18, 4, -2}}, row)},
        {"assigned(x, np.s_[::-1], x)", slice_update(x, Slice{.step = -1}, x)},
        {"assigned(x, np.s_[3:1], 0)", slice_update(x, Slice{3, 1}, 0)},
        {"x[:, 11:]", dynamic_slice(x, start, 9, 1)},
        {"x[1:3]", dynamic_slice(x, start + 10, 2)},
        {"x[:0]", dynamic_slice(x, start, 0)},
        {"assigned(x, np.s_[:, 11:18], row)", dynamic_slice_update(x, start, row[newaxis], 1)},
        {"assigned(x, 3, x[0])", dynamic_slice_update(x, start + 12, x[Slice{0, 1}])},
    };
  });
}

TEST_CASE("an index out of range is a RangeError on every read of the result and of what follows from it") {
  const Tensor x = tensor<float>({1, 2, 3});
  const auto check_refused = [](const Tensor& result, std::string_view call, std::string_view index) {
    CHECK_ERROR(result.to_vector<float>(), RangeError, call, index);
    CHECK_ERROR(result.to_vector<float>(), RangeError, call, index);
    CHECK_ERROR((result + result).to_vector<float>(), RangeError, call, index);
  };
  check_refused(take(x, tensor<int>({0, 3})), "take", "3");
  check_refused(take(x, tensor<int>({-4, 0})), "take", "-4");
  check_refused(x[tensor<int>({0, INT32_MAX})], "operator[]", "2147483647");
  // As an int64 this would be -1.
  check_refused(take_along_axis(x, tensor<std::uint64_t>({0, UINT64_MAX})), "take_along_axis", "");
  check_refused(dynamic_slice(x, tensor(2), 2), "dynamic_slice", "3");
  check_refused(dynamic_slice(x, tensor(-1), 2), "dynamic_slice", "3");
  check_refused(dynamic_slice(x, tensor(-4), 2), "dynamic_slice", "-4");
  check_refused(dynamic_slice_update(x, tensor(2), x[Slice{1}]), "dynamic_slice_update", "3");
  CHECK(take(x, tensor<int>({-3, 2})).to_vector<float>() == std::vector<float>{1, 3});
}

TEST_CASE("indexing a temporary extends its expression") {
  const Tensor x = given("x", "sample((100, 100), 'int32')");
  Tensor result;
  CHECK(launches_of([&] { return result = (x * x)[Slice{}, 3] + (x + 1)[7]; }) == 1);
  check_numpy("(x * x)[:, 3] + (x + 1)[7]", result);
}

TEST_CASE("a new index needs no new program") {
  Tensor x = tensor(std::vector<int>(50));
  const auto write = [&](int from, int to) {
    for (int i = from; i < to; ++i) x = slice_update(x, i, x[i - 1] + i).block_until_ready();
  };
  write(1, 10);
  const std::size_t before = programs_used();
  write(10, 40);
  CHECK(programs_used() == before);
  CHECK(x.to_vector<int>()[39] == 39 * 40 / 2);
}

TEST_CASE("indexing refuses subscripts that do not fit") {
  const Tensor x = zeros({2, 3});
  const Tensor i = zeros({4}, DType::int32);
  CHECK_ERROR((x[0, 3]), RangeError, "operator[]", "index 3", "axis 1", "float32[2, 3]");
  CHECK_ERROR(x[SIZE_MAX], RangeError, "axis 0");
  CHECK_ERROR((x[0, 0, 0]), ShapeError, "3 subscripts", "float32[2, 3]");
  CHECK_ERROR((x[ellipsis, ellipsis]), ShapeError, "ellipsis");
  CHECK_ERROR(x[Slice{.step = 0}], RangeError, "step of 0");
  CHECK_ERROR(take(x, x), TypeError, "take", "integers", "float32[2, 3]");
  CHECK_ERROR(take(zeros({0}), i), RangeError, "take", "empty axis");
  CHECK_ERROR(take_along_axis(x, i), ShapeError, "take_along_axis", "int32[4]", "float32[2, 3]");
  CHECK_ERROR(slice_update(x, 0, zeros({4})), ShapeError, "slice_update", "float32[4]", "[3]");
  CHECK_ERROR(slice_update(i, 0, 0.5), TypeError, "slice_update", "int32[4]");
  CHECK_ERROR(slice_update(x, i, 0), TypeError, "slice_update", "scatter_add");
  CHECK_ERROR(dynamic_slice(x, i, 1), ShapeError, "dynamic_slice", "0-d");
  CHECK_ERROR(dynamic_slice(x, 0, 3), RangeError, "dynamic_slice", "3 elements");
  CHECK_ERROR(dynamic_slice_update(x, 0, zeros({3})), ShapeError, "dynamic_slice_update", "rank");
}

}  // namespace
}  // namespace clkit::test
