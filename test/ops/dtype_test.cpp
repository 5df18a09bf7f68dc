#include <sstream>

#include "numpy.hpp"

namespace clkit::test {
namespace {

TEST_CASE("tensors promote as in JAX") {
  // JAX's table with 64 bits enabled, in the order of DType. Its weak float for signed and uint64 is float64.
  std::istringstream table{R"(
      b   i8  i16 i32 i64 u8  u16 u32 u64 f16 bf  f32 f64
      i8  i8  i16 i32 i64 i16 i32 i64 f64 f16 bf  f32 f64
      i16 i16 i16 i32 i64 i16 i32 i64 f64 f16 bf  f32 f64
      i32 i32 i32 i32 i64 i32 i32 i64 f64 f16 bf  f32 f64
      i64 i64 i64 i64 i64 i64 i64 i64 f64 f16 bf  f32 f64
      u8  i16 i16 i32 i64 u8  u16 u32 u64 f16 bf  f32 f64
      u16 i32 i32 i32 i64 u16 u16 u32 u64 f16 bf  f32 f64
      u32 i64 i64 i64 i64 u32 u32 u32 u64 f16 bf  f32 f64
      u64 f64 f64 f64 f64 u64 u64 u64 u64 f16 bf  f32 f64
      f16 f16 f16 f16 f16 f16 f16 f16 f16 f16 f32 f32 f64
      bf  bf  bf  bf  bf  bf  bf  bf  bf  f32 bf  f32 f64
      f32 f32 f32 f32 f32 f32 f32 f32 f32 f32 f32 f32 f64
      f64 f64 f64 f64 f64 f64 f64 f64 f64 f64 f64 f64 f64)"};
  std::map<std::string, DType> named;
  for (const DType row : every_dtype) {
    for (const DType column : every_dtype) {
      std::string name;
      table >> name;
      if (row == DType::boolean) named[name] = column;
      CAPTURE(row);
      CAPTURE(column);
      CHECK(result_type(row, column) == named.at(name));
      CHECK((zeros({1}, row) * zeros({1}, column)).dtype() == named.at(name));
      CHECK(concat({zeros({1}, row), zeros({1}, column)}).dtype() == named.at(name));
    }
  }
}

TEST_CASE("host numbers take the dtype of the tensor beside them") {
  const auto of = [](DType dtype) { return zeros({1}, dtype); };
  CHECK((of(DType::float16) * 2.0).dtype() == DType::float16);
  CHECK((of(DType::float32) * 2.0).dtype() == DType::float32);
  CHECK((of(DType::uint8) + 1).dtype() == DType::uint8);
  CHECK((of(DType::boolean) + 1).dtype() == DType::int32);
  CHECK((of(DType::int16) * 0.5).dtype() == DType::float32);
  CHECK((of(DType::int64) * 0.5).dtype() == DType::float64);
  CHECK((of(DType::int32) / of(DType::int32)).dtype() == DType::float32);
  CHECK(stack({1, sum(of(DType::float16)), 2.5}).dtype() == DType::float16);
  CHECK((of(DType::float16) * tensor(2.0)).dtype() == DType::float64);
}

TEST_CASE("a host number keeps every digit that the tensor can hold") {
  const Tensor x = given("x", "sample(5, 'float64')");
  const Tensor bytes = given("small", "edges('uint8')");
  check_plan([&]() -> Expectations {
    return {{"x * 0.1", x * 0.1},
            {"small.astype(int) < 300", bytes < 300},
            {"small.astype(int) > -1", bytes > -1}};
  });
}

TEST_CASE("dtype queries agree with NumPy") {
  for (const DType dtype : every_dtype) {
    if (dtype == DType::bfloat16) continue;
    CAPTURE(dtype);
    let_dtype(dtype);
    std::vector<bool> is_safe;
    is_safe.reserve(every_dtype.size());
    for (const DType to : every_dtype) is_safe.push_back(can_cast(dtype, to));
    // Of NumPy's dtypes, bfloat16 holds those of one byte.
    check_numpy("[np.can_cast(T, to) if to != '-' else np.dtype(T).itemsize == 1 for to in '?bhilBHILe-fd']",
                tensor(is_safe));
    using enum DTypeKind;
    check_numpy(
        "[np.dtype(T).kind in kinds for kinds in ('b', 'i', 'u', 'iu', 'f', 'iuf')]",
        tensor({isdtype(dtype, boolean), isdtype(dtype, signed_integer), isdtype(dtype, unsigned_integer),
                isdtype(dtype, integral), isdtype(dtype, real_floating), isdtype(dtype, numeric)}));
    if (is_floating(dtype)) {
      const auto [bits, eps, least, most, smallest_normal] = finfo(dtype);
      check_numpy("[float(getattr(np.finfo(T), name)) for name in ('bits', 'eps', 'min', 'max', 'tiny')]",
                  tensor({static_cast<double>(bits), eps, least, most, smallest_normal}));
    } else if (is_integer(dtype)) {
      check_numpy("[np.iinfo(T).bits, np.iinfo(T).min]",
                  tensor<std::int64_t>({iinfo(dtype).bits, iinfo(dtype).min}));
      check_numpy("np.uint64(np.iinfo(T).max)", tensor(iinfo(dtype).max));
    }
  }
  CHECK(finfo(DType::bfloat16).max == bfloat16::from_bits(0x7f7f));
  CHECK(finfo(DType::bfloat16).eps == bfloat16::from_bits(0x3f81) - 1);
  check_numpy("[np.e, np.pi, np.inf, np.nan]",
              tensor({constants::e, constants::pi, constants::inf, constants::nan}));
  CHECK_ERROR(finfo(DType::int32), TypeError, "finfo", "int32");
  CHECK_ERROR(iinfo(DType::boolean), TypeError, "iinfo", "bool");
}

}  // namespace
}  // namespace clkit::test
