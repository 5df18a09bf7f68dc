#include "compiler/emit/signature.hpp"

#include <algorithm>

#include "compiler/emit/arithmetic.hpp"

namespace clkit::compiler {

std::string Signature::array(ArrayId array, DType dtype, Access access) {
  const bool reads = access == Access::read;
  const std::string type = detail::text("global {}{}* restrict", reads ? "const " : "", memory_type(dtype));
  return parameter({Argument::Kind::buffer, dtype, array}, type, reads ? "in" : "out");
}

Ref Signature::scalar(std::int64_t number, DType dtype) {
  return {parameter({Argument::Kind::scalar, dtype, number}, register_type(dtype), "c"), dtype};
}

std::string Signature::size(std::int64_t value) {
  if (sizes_ == Sizes::in_source || std::abs(value) <= 1) return literal(value, index_dtype_).text;
  return parameter({Argument::Kind::size, index_dtype_, value}, register_type(index_dtype_), "n");
}

std::string Signature::parameter(const Argument& argument, const std::string& type, std::string_view stem) {
  const auto place = std::ranges::find(arguments_, argument) - arguments_.begin();
  std::string name = detail::text("{}{}", stem, place);
  if (place == std::ssize(arguments_)) {
    arguments_.push_back(argument);
    parameters_ += detail::text("{}{} {}", place > 0 ? ", " : "", type, name);
  }
  return name;
}

}  // namespace clkit::compiler
