#include "numpy.hpp"

namespace clkit::test {
namespace {

TEST_CASE("fills and ranges agree with NumPy") {
  const Tensor x = given("x", "sample((2, 3), 'int16')");
  check_plan([&]() -> Expectations {
    return {
        {"np.zeros((4, 0), 'float32')", zeros({4, 0})},
        {"np.ones((), bool)", ones({}, DType::boolean)},
        {"np.zeros((2, 3), 'float32')", empty({2, 3})},
        {"np.full((2, 3), -7, 'int32')", full({2, 3}, -7)},
        {"np.full(6, 2**64 - 1, 'uint64')", full({6}, UINT64_MAX)},
        {"np.full_like(x, 5)", full_like(x, 5)},
        {"np.zeros_like(x)", zeros_like(x)},
        {"np.ones_like(x, 'float16')", ones_like(x, DType::float16)},
        {"np.zeros_like(x, 'uint8')", empty_like(x, DType::uint8)},
        {"np.arange(6, dtype='int32')", arange(6)},
        {"np.arange(5, 5, dtype='int32')", arange(5, 5)},
        {"np.arange(9, -9, -4, 'int8')", arange(9, -9, -4, DType::int8)},
        {"np.arange(256).astype('uint8')", arange(256, DType::uint8)},
        {"np.arange(1, 2.5, 0.25, 'float32')", arange(1, 2.5, 0.25)},
        {"Near(np.arange(0, 1, 0.1), 'float64', 1)", arange(0, 1, 0.1, DType::float64)},
        {"2**63 - 4 + np.arange(3)", arange(INT64_MAX - 3, INT64_MAX)},
    };
  });
}

TEST_CASE("grids and triangles agree with NumPy") {
  const Tensor x = given("x", "np.where(sample((2, 4, 5)) > 4, np.float32('nan'), sample((2, 4, 5)))");
  const std::vector lines{given("a", "sample(2)"), given("b", "sample(3, 'int8')"), given("c", "sample(4)")};
  check_plan([&]() -> Expectations {
    return {
        {"Near(np.linspace(-0.3, 7.1, 23), 'float32', 1, 1e-7)", linspace(-0.3, 7.1, 23)},
        {"np.float32([-0.3, 7.1])", linspace(-0.3, 7.1, 23)[Slice{.step = 22}]},
        {"Near(np.linspace(0.1, 0.9, 7, False), 'float64', 2)",
         linspace(0.1, 0.9, 7, Endpoint::excluded, DType::float64)},
        {"np.linspace(2, 3, 1, dtype='float16')", linspace(2, 3, 1, DType::float16)},
        {"np.linspace(2, 3, 0, dtype='float32')", linspace(2, 3, 0)},
        {"np.eye(4, dtype='float32')", eye(4)},
        {"np.eye(4, 5, -1, bool)", eye(4, 5, -1, DType::boolean)},
        {"np.zeros((4, 5), 'float32')", eye(4, 5, INT64_MIN)},
        {"np.tril(x)", tril(x)},
        {"np.triu(x, 2)", triu(x, 2)},
        {"x", tril(x, INT64_MAX)},
        {"np.meshgrid(a, b, c)[0]", meshgrid(lines)[0]},
        {"np.meshgrid(a, b, c)[1]", meshgrid(lines)[1]},
        {"np.meshgrid(a, b, c)[2]", meshgrid(lines)[2]},
        {"np.meshgrid(a, b, c, indexing='ij')[0]", meshgrid(lines, Indexing::ij)[0]},
    };
  });
}

TEST_CASE("creation refuses what cannot be made") {
  CHECK_ERROR(zeros({2, -1}), ShapeError, "zeros", "[2, -1]");
  CHECK_ERROR(full({2}, 300, DType::uint8), RangeError, "full", "300", "uint8");
  CHECK_ERROR(arange(0, 5, 0), RangeError, "arange", "steps of 0");
  CHECK_ERROR(arange(257, DType::uint8), RangeError, "arange", "uint8");
  CHECK_ERROR(arange(-1, 3, 1, DType::uint64), RangeError, "arange", "uint64");
  CHECK_ERROR(linspace(0, 1, -2), ShapeError, "linspace", "-2");
  CHECK_ERROR(linspace(0, 1, 2, DType::int32), TypeError, "linspace", "int32");
  CHECK_ERROR(eye(-1), ShapeError, "eye", "-1");
  CHECK_ERROR(tril(zeros({3})), ShapeError, "tril", "float32[3]");
  CHECK_ERROR(meshgrid({zeros({2, 2})}), ShapeError, "meshgrid", "float32[2, 2]");
  CHECK_ERROR(ones_like(Tensor{}), ReleasedError, "ones_like");
}

}  // namespace
}  // namespace clkit::test
