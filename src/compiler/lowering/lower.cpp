#include "compiler/lowering/lower.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/algorithms/algorithms.hpp"
#include "compiler/lowering/repeat.hpp"
#include "compiler/tuning.hpp"
#include "graph/elementwise.hpp"
#include "graph/reductions.hpp"
#include "graph/views.hpp"

namespace clkit::compiler {
namespace {

using graph::Graph;
using graph::Kind;
using graph::Node;
using graph::NodeId;
using graph::Op;
using graph::Scan;
using graph::Var;
using graph::Vars;

/// One of the indices that are outside [-extent, extent), or the lowest number if there is none.
Var stray_index(Var indices, std::int64_t extent) {
  const std::int64_t lowest = graph::identity(Op::max, indices.dtype()).bits();
  const Var end = constant(indices.graph(), extent);
  const Var is_stray = (indices >= end) | (indices < -extent);
  return reduce(Op::max, where(is_stray, maximum(indices, lowest + 1), lowest), all_axes);
}

/// True if running a branch in vain costs less than a wait for the condition, and can do no harm.
bool is_cheap(const Graph& branch) {
  return std::ranges::all_of(branch.nodes, [&](const Node& node) {
    if (node.op == Op::checked || node.op == Op::while_loop || node.op == Op::scan ||
        node.op == Op::custom_kernel)
      return false;
    if (node.op == Op::cond) return std::ranges::all_of(node.details->graphs, is_cheap);
    const bool works_along_axis = node.kind() == Kind::reduction || node.kind() == Kind::algorithm;
    return !works_along_axis || branch[node.operands[0]].type.shape.count() <= tuning::speculated_elements;
  });
}

/// Row `turn` of `rows`.
Var row_at(Var rows, Var turn) {
  Shape shape = rows.shape();
  shape[0] = 1;
  const Var row = gather(rows, broadcast_to(turn, shape), 0);
  shape.erase(0);
  return reshape(row, shape);
}

/// A copy of `x` in `function`, if it is a host number or a weak formula of them.
std::optional<Var> copy_of_numbers(Var x, Graph& function) {
  std::map<NodeId, NodeId> copies{{x.id(), 0}};
  for (auto entry = copies.rbegin(); entry != copies.rend(); ++entry) {
    const Var step{x.graph(), entry->first};
    const bool is_formula = step.weak() && step.node().kind() == Kind::elementwise;
    if (!is_number(step) && !is_formula) return std::nullopt;
    for (const NodeId operand : step.node().operands) copies.emplace(operand, 0);
  }
  for (auto& [id, copy] : copies) {
    Node node = x.graph()[id];
    for (const NodeId operand : std::exchange(node.operands, {})) node.operands.push_back(copies[operand]);
    copy = function.add(std::move(node));
  }
  return Var{function, copies[x.id()]};
}

/// A function for a plan of its own. Host numbers among `arguments` move into it, where they keep all their
/// digits, and the others stay in `operands`.
Graph with_numbers_inside(const Graph& parent, const Vars& arguments, Vars& operands,
                          const std::function<Vars(Graph&, const Vars&)>& body) {
  return make_function(parent, {}, [&](Graph& function, const Vars&) {
    function.scalars = parent.scalars;
    operands.clear();
    Vars inside;
    for (const Var argument : arguments) {
      if (const std::optional<Var> number = copy_of_numbers(argument, function)) {
        inside.push_back(*number);
      } else {
        inside.emplace_back(function,
                            Node{.op = Op::input, .type = argument.type(), .a = std::ssize(operands)});
        operands.push_back(argument);
      }
    }
    return body(function, inside);
  });
}

class Lowering {
 public:
  explicit Lowering(Graph& into) : into_(into) {}

  std::vector<IndexCheck> checks;
  Vars flags;

  /// Replays `function`. Without `arguments`, its inputs and scalars stay as they are.
  Vars run(const Graph& function, const Vars* arguments) {
    const Graph live = graph::without_dead_nodes(function);
    std::map<NodeId, std::vector<std::int64_t>> used_results;
    for (const Node& node : live.nodes) {
      if (node.op == Op::result) used_results[node.operands[0]].push_back(node.a);
    }
    std::vector<NodeId> ids(live.nodes.size());
    std::map<NodeId, Vars> calls;
    for (NodeId id = 0; id < live.size(); ++id) {
      const Node& node = live[id];
      if (node.op == Op::result) {
        ids[id] = calls.at(node.operands[0])[node.a].id();
      } else if (node.kind() == Kind::call) {
        calls[id] = call(node, vars_of(into_, graph::entries(ids, node.operands)), used_results[id]);
      } else if (node.op == Op::checked || node.op == Op::stop_gradient) {
        ids[id] = ids[node.operands[0]];
        if (node.op == Op::checked) check(node, {into_, ids[node.operands[1]]});
      } else {
        ids[id] = node.op == Op::input && arguments
                      ? (*arguments)[node.a].id()
                      : add_replayed(into_, with_lean_operands(into_, node.renumbered(ids))).id();
      }
    }
    return vars_of(into_, graph::entries(ids, live.outputs));
  }

