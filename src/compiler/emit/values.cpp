#include <algorithm>

#include "compiler/emit/emitter.hpp"

namespace clkit::compiler {

using detail::text;
using graph::Op;

Ref Emitter::value(ValueId id, const Copies& copies) {
  const Value& value = kernel_.values[id];
  std::string name = key('v', id, value.variables, copies);
  if (const Ref* known = writer_.recall(name)) return *known;

  const auto compute = [&]() -> Ref {
    if (kept_arrays_.contains(id)) return kept_value(id, copies);
    if (value.op == Op::input) return load(value, copies);
    if (value.op == Op::scalar) return signature_.scalar(value.source, value.dtype);
    if (value.op == Op::constant) return literal(Scalar::from_bits(value.dtype, value.source), value.dtype);
    if (value.op == Op::iota) return arithmetic_.cast(index(value.index, copies, all_lanes), value.dtype);
    if (value.is_reduction()) return unrolled_reduction(value, copies);
    if (value.op == Op::repeated) return repeated(value, copies);
    std::vector<Ref> operands;
    operands.reserve(value.operands.size());
    for (const ValueId operand : value.operands) operands.push_back(this->value(operand, copies));
    if (graph::info(value.op).kind == graph::Kind::view) return operands[0];
    if (value.op == Op::custom) return arithmetic_.custom(value.node->details->text, operands);
    return arithmetic_.apply(value.op, value.dtype, std::move(operands));
  };
  return writer_.remember(std::move(name), compute());
}

Ref Emitter::index(const Index& index, const Copies& copies, Lane lane) {
  const DType dtype = signature_.index_dtype();
  const auto scaled = [&](const std::string& term, std::int64_t factor) {
    return factor == 1 ? term : text("{} * {}", term, signature_.size(factor));
  };
  // Offsets within a tile come last, where they can become part of an address.
  std::vector<Ref> parts;
  std::vector<Ref> offsets;
  if (index.constant != 0) parts.push_back({signature_.size(index.constant), dtype});
  for (const auto& [id, factor] : index.terms) {
    Ref part = is_variable(id) ? start(id, copies) : atom(id, copies, lane);
    if (part.text != literal(0, dtype).text)
      parts.push_back({scaled(part.text, factor), dtype, part.lanes, part.depth});
    if (!is_variable(id)) continue;

    const int lanes = schedule_[id].lanes;
    const int within = offset(id, copies) + (lanes > 1 ? lane.value_or(0) : 0);
    if (within != 0) offsets.push_back({scaled(literal(within, dtype).text, factor), dtype});
    if (lanes > 1 && !lane)
      offsets.push_back(
          {scaled(text("LANE_NUMBERS_{}({})", lanes, register_type(dtype, lanes)), factor), dtype, lanes});
  }
  parts.append_range(offsets);

  if (parts.empty()) return literal(0, dtype);
  Ref sum = define_index(parts[0].lanes, parts[0].depth, parts[0].text);
  for (const Ref& part : std::span{parts}.subspan(1)) {
    sum = define_index(std::max(sum.lanes, part.lanes), std::max(sum.depth, part.depth),
                       sum.text + " + " + part.text);
  }
  return sum;
}

Ref Emitter::atom(AtomId id, const Copies& copies, Lane lane) {
  const VariableSet variables = kernel_.atom_variables[id];
  std::string name =
      key(lane && lanes_of(variables) > 1 ? static_cast<char>('A' + *lane) : 'a', id, variables, copies);
  if (const Ref* known = writer_.recall(name)) return *known;

  const Atom& atom = kernel_.space[id];
  Ref x = atom.kind == Atom::Kind::value ? value(atom.value, copies) : index(atom.operand, copies, lane);
  if (lane) x = lane_of(x, *lane);
  std::string result;
  if (atom.kind == Atom::Kind::quotient || atom.kind == Atom::Kind::remainder) {
    const bool divides = atom.kind == Atom::Kind::quotient;
    const std::string size = signature_.size(divides ? atom.divisor : atom.extent);
    const std::string type = register_type(x.dtype, x.lanes);
    result = !divides && kernel_.space.range(atom.operand).most < 2 * atom.extent
                 ? text("{0} < {1} ? {0} : {0} - {1}", x.text, size)
                 : text("as_{0}(as_u{0}({1}) {2} (u{3}){4})", type, x.text, divides ? '/' : '%',
                        register_type(x.dtype), size);
  } else {
    // The wider of the two types holds both the number and the bound.
    x = arithmetic_.cast(x, result_type(x.dtype, signature_.index_dtype()));
    result = text("convert_{0}(clamp({1}, ({2})0, ({2})({3} - 1)))",
                  register_type(signature_.index_dtype(), x.lanes), x.text, register_type(x.dtype, x.lanes),
                  signature_.size(atom.extent));
  }
  return writer_.remember(std::move(name), define_index(x.lanes, x.depth, result));
}

Ref Emitter::define_index(int lanes, int depth, const std::string& expression) {
  const bool is_name = std::ranges::all_of(
      expression, [](char c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z'); });
  if (is_name) return {expression, signature_.index_dtype(), lanes, depth};
  return writer_.define(signature_.index_dtype(), lanes, depth, expression);
}

std::string Emitter::key(char kind, int id, VariableSet variables, const Copies& copies) const {
  std::string key = text("#{}{}{}:", kind, id, tiling_name_);
  for (const AtomId variable : members(variables)) key += static_cast<char>(copies[variable]);
  return key;
}

}  // namespace clkit::compiler
