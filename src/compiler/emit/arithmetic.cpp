#include "compiler/emit/arithmetic.hpp"

#include <algorithm>
#include <cmath>

#include "angles.cl.hpp"
#include "basics.cl.hpp"
#include "erf.cl.hpp"
#include "exponentials.cl.hpp"
#include "float_math.cl.hpp"
#include "integer_math.cl.hpp"
#include "logarithms.cl.hpp"
#include "matrix_units.cl.hpp"
#include "powers.cl.hpp"
#include "prelude.cl.hpp"
#include "support/format.hpp"

namespace clkit::compiler {
namespace {

using detail::text;
using graph::Op;

DType signed_twin(DType dtype) { return size_of(dtype) == 8 ? DType::int64 : DType::int32; }
DType unsigned_twin(DType dtype) { return size_of(dtype) == 8 ? DType::uint64 : DType::uint32; }

std::string_view code_for(Op op, DType dtype) {
  const graph::Code& code = graph::info(op).code;
  if (is_unsigned_integer(dtype) && !code.unsigned_integer.empty()) return code.unsigned_integer;
  return is_floating(dtype) || code.signed_integer.empty() ? code.floating : code.signed_integer;
}

/// True if the result is always a value of the operands' dtype.
bool needs_no_rounding(Op op) {
  return op == Op::select || op == Op::maximum || op == Op::minimum || op == Op::bitwise_and ||
         op == Op::bitwise_or || op == Op::bitwise_xor;
}

/// `expression`, of the type `from`, converted to the type `to`.
std::string convert(const std::string& expression, const std::string& from, const std::string& to) {
  return from == to ? expression : text("convert_{}({})", to, expression);
}

std::vector<std::string_view> helper_sources(HelperType::File file, DType dtype) {
  using namespace kernels;
  if (file == HelperType::File::vector_math)
    return {basics, exponentials, logarithms, powers, angles, kernels::erf};
  if (file == HelperType::File::matrix_units) return {matrix_units};
  return {is_floating(dtype) ? float_math : integer_math};
}

}  // namespace

std::string prelude(const HelperTypes& helpers) {
  std::string source{kernels::prelude};
  for (const auto& [dtype, lanes, file] : helpers) {
    source += text("#define T {}\n#define I {}\n#define U {}\n#define LANES {}\n#define BITS {}\n",
                   memory_type(dtype, lanes), memory_type(signed_twin(dtype), lanes),
                   memory_type(unsigned_twin(dtype), lanes), lanes > 1 ? std::to_string(lanes) : "",
                   8 * size_of(dtype));
    for (const std::string_view part : helper_sources(file, dtype)) source += part;
    source += "#undef T\n#undef I\n#undef U\n#undef LANES\n#undef BITS\n";
  }
  return source;
}

Ref literal(const Scalar& value, DType dtype) {
  const Scalar rounded = value.rounded_to(dtype);
  const double number = rounded.to_double();
  const bool is_wide = size_of(dtype) == 8;
  std::string source;
  if (!is_floating(dtype)) {
    // The lowest int is not a literal of its own type, so negative numbers are spelt as complements.
    const std::string suffix = std::string{is_unsigned_integer(dtype) ? "u" : ""} + (is_wide ? "l" : "");
    source = number < 0 ? text("(~{}{})", ~rounded.bits(), suffix)
                        : text("{}{}", static_cast<std::uint64_t>(rounded.bits()), suffix);
  } else if (std::isfinite(number)) {
    source = is_wide ? text("{}", number) : text("{}", static_cast<float>(number));
    if (source.find_first_of(".e") == std::string::npos) source += ".0";
    source = text("({}{})", source, is_wide ? "" : "f");
  } else {
    source = text("(({}){})", register_type(dtype),
                  std::isnan(number) ? "NAN"
                  : number < 0       ? "-INFINITY"
                                     : "INFINITY");
  }
  return {source, dtype};
}

Ref Arithmetic::apply(Op op, DType dtype, std::vector<Ref> operands) {
  if (op == Op::cast) return cast(operands[0], dtype);
  if (op == Op::bitcast) return bitcast(operands[0], dtype);

  const DType working = operands.back().dtype;
  if (op == Op::select) operands[0] = cast(operands[0], signed_twin(working));
  const int lanes = std::ranges::max(operands, {}, &Ref::lanes).lanes;
  for (Ref& operand : operands) operand = splat(operand, lanes);
  const int depth = depth_of(operands);
  const std::string result = source_of(op, operands, working, lanes);

  if (graph::info(op).typing == graph::Typing::comparison) {
    // True is 1 in a scalar, and all ones in a vector.
    if (lanes == 1) return writer_.define(dtype, 1, depth, result);
    const std::string mask =
        convert(text("({})", result), memory_type(signed_twin(working), lanes), register_type(dtype, lanes));
    return writer_.define(dtype, lanes, depth, mask + " & 1");
  }
  return needs_no_rounding(op) ? writer_.define(dtype, lanes, depth, result)
                               : narrow(result, dtype, lanes, depth);
}

Ref Arithmetic::cast(const Ref& x, DType dtype) {
  if (x.dtype == dtype) return x;
  if (dtype == DType::boolean) return apply(Op::not_equal, dtype, {x, literal(0, x.dtype)});
  const std::string from = register_type(x.dtype, x.lanes);
  const std::string to = register_type(dtype, x.lanes);
  if (from == to && result_type(x.dtype, dtype) == dtype) return {x.text, dtype, x.lanes, x.depth};

  std::string converted = convert(x.text, from, to);
  if (is_floating(x.dtype) && is_integer(dtype)) {
    // NumPy reaches 8 and 16 bits by way of int32, and so wraps what a cast of floats leaves open.
    const std::string first = size_of(dtype) < 4 ? register_type(DType::int32, x.lanes) : to;
    converted = convert(text("{0} == {0} ? {0} : ({1})0", x.text, from), from, first + "_sat");
    converted = convert(converted, first, to);
  } else if (x.dtype == DType::float64 && size_of(dtype) == 2) {
    converted = expand("round_to_odd_$T($0)", {&x, 1}, x.dtype, x.lanes);
  }
  return narrow(converted, dtype, x.lanes, x.depth);
}

Ref Arithmetic::custom(const std::string& expression, std::span<const Ref> operands) {
  const DType dtype = operands[0].dtype;
  const std::string type = register_type(dtype);
  const auto listed = [&](const auto& item) {
    std::string list;
    for (std::size_t i = 0; i < operands.size(); ++i) list += (i > 0 ? ", " : "") + item(i);
    return list;
  };
  const std::string definition =
      text("({}) {{\n  typedef {} T;\n  return ({});\n}}\n",
           listed([&](std::size_t i) { return type + ' ' + "xyzw"[i]; }), type, expression);
  const std::string name = text("custom_{:x}", std::hash<std::string>{}(definition));
  functions_.insert(text("\nstatic {} {}{}", type, name, definition));

  const int lanes = std::ranges::max(operands, {}, &Ref::lanes).lanes;
  std::string calls;
  for (int lane = 0; lane < lanes; ++lane) {
    calls += text("{}{}({})", lane > 0 ? ", " : "", name,
                  listed([&](std::size_t i) { return lane_of(operands[i], lane).text; }));
  }
  const std::string result = text("({})({})", register_type(dtype, lanes), calls);
  if (dtype == DType::boolean)
    return cast(writer_.define(DType::int32, lanes, depth_of(operands), result), dtype);
  return narrow(result, dtype, lanes, depth_of(operands));
}

Ref Arithmetic::bitcast(const Ref& x, DType dtype) {
  return decode(text("as_{}({})", memory_type(dtype, x.lanes), encode(x)), dtype, x.lanes, x.depth);
}

Ref Arithmetic::splat(const Ref& x, int lanes) {
  if (x.lanes == lanes) return x;
  return writer_.define(x.dtype, lanes, x.depth, text("({})({})", register_type(x.dtype, lanes), x.text));
}

Ref Arithmetic::decode(const std::string& bits, DType dtype, int lanes, int depth) {
  std::string value = convert(bits, memory_type(dtype, lanes), register_type(dtype, lanes));
  // Oclgrind's min of a vector and a scalar is right only in the first lane.
  if (dtype == DType::boolean) value = text("min({}, ({})1)", value, register_type(dtype, lanes));
  if (is_floating(dtype) && size_of(dtype) == 2)
    value = expand(text("from_{}_$T(", to_string(dtype)), {}, dtype, lanes) + bits + ")";
  return writer_.define(dtype, lanes, depth, value);
}

std::string Arithmetic::encode(const Ref& x) {
  if (const auto known = encodings_.find(x.text); known != encodings_.end() && size_of(x.dtype) == 2)
    return known->second;
  if (is_floating(x.dtype) && size_of(x.dtype) == 2)
    return expand(text("to_{}_$T($0)", to_string(x.dtype)), {&x, 1}, x.dtype, x.lanes);
  return convert(x.text, register_type(x.dtype, x.lanes), memory_type(x.dtype, x.lanes));
}

Ref Arithmetic::narrow(const std::string& expression, DType dtype, int lanes, int depth) {
  Ref wide = writer_.define(dtype, lanes, depth, expression);
  if (size_of(dtype) >= 4) return wide;
  if (is_floating(dtype)) {
    const std::string bits = encode(wide);
    Ref rounded = decode(bits, dtype, lanes, depth);
    encodings_[rounded.text] = bits;
    return rounded;
  }
  if (dtype == DType::boolean) return writer_.define(dtype, lanes, depth, wide.text + " & 1");
  // Only a conversion to unsigned is sure to wrap. Given shifts or masks instead, LLVM would keep the
  // arithmetic around them in 32 bits.
  const std::string wrapped =
      text("as_{}(convert_{}({}))", memory_type(dtype, lanes),
           memory_type(size_of(dtype) == 1 ? DType::uint8 : DType::uint16, lanes), wide.text);
  return decode(wrapped, dtype, lanes, depth);
}

std::string Arithmetic::source_of(Op op, std::span<const Ref> operands, DType dtype, int lanes) {
  const std::string_view function = graph::info(op).code.on_cpu;
  if (function.empty() || style_ != Target::Style::cpu || !is_floating(dtype))
    return expand(code_for(op, dtype), operands, dtype, lanes);
  helpers_.insert({register_dtype(dtype), lanes, HelperType::File::vector_math});
  return text("{}_{}", function, register_type(dtype, lanes)) +
         expand(operands.size() == 1 ? "($0)" : "($0, $1)", operands, dtype, lanes);
}

std::string Arithmetic::expand(std::string_view code, std::span<const Ref> operands, DType dtype, int lanes) {
  std::string source;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i] != '$') {
      source += code[i];
      continue;
    }
    const char key = code[++i];
    if (key == 'T' && source.ends_with('_') && !source.ends_with("as_"))
      helpers_.insert({register_dtype(dtype), lanes});
    source += key == 'T'   ? register_type(dtype, lanes)
              : key == 'U' ? memory_type(unsigned_twin(dtype), lanes)
              : key == 'N' ? std::to_string(8 * size_of(dtype))
                           : operands[key - '0'].text;
  }
  return source;
}

}  // namespace clkit::compiler
