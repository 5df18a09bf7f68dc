#include "numpy.hpp"

namespace clkit::test {
namespace {

TEST_CASE("matmul agrees with NumPy for every rank") {
  const Tensor a = given("a", "sample((2, 1, 5, 37))");
  const Tensor b = given("b", "sample((3, 37, 19), seed=1)");
  const Tensor v = given("v", "sample(37, seed=2)");
  let("product", "lambda x, y: summed(np.matmul, x, y, steps=8)");
  check_plan([&]() -> Expectations {
    return {
        {"product(a, b)", matmul(a, b)},
        {"product(a, v)", matmul(a, v)},
        {"product(v, b)", matmul(v, b)},
        {"product(v, v)", matmul(v, v)},
        {"product(b[0].T, a[0, 0].T)", matmul(transpose(b[0]), transpose(a[0, 0]))},
        {"product(v[:, None], v[None])", matmul(v[Slice{}, newaxis], v[newaxis])},
        {"a[..., :0] @ b[:, :0]", matmul(a[ellipsis, Slice{0, 0}], b[Slice{}, Slice{0, 0}])},
        {"a[:0] @ b", matmul(a[Slice{0, 0}], b)},
        {"b.swapaxes(1, 2)", matrix_transpose(b)},
    };
  });
}

TEST_CASE("matmul keeps its dtype, wraps integers, and adds 16-bit floats in float32") {
  const Tensor a = given("a", "sample((3, 300), 'int8') * np.int8(13)");
  const Tensor h = given("h", "sample((3, 300), 'float16')");
  const Tensor d = given("d", "sample((3, 300), 'float64')");
  const auto gram = [](const Tensor& x) { return matmul(x, transpose(x)); };
  check_plan([&]() -> Expectations {
    return {
        {"a @ a.T", gram(a)},
        {"(a > 110) @ (a < -110).T", matmul(a > 110, transpose(a < -110))},
        {"a.astype('uint32') @ a.T", matmul(astype(a, DType::uint32), transpose(a))},
        {"summed(np.matmul, h, h.T, steps=8)", gram(h)},
        {"summed(np.matmul, d, d.T, steps=8)", gram(d)},
    };
  });
}

TEST_CASE("tensordot and vecdot agree with NumPy") {
  const Tensor a = given("a", "sample((2, 3, 4), 'int32')");
  const Tensor b = given("b", "sample((3, 4, 2), 'int32', 1)");
  check_plan([&]() -> Expectations {
    return {
        {"np.tensordot(a, b)", tensordot(a, b)},
        {"np.tensordot(a, b, 0)", tensordot(a, b, 0)},
        {"np.tensordot(b, a, 1)", tensordot(b, a, 1)},
        {"np.tensordot(a, b, ((2, 0), (1, 2)))", tensordot(a, b, {-1, 0}, {1, 2})},
        {"np.einsum('ijk,jk->ij', a, b[..., 0])", vecdot(a, b[ellipsis, 0])},
        {"np.einsum('ijk,jk->ik', a, b[..., 0])", vecdot(a, b[ellipsis, 0], -2)},
    };
  });
}

TEST_CASE("matmul with transposed operands, bias and activation is one kernel that stores no products") {
  const Tensor x = given("x", "sample((70, 64))");
  const Tensor w = given("w", "sample((48, 70), seed=1)");
  const Tensor bias = given("bias", "sample(48, seed=2)");
  const Device device = x.device();
  device.reset_peak();
  const std::size_t before = device.stats().bytes_in_use;
  Tensor y;
  CHECK(launches_of([&] { return y = relu(matmul(transpose(x), transpose(w)) + bias); }) == 1);
  CHECK(device.stats().peak_bytes - before < 2 * y.size() * sizeof(float));
  check_numpy("precise(lambda x, w: np.maximum(x.T @ w.T + bias, 0), x, w, slack=2e-4)", y);
}

TEST_CASE("products refuse shapes that do not fit") {
  const Tensor x = zeros({2, 3});
  CHECK_ERROR(matmul(x, zeros({4, 5})), ShapeError,
              "matmul: inner sizes differ: float32[2, 3] and float32[4, 5]");
  CHECK_ERROR(matmul(x, zeros({1, 5})), ShapeError, "inner sizes differ");
  CHECK_ERROR(matmul(x, 2), ShapeError, "matmul", "needs an axis");
  CHECK_ERROR(matmul(zeros({4, 2, 3}), zeros({5, 3, 2})), ShapeError,
              "float32[4, 2, 3] and float32[5, 3, 2]");
  CHECK_ERROR(matrix_transpose(zeros({3})), ShapeError, "matrix_transpose", "float32[3]");
  CHECK_ERROR(tensordot(x, x, 3), ShapeError, "tensordot", "3 axes");
  CHECK_ERROR(tensordot(x, x, 0, 1), ShapeError, "tensordot", "axes [0] of float32[2, 3]");
  CHECK_ERROR(vecdot(x, zeros({1})), ShapeError, "vecdot", "lengths differ");
}

}  // namespace
}  // namespace clkit::test
