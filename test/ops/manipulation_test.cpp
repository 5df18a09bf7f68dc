#include <numeric>

#include "numpy.hpp"

namespace clkit::test {
namespace {

TEST_CASE("rearranging agrees with NumPy") {
  const Tensor x = given("x", "sample((3, 1, 4, 5))");
  const Tensor none = given("none", "sample((2, 0), 'int8')");
  check_plan([&]() -> Expectations {
    return {
        {"x.reshape(-1, 6)", reshape(x, {-1, 6})},
        {"x.T", transpose(x)},
        {"x.transpose(2, 0, 3, 1)", permute_dims(x, {2, 0, -1, 1})},
        {"np.moveaxis(x, (0, 3), (2, 0))", moveaxis(x, {0, -1}, {2, 0})},
        {"np.expand_dims(x, (0, -1))", expand_dims(x, {0, -1})},
        {"x.squeeze()", squeeze(x)},
        {"x[None].squeeze(2)", squeeze(x[newaxis], 2)},
        {"np.broadcast_to(x, (3, 2, 4, 5))", broadcast_to(x, {3, 2, 4, 5})},
        {"np.broadcast_arrays(x[0], x[..., :1])[0]", broadcast_arrays({x[0], x[ellipsis, Slice{0, 1}]})[0]},
        {"np.flip(x)", flip(x)},
        {"np.flip(x, (0, 2))", flip(x, {0, 2})},
        {"np.roll(x, 7)", roll(x, 7)},
        {"np.roll(x, -11, (0, 3))", roll(x, -11, {0, 3})},
        {"np.roll(x, (1, -2), (2, 3))", roll(x, {1, -2}, {2, 3})},
        {"np.roll(x, -2**63 % 5, 3)", roll(x, INT64_MIN, 3)},
        {"np.repeat(x, 2)", repeat(x, 2)},
        {"np.repeat(x, 2, -2)", repeat(x, 2, -2)},
        {"np.repeat(x, 0, 0)", repeat(x, 0, 0)},
        {"np.tile(x, (2, 1))", tile(x, {2, 1})},
        {"np.tile(x[0, 0], (2, 1, 3))", tile(x[0, 0], {2, 1, 3})},
        {"np.flip(np.roll(none.T, 1, 0))", flip(roll(transpose(none), 1, 0))},
        {"np.tile(none, (2, 2))", tile(none, {2, 2})},
    };
  });
  CHECK(broadcast_shapes({{3, 1}, {}, {2, 1, 4}}) == Shape{2, 3, 4});
  CHECK(broadcast_shapes({}) == Shape{});
}

TEST_CASE("joining and padding agree with NumPy") {
  const Tensor x = given("x", "sample((3, 21))");
  const Tensor y = given("y", "sample((3, 2), 'int16')");
  const Tensor none = given("none", "sample((3, 0))");
  check_plan([&]() -> Expectations {
    return {
        {"np.concatenate([x, none, y, -x], 1)", concat({x, none, y, -x}, -1)},
        {"np.concatenate([y, y, y])", concat(std::vector{y, y, y})},
        {"np.concatenate([x, y], None)", concat({x, y}, std::nullopt)},
        {"np.concatenate([none, none])", concat({none, none})},
        {"np.stack([x, -x, abs(x)], -1)", stack({x, -x, abs(x)}, -1)},
        {"np.stack([y > 0, y < 0])", stack({y > 0, y < 0})},
        {"x[:, 20]", unstack(x, 1).back()},
        {"x", stack(unstack(x))},
        {"np.pad(y, 1)", pad(y, {{1, 1}})},
        {"np.pad(x, ((0, 2), (3, 1)), constant_values=-np.inf)", pad(x, {{0, 2}, {3, 1}}, -constants::inf)},
        {"np.pad(none, 1, constant_values=2)", pad(none, {{1, 1}}, 2)},
        {"np.pad(y, (5, 7), 'edge')", pad(y, {{5, 7}}, PadMode::edge)},
        {"np.pad(y, (5, 7), 'reflect')", pad(y, {{5, 7}}, PadMode::reflect)},
        {"np.pad(y, (2, 1), 'wrap')", pad(y, {{2, 1}}, PadMode::wrap)},
        {"np.pad(y[:1], (2, 1), 'reflect')", pad(y[Slice{0, 1}], {{2, 1}}, PadMode::reflect)},
    };
  });
}

TEST_CASE("a thousand tensors are joined by few kernels and programs") {
  constexpr int count = 1000;
  std::vector<int> all(std::size_t{3} * count);
  std::ranges::iota(all, 0);
  std::vector<Tensor> parts;
  for (std::size_t i = 0; i < all.size(); i += 3) parts.push_back(tensor(std::span{all}.subspan(i, 3)));
  const std::size_t before = programs_used();
  Tensor joined;
  CHECK(launches_of([&] { return joined = stack(parts); }) < count / 6);
  CHECK(programs_used() - before < 8);
  CHECK(joined.shape() == Shape{count, 3});
  CHECK(joined.to_vector<int>() == all);

  parts[900] = zeros({3, 1}, DType::int32);
  CHECK_ERROR(concat(parts), ShapeError, "tensor 900 is int32[3, 1]");
}

TEST_CASE("a long list is converted once, to the dtype that all of it promotes to") {
  // float16 would round the integer.
  std::vector<Tensor> parts(17, tensor<int>({2049}));
  parts[1] = tensor({half{1}});
  parts[16] = tensor<float>({2});
  check_numpy("np.float32([2049, 1] + [2049] * 14 + [2])", jit([&] { return concat(parts); })());
}

TEST_CASE("a stencil is one kernel, by rolls, slices or padding") {
  const Tensor u = given("u", "sample((40, 50), 'int32')");
  Tensor next;
  CHECK(launches_of([&] {
          return next = roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1) - 4 * u;
        }) == 1);
  check_numpy("np.roll(u, 1, 0) + np.roll(u, -1, 0) + np.roll(u, 1, 1) + np.roll(u, -1, 1) - 4 * u", next);

