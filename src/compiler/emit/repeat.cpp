#include "compiler/emit/emitter.hpp"
#include "compiler/emit/loop_writer.hpp"

namespace clkit::compiler {

Ref Emitter::repeated(const Value& result, const Copies& copies) {
  const ValueId id = result.operands[0];
  const Value& loop = kernel_.values[id];
  const auto name = [&](std::size_t carried, const Copies& at) {
    return key('r', id, loop.variables, at) + std::to_string(carried);
  };
  if (const Ref* known = writer_.recall(name(result.source, copies))) return *known;

  using Refs = LoopWriter::Refs;
  const std::optional<AtomId> lanes = lane_variable(loop.variables);
  std::vector<Copies> together;
  std::vector<Refs> operands;
  for_each_copy(lanes ? only(*lanes) : 0, copies, [&](const Copies& at) {
    together.push_back(at);
    Refs& refs = operands.emplace_back();
    for (const ValueId operand : loop.operands) refs.push_back(value(operand, at));
  });
  const std::vector<Refs> results =
      LoopWriter{writer_, signature_, arithmetic_, lanes_of(loop.variables)}.write(*loop.node, operands);
  for (std::size_t copy = 0; copy < together.size(); ++copy) {
    for (std::size_t i = 0; i < results[copy].size(); ++i)
      writer_.remember(name(i, together[copy]), results[copy][i]);
  }
  return *writer_.recall(name(result.source, copies));
}

}  // namespace clkit::compiler