 private:
  void check(const Node& node, Var indices) {
    if (indices.count() > 0) add_check(node, stray_index(indices, node.a));
  }

  void add_check(const Node& node, Var stray) {
    flags.push_back(stray);
    checks.push_back({0, stray.dtype(), node.a, node.details->text});
  }

  Vars call(const Node& node, const Vars& operands, const std::vector<std::int64_t>& used) {
    switch (node.op) {
      case Op::custom_derivative:
        return operands;
      case Op::cond:
        return branch(graph::Cond::of(node, operands));
      case Op::while_loop:
        return while_loop(graph::WhileLoop::of(node, operands));
      case Op::scan:
        return scan(Scan::of(node, operands), used);
      default:
        return add_call(into_, node, operands);
    }
  }

  Vars branch(graph::Cond cond) {
    const Vars arguments = cond.arguments;
    if (is_cheap(cond.if_true) && is_cheap(cond.if_false)) {
      Vars results = run(cond.if_true, &arguments);
      const Vars others = run(cond.if_false, &arguments);
      for (std::size_t i = 0; i < results.size(); ++i)
        results[i] = where(cond.condition, results[i], others[i]);
      return results;
    }
    for (Graph* side : {&cond.if_true, &cond.if_false}) {
      *side = with_numbers_inside(into_, arguments, cond.arguments, [&](Graph& graph, const Vars& inside) {
        return graph::call(graph, *side, inside);
      });
    }
    return cond.add_to(into_);
  }

  /// A loop without a length, whose last carried value is the condition.
  Vars while_loop(const graph::WhileLoop& loop) {
    const Vars start = graph::joined({loop.constants, loop.carried});
    const Var goes_on = run(loop.condition, &start)[0];
    const auto as_scan = [&](const std::function<Var(Var)>& condition) {
      Scan scan{.constants = loop.constants, .carried = loop.carried, .length = until_done};
      scan.carried.push_back(condition(goes_on));
      scan.body = make_function(into_, scan.body_inputs(), [&](Graph& graph, const Vars& inputs) {
        const std::span<const Var> constants = std::span{inputs}.subspan(1, loop.constants.size());
        Vars next = graph::call(graph, loop.body, std::span{inputs}.subspan(1));
        next.push_back(condition(graph::call(graph, loop.condition, graph::joined({constants, next}))[0]));
        return next;
      });
      return scan;
    };
    if (std::optional<Vars> results = in_kernel(as_scan(std::identity{}))) return *results;
    if (loop.is_counted && goes_on.rank() == 0) return turn_by_turn(counted_scan(loop));
    return turn_by_turn(
        as_scan([](Var each) { return reduce(each.count() == 0 ? Op::sum : Op::max, each, all_axes); }));
  }

  /// A loop whose last carried value is its length, so that the host need read only that.
  Scan counted_scan(const graph::WhileLoop& loop) {
    Scan scan{.constants = loop.constants, .carried = loop.carried, .length = as_carried};
    scan.carried.push_back(cast(loop.carried[1], DType::int64) - cast(loop.carried[0], DType::int64));
    scan.body = make_function(into_, scan.body_inputs(), [&](Graph& graph, const Vars& inputs) {
      return graph::joined(
          {graph::call(graph, loop.body, std::span{inputs}.subspan(1)), {&inputs.back(), 1}});
    });
    return scan;
  }

  Vars scan(Scan scan, const std::vector<std::int64_t>& used) {
    // Rows that no one uses are not made.
    const std::vector<graph::Type> types = scan.result_types();
    Vars results = scan.carried;
    std::vector<std::int64_t> kept;
    for (std::int64_t i = 0; i < std::ssize(types); ++i) {
      if (i < std::ssize(scan.carried) || std::ranges::contains(used, i)) kept.push_back(i);
      if (i >= std::ssize(scan.carried)) results.push_back(constant(into_, 0, types[i]));
    }
    if (scan.length == 0) return results;
    graph::Operands outputs;
    for (const auto place : kept) outputs.push_back(scan.body.outputs[place]);
    scan.body.outputs = std::move(outputs);
    scan.body = graph::without_dead_nodes(scan.body);
    const std::optional<Vars> fused = in_kernel(scan);
    const Vars computed = fused ? *fused : turn_by_turn(scan);
    for (std::size_t i = 0; i < kept.size(); ++i) results[kept[i]] = computed[i];
    return results;
  }

