#pragma once

#include <clkit/tensor/scalar.hpp>

#include <set>

#include "compiler/emit/source_writer.hpp"
#include "graph/op.hpp"

namespace clkit::compiler {

/// The register types, as dtype and lanes, for which a program needs the functions of kernels/.
using HelperTypes = std::set<std::pair<DType, int>>;

/// The source that goes ahead of a program's kernels.
std::string prelude(const HelperTypes& helpers);

/// A number of `dtype`, as source.
Ref literal(const Scalar& value, DType dtype);

/// Writes elementwise primitives. A result is always a value of its dtype, so that fusing changes nothing:
/// a narrow dtype is wrapped or rounded after each step, although its register is wider.
class Arithmetic {
 public:
  Arithmetic(SourceWriter& writer, HelperTypes& helpers) : writer_(writer), helpers_(helpers) {}

  /// Any elementwise primitive whose result has `dtype`.
  Ref apply(graph::Op op, DType dtype, std::vector<Ref> operands);
  Ref cast(const Ref& x, DType dtype);
  /// The user's expression of `x`, `y`, `z` and `w`. It is written for scalars, so each lane calls it.
  Ref custom(const std::string& expression, std::span<const Ref> operands);
  /// `x` in every lane, if it is a scalar.
  Ref splat(const Ref& x, int lanes);

  /// The value of `dtype` that `bits`, an expression of its memory type, stands for.
  Ref decode(const std::string& bits, DType dtype, int lanes, int depth);
  /// `x` as an expression of its memory type.
  std::string encode(const Ref& x);

  /// The functions that `custom` has called.
  [[nodiscard]] const std::set<std::string>& functions() const { return functions_; }

 private:
  Ref bitcast(const Ref& x, DType dtype);
  /// Defines the value of `dtype` that is nearest to, or wraps, an expression of its register type.
  Ref narrow(const std::string& expression, DType dtype, int lanes, int depth);
  std::string expand(std::string_view code, std::span<const Ref> operands, DType dtype, int lanes);

  SourceWriter& writer_;
  HelperTypes& helpers_;
  std::set<std::string> functions_;
};

}  // namespace clkit::compiler
