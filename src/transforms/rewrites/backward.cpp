#include <clkit/error.hpp>

#include <algorithm>
#include <map>

#include "graph/derivatives.hpp"
#include "graph/elementwise.hpp"
#include "transforms/rewrites/differentiate.hpp"
#include "transforms/rewrites/reach.hpp"

// Reverse mode. The backward step of a loop or a branch computes its forward values again from its inputs,
// so all that a scan keeps is what it carried into each turn.

namespace clkit::graph {
namespace {

Vars picked(const Vars& vars, const Flags& flags) {
  Vars kept;
  for (std::size_t i = 0; i < vars.size(); ++i) {
    if (flags[i]) kept.push_back(vars[i]);
  }
  return kept;
}

/// The inverse of `picked`, with empty Vars in the gaps.
Vars unpicked(const Vars& kept, const Flags& flags) {
  Vars vars;
  auto next = kept.begin();
  for (const bool flag : flags) vars.push_back(flag ? *next++ : Var{});
  return vars;
}

/// The scan's results, and then what it carried into each turn.
Vars scan_with_history(Graph& graph, Scan scan) {
  scan.body = make_function(scan.body, scan.body_inputs(), [&](Graph& body, const Vars& inputs) {
    return joined({call(body, scan.body, inputs),
                   std::span{inputs}.subspan(1 + scan.constants.size(), scan.carried.size())});
  });
  return scan.add_to(graph);
}

/// A scan in the other direction. It carries the cotangents of the carried values, and sums those of the
/// constants.
Vars backward_scan(Graph& graph, const Scan& scan, const Vars& results, const Flags& active,
                   const Vars& cotangents) {
  const auto first_carried = active.begin() + std::ssize(scan.constants);
  const Flags active_carried{first_carried, first_carried + std::ssize(scan.carried)};
  Flags wanted = active;
  wanted.insert(wanted.begin(), false);

  Parts given{cotangents};
  const Vars at_end = picked(filled(given.take(scan.carried.size()), scan.carried), active_carried);
  const Vars stacked = given.rest();
  const Flags has_stacked = presence(stacked);
  const Vars summed = picked(scan.constants, active);

  Scan back{
      .constants = scan.constants,
      .carried = joined({filled(Vars(summed.size()), summed), at_end}),
      .rows = joined({std::span{results}.last(scan.carried.size()), scan.rows, picked(stacked, has_stacked)}),
      .length = scan.length,
      .is_reversed = !scan.is_reversed};
  back.body = make_function(scan.body, back.body_inputs(), [&](Graph& body, const Vars& inputs) {
    Parts parts{inputs};
    const Vars fixed = parts.take(1 + scan.constants.size());
    Vars sums = parts.take(summed.size());
    const Vars later = unpicked(parts.take(at_end.size()), active_carried);
    const Vars arguments = joined({fixed, parts.take(scan.carried.size() + scan.rows.size())});
    const Differential step =
        pull_back(body, scan.body, arguments, wanted, joined({later, unpicked(parts.rest(), has_stacked)}));
    Vars outputs = picked(filled(step.derivatives, arguments), wanted);
    for (std::size_t i = 0; i < sums.size(); ++i) outputs[i] = sums[i] + outputs[i];
    return outputs;
  });
  return unpicked(back.add_to(graph), active);
}

Vars backward_cond(Graph& graph, Cond cond, const Flags& active, const Vars& cotangents) {
  const Flags wanted{active.begin() + 1, active.end()};
  const Flags present = presence(cotangents);
  cond.arguments = joined({cond.arguments, picked(cotangents, present)});
  for (Graph* branch : {&cond.if_true, &cond.if_false}) {
    *branch = make_function(*branch, types_of(cond.arguments), [&](Graph& body, const Vars& inputs) {
      Parts parts{inputs};
      const Vars arguments = parts.take(wanted.size());
      return picked(
          filled(pull_back(body, *branch, arguments, wanted, unpicked(parts.rest(), present)).derivatives,
                 arguments),
          wanted);
    });
  }
  return unpicked(cond.add_to(graph), active);
}

Vars backward_custom(Graph& graph, const Node& node, const CustomDerivative& custom, const Vars& values,
                     const Flags& active, const Vars& cotangents) {
  if (std::count(active.end() - std::ssize(custom.constants), active.end(), true) > 0)
    refuse_derivative(graph, node);
  const Vars fixed = joined({values, custom.arguments, custom.constants});
  const Vars given = filled(cotangents, values);
  const Vars derivatives = custom.direction == CustomDerivative::Direction::backward
                               ? call(graph, custom.rule, joined({fixed, given}))
                               : transposed_rule(graph, custom.rule, fixed, custom.arguments, given);
  return joined({Vars(values.size()), derivatives, Vars(custom.constants.size())});
}

class Backward {
 public:
  Backward(Graph& into, const Graph& function, const Flags& wanted)
      : into_(into),
        function_(function),
        ids_(function.nodes.size()),
        active_(reached_nodes(function, wanted)),
        changes_(function.nodes.size()) {}

