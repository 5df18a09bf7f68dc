#include <algorithm>
#include <map>

#include "compiler/emit/emitter.hpp"
#include "graph/function.hpp"

namespace clkit::compiler {

using detail::text;
using graph::Op;

Ref Emitter::repeated(const Value& result, const Copies& copies) {
  const ValueId id = result.operands[0];
  const Value& loop = kernel_.values[id];
  const auto name = [&](std::size_t carried, const Copies& at) {
    return key('r', id, loop.variables, at) + std::to_string(carried);
  };
  if (const Ref* known = writer_.recall(name(result.source, copies))) return *known;

  // Neighbouring vectors go through the loop together, so that each hides the others' latency.
  const std::optional<AtomId> lanes = lane_variable(loop.variables);
  std::vector<Copies> together;
  std::vector<Refs> operands;
  for_each_copy(lanes ? only(*lanes) : 0, copies, [&](const Copies& at) {
    together.push_back(at);
    Refs& refs = operands.emplace_back();
    for (const ValueId operand : loop.operands) refs.push_back(value(operand, at));
  });
  const std::vector<Refs> results = emit_repeat(*loop.node, operands, lanes_of(loop.variables));
  for (std::size_t copy = 0; copy < together.size(); ++copy) {
    for (std::size_t i = 0; i < results[copy].size(); ++i)
      writer_.remember(name(i, together[copy]), results[copy][i]);
  }
  return *writer_.recall(name(result.source, copies));
}

std::vector<Emitter::Refs> Emitter::emit_repeat(const graph::Node& loop, std::vector<Refs> operands,
                                                int lanes) {
  const graph::Graph& step = loop.details->graphs[0];
  const std::size_t first_carried = operands[0].size() - step.outputs.size();
  const auto copy_of = [&](const Ref& ref) { return writer_.declare(ref.dtype, lanes, ref.text); };
  std::vector<Refs> carried;
  for (const Refs& refs : operands)
    std::ranges::transform(std::span{refs}.subspan(first_carried), std::back_inserter(carried.emplace_back()),
                           copy_of);

  const std::string turn = writer_.new_name('t');
  if (loop.a == until_done) {
    std::string goes_on;
    for (const Refs& refs : carried) goes_on += (goes_on.empty() ? "" : " | ") + refs.back().text;
    writer_.open(text("while (SOME_OF_{}({}))", lanes > 1 ? std::to_string(lanes) : "", goes_on));
  } else if (loop.b != 0) {
    writer_.open(text("for (int {0} = {1} - 1; {0} >= 0; --{0})", turn, signature_.size(loop.a)));
  } else {
    writer_.open(text("for (int {0} = 0; {0} < {1}; ++{0})", turn, signature_.size(loop.a)));
  }
  for (std::size_t copy = 0; copy < operands.size(); ++copy) {
    std::ranges::transform(carried[copy], operands[copy].begin() + static_cast<std::ptrdiff_t>(first_carried),
                           copy_of);
    operands[copy].insert(operands[copy].begin(), {turn, DType::int32, 1, writer_.depth()});
  }
  const std::vector<Refs> next = emit_step(step, operands, lanes);
  for (std::size_t copy = 0; copy < next.size(); ++copy) {
    for (std::size_t i = 0; i < next[copy].size(); ++i)
      writer_.line(text("{} = {};", carried[copy][i].text, next[copy][i].text));
  }
  writer_.close();
  return carried;
}

std::vector<Emitter::Refs> Emitter::emit_step(const graph::Graph& step, const std::vector<Refs>& inputs,
                                              int lanes) {
  std::vector<Refs> values(inputs.size(), Refs(step.nodes.size()));
  std::map<graph::NodeId, std::vector<Refs>> loops;
  for (graph::NodeId id = 0; id < step.size(); ++id) {
    const graph::Node& node = step[id];
    std::vector<Refs> operands;
    operands.reserve(values.size());
    for (const Refs& known : values) operands.push_back(graph::entries(known, node.operands));
    if (node.op == Op::repeat) {
      loops[id] = emit_repeat(node, operands, lanes);
      continue;
    }
    for (std::size_t copy = 0; copy < values.size(); ++copy) {
      values[copy][id] =
          node.op == Op::input      ? inputs[copy][node.a]
          : node.op == Op::constant ? literal(Scalar::from_bits(node.type.dtype, node.a), node.type.dtype)
          : node.op == Op::repeated ? loops.at(node.operands[0])[copy][node.a]
          : node.op == Op::custom   ? arithmetic_.custom(node.details->text, operands[copy])
                                    : arithmetic_.apply(node.op, node.type.dtype, operands[copy]);
    }
  }
  for (Refs& known : values) known = graph::entries(known, step.outputs);
  return values;
}

}  // namespace clkit::compiler
