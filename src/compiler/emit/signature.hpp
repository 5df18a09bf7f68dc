#pragma once

#include "compiler/emit/source_writer.hpp"
#include "compiler/kernel.hpp"
#include "compiler/plan.hpp"
#include "compiler/target.hpp"

namespace clkit::compiler {

/// Collects a kernel's parameters as its body asks for them. A buffer argument holds an ArrayId.
class Signature {
 public:
  Signature(DType index_dtype, Sizes sizes) : index_dtype_(index_dtype), sizes_(sizes) {}

  enum class Access : bool { read, write };

  std::string array(ArrayId array, DType dtype, Access access);
  Ref scalar(std::int64_t number, DType dtype);
  /// An extent, stride or offset: a parameter or a literal, as `Sizes` asks.
  std::string size(std::int64_t value);

  [[nodiscard]] DType index_dtype() const { return index_dtype_; }
  [[nodiscard]] const std::string& parameters() const { return parameters_; }
  [[nodiscard]] const std::vector<Argument>& arguments() const { return arguments_; }

 private:
  std::string parameter(const Argument& argument, const std::string& type, std::string_view stem);

  DType index_dtype_;
  Sizes sizes_;
  std::string parameters_;
  std::vector<Argument> arguments_;
};

}  // namespace clkit::compiler