  Vars run_forward(const Vars& arguments) {
    for (NodeId id = 0; id < function_.size(); ++id) {
      const Node& node = function_[id];
      if (node.op == Op::result) {
        ids_[id] = calls_.at(node.operands[0]).results[node.a].id();
      } else if (node.kind() == Kind::call) {
        const bool keeps_history = node.op == Op::scan && active_[id];
        calls_[id] = {keeps_history ? scan_with_history(into_, Scan::of(node, operands_of(node)))
                                    : add_call(into_, node, operands_of(node)),
                      Vars(node.details->results.size())};
      } else {
        ids_[id] = replay_node(into_, function_, id, ids_, arguments).id();
      }
    }
    return vars_of(into_, entries(ids_, function_.outputs));
  }

  Vars run_backward(std::size_t argument_count, const Vars& cotangents) {
    for (int i = 0; i < std::ssize(cotangents); ++i) add(function_.outputs[i], cotangents[i]);
    Vars derivatives(argument_count);
    for (NodeId id = function_.size() - 1; id >= 0; --id) {
      const Node& node = function_[id];
      if (!active_[id]) continue;
      if (node.op == Op::input) {
        accumulate(derivatives[node.a], changes_[id]);
      } else if (node.op == Op::result) {
        accumulate(calls_.at(node.operands[0]).cotangents[node.a], changes_[id]);
      } else {
        const Vars passed =
            node.kind() == Kind::call ? through_call(node, calls_.at(id)) : through_primitive(id);
        for (int i = 0; i < std::ssize(passed); ++i) add(node.operands[i], passed[i]);
      }
    }
    return derivatives;
  }

 private:
  struct Call {
    Vars results, cotangents;
  };

  [[nodiscard]] Vars operands_of(const Node& node) const {
    return vars_of(into_, entries(ids_, node.operands));
  }

  void add(NodeId id, Var change) {
    if (active_[id]) accumulate(changes_[id], change);
  }

  [[nodiscard]] Vars through_primitive(NodeId id) const {
    const Node& node = function_[id];
    const Vars operands = operands_of(node);
    Vars passed(operands.size());
    for (int i = 0; i < node.operands.size(); ++i) {
      if (!active_[node.operands[i]]) continue;
      passed[i] = apply_rule(info(node.op).derivative.backward, {into_, ids_[id]}, operands, i, changes_[id],
                             operands[i]);
    }
    return passed;
  }

  [[nodiscard]] Vars through_call(const Node& node, const Call& call) const {
    if (!any_set(presence(call.cotangents))) return {};
    const Vars operands = operands_of(node);
    const Flags active = CallReach{node, entries(active_, node.operands)}.operands;
    switch (node.op) {
      case Op::scan:
        return backward_scan(into_, Scan::of(node, operands), call.results, active, call.cotangents);
      case Op::cond:
        return backward_cond(into_, Cond::of(node, operands), active, call.cotangents);
      case Op::custom_derivative:
        return backward_custom(into_, node, CustomDerivative::of(node, operands), call.results, active,
                               call.cotangents);
      case Op::while_loop:
        into_.fail<TypeError>(
            "reverse mode cannot pass through while_loop, or fori_loop with tensor bounds, as their length "
            "is unknown. Use scan or fori_loop with fixed bounds, or forward mode (jvp, jacfwd)");
      default:
        refuse_derivative(into_, node);
    }
  }

  Graph& into_;
  const Graph& function_;
  std::vector<NodeId> ids_;
  Flags active_;
  Vars changes_;
  std::map<NodeId, Call> calls_;
};

}  // namespace

Differential pull_back(Graph& into, const Graph& function, const Vars& arguments, const Flags& wanted,
                       const Vars& cotangents) {
  Backward backward{into, function, wanted};
  Vars outputs = backward.run_forward(arguments);
  return {std::move(outputs), backward.run_backward(arguments.size(), cotangents)};
}

Vars transposed_rule(Graph& into, const Graph& rule, const Vars& fixed, const Vars& likes,
                     const Vars& changes) {
  Flags wanted(fixed.size());
  wanted.resize(fixed.size() + likes.size(), true);
  const Vars derivatives =
      pull_back(into, rule, joined({fixed, filled(Vars(likes.size()), likes)}), wanted, changes).derivatives;
  return {derivatives.end() - std::ssize(likes), derivatives.end()};
}

}  // namespace clkit::graph