  const Slice inner{1, -1};
  CHECK(launches_of([&] {
          return next = slice_update(u, {inner, inner}, u[Slice{2}, inner] + u[inner, Slice{0, -2}]);
        }) == 1);
  check_numpy("assigned(u, np.s_[1:-1, 1:-1], u[2:, 1:-1] + u[1:-1, :-2])", next);

  CHECK(launches_of([&] { return next = pad(u * 2, {{1, 1}})[Slice{2}, inner] - u; }) == 1);
  check_numpy("np.pad(u * 2, 1)[2:, 1:-1] - u", next);
}

TEST_CASE("manipulation refuses axes and shapes that do not fit") {
  const Tensor x = zeros({2, 3});
  CHECK_ERROR(reshape(x, {4, -1}), ShapeError, "reshape", "float32[2, 3]", "[4, -1]");
  CHECK_ERROR(permute_dims(x, {0, 0}), ShapeError, "permute_dims", "twice");
  CHECK_ERROR(flip(x, 2), ShapeError, "flip", "no axis 2");
  CHECK_ERROR(squeeze(x, 1), ShapeError, "squeeze", "axis 1", "float32[2, 3]");
  CHECK_ERROR(moveaxis(x, {0, 1}, 0), ShapeError, "moveaxis", "2 axes", "1 places");
  CHECK_ERROR(roll(x, {1, 2}, 0), ShapeError, "roll", "2 shifts");
  CHECK_ERROR(repeat(x, -1), RangeError, "repeat", "-1");
  CHECK_ERROR(tile(x, {INT64_MAX}), ShapeError, "tile", "2^58");
  CHECK_ERROR(broadcast_arrays({x, zeros({4})}), ShapeError, "broadcast_arrays", "[2, 3]", "[4]");
  CHECK_ERROR(concat(std::vector<Tensor>{}), ShapeError, "concat", "at least one");
  CHECK_ERROR(concat({x, x, zeros({2, 4})}), ShapeError, "concat", "float32[2, 3]",
              "tensor 2 is float32[2, 4]");
  CHECK_ERROR(stack({x, zeros({3})}), ShapeError, "stack", "tensor 1 is float32[3]");
  CHECK_ERROR(unstack(x, 2), ShapeError, "unstack", "no axis 2");
  CHECK_ERROR(pad(x, {{-1, 0}}), RangeError, "pad", "-1");
  CHECK_ERROR(pad(x, {{1, 1}, {1, 1}, {1, 1}}), ShapeError, "pad", "3 widths");
  CHECK_ERROR(pad(zeros({2}, DType::int8), {{1, 1}}, 0.5), TypeError, "pad", "int8");
  CHECK_ERROR(pad(zeros({0}), {{1, 1}}, PadMode::edge), ShapeError, "pad", "no elements");
}

}  // namespace
}  // namespace clkit::test