  std::optional<Vars> in_kernel(Scan scan) {
    bool has_checks = false;
    scan.body = make_function(into_, scan.body_inputs(), [&](Graph& graph, const Vars& inputs) {
      // A loop inside this one takes no operand for a number that is written into the source.
      Vars arguments = inputs;
      for (std::size_t i = 0; i < scan.constants.size(); ++i) {
        if (scan.constants[i].node().op == Op::constant) arguments[1 + i] = {graph, scan.constants[i].node()};
      }
      Lowering inner{graph};
      Vars outputs = inner.run(scan.body, &arguments);
      has_checks = !inner.checks.empty();
      return outputs;
    });
    return has_checks ? std::nullopt : inside_one_kernel(into_, scan);
  }

  /// The loop carries the verdicts of its index checks along, since the host would have to wait for them.
  Vars turn_by_turn(const Scan& scan) {
    std::vector<NodeId> checked;
    Scan checking = scan;
    for (NodeId id = 0; id < scan.body.size(); ++id) {
      if (scan.body[id].op != Op::checked) continue;
      const graph::Type& indices = scan.body[scan.body[id].operands[1]].type;
      if (indices.shape.count() == 0) continue;
      checking.carried.insert(checking.carried.begin() + std::ssize(checked),
                              constant(into_, graph::identity(Op::max, indices.dtype), {indices.dtype}));
      checked.push_back(id);
    }
    checking.body = make_function(into_, checking.body_inputs(), [&](Graph& graph, const Vars& inputs) {
      graph::Parts parts{inputs};
      const Vars fixed = parts.take(1 + scan.constants.size());
      Vars strays = parts.take(checked.size());
      const std::vector<NodeId> ids = replay(graph, scan.body, graph::joined({fixed, parts.rest()}));
      for (std::size_t i = 0; i < checked.size(); ++i) {
        const Node check = graph[ids[checked[i]]];
        strays[i] = maximum(strays[i], stray_index({graph, check.operands[1]}, check.a));
        graph.nodes[ids[checked[i]]] = {Op::reshape, check.type, {check.operands[0]}};
      }
      return graph::joined({strays, vars_of(graph, graph::entries(ids, scan.body.outputs))});
    });
    const Vars results = host_loop(checking);
    for (std::size_t i = 0; i < checked.size(); ++i) add_check(scan.body[checked[i]], results[i]);
    return {results.begin() + std::ssize(checked), results.end()};
  }

  Vars host_loop(const Scan& scan) {
    const auto turn_slot = std::ssize(into_.scalars);
    const std::vector<graph::Type> types = scan.body_inputs();
    Vars constants;
    const Graph body = with_numbers_inside(
        into_, graph::joined({scan.constants, scan.rows}), constants, [&](Graph& graph, const Vars& fixed) {
          graph.scalars.push_back(0);
          Vars inputs{Var{graph, Node{.op = Op::scalar, .type = types[0], .a = turn_slot}}};
          inputs.insert(inputs.end(), fixed.begin(), fixed.begin() + std::ssize(scan.constants));
          for (std::int64_t i = 0; i < std::ssize(scan.carried); ++i) {
            inputs.emplace_back(
                graph, Node{.op = Op::input, .type = types[inputs.size()], .a = std::ssize(constants) + i});
          }
          for (const Var rows : std::span{fixed}.last(scan.rows.size()))
            inputs.push_back(row_at(rows, inputs[0]));
          return graph::call(graph, scan.body, inputs);
        });
    const graph::Details details{.constant_count = std::ssize(constants),
                                 .carried_count = std::ssize(scan.carried),
                                 .turn_scalar = turn_slot,
                                 .graphs = {body},
                                 .results = scan.result_types()};
    return add_call(into_,
                    {.op = Op::scan, .a = scan.length, .b = scan.is_reversed ? 1 : 0, .details = details},
                    graph::joined({constants, scan.carried}));
  }

  Graph& into_;
};

}  // namespace

Graph lower(const Graph& graph, std::vector<IndexCheck>& checks) {
  Graph lowered{.scalars = graph.scalars, .call = graph.call, .has_float64 = graph.has_float64};
  Lowering lowering{lowered};
  const Vars outputs = lowering.run(graph, nullptr);
  for (const Var output : graph::joined({outputs, lowering.flags})) lowered.outputs.push_back(output.id());
  checks = std::move(lowering.checks);
  return lowered;
}

}  // namespace clkit::compiler
