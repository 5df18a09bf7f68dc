#pragma once

#include <clkit/clkit.hpp>

#include <map>

#include "support/checks.hpp"

// Real NumPy as the reference. Expressions are Python, and may use `np` and the functions of reference.py.

namespace clkit::test {

inline constexpr std::array every_dtype{DType::boolean, DType::int8,    DType::int16,    DType::int32,
                                        DType::int64,   DType::uint8,   DType::uint16,   DType::uint32,
                                        DType::uint64,  DType::float16, DType::bfloat16, DType::float32,
                                        DType::float64};

/// Gives a value a name in later expressions.
void let(const std::string& name, const std::string& expression);

/// Makes `T` the name of `dtype` in later expressions.
void let_dtype(DType dtype);

/// An array that NumPy makes, and then knows as `name`. If `dtype` is bfloat16, float32 stands for it.
Tensor given(const std::string& name, const std::string& expression, DType dtype = DType::float32);

/// Checks that `actual` has the dtype, shape and values of `expected`.
void check_numpy(const std::string& expected, const Tensor& actual);

/// Tensors, by the expressions that they must equal.
using Expectations = std::map<std::string, Tensor>;

void check_numpy(const Expectations& expectations);

/// Checks what `make` returns. It runs as one jit plan, so that all of it costs one program.
void check_plan(const std::function<Expectations()>& make);

/// The kernels that it takes to compute the tensor that `make` returns.
std::size_t launches_of(const std::function<Tensor()>& make);

/// The programs that the default device has built, or loaded from the disk cache.
std::size_t programs_used();

}  // namespace clkit::test
