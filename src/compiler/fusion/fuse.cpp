#include "compiler/fusion/fuse.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "compiler/fusion/draft.hpp"
#include "compiler/fusion/facts.hpp"
#include "compiler/fusion/view_index.hpp"
#include "compiler/simplify.hpp"
#include "compiler/tuning.hpp"

// One sweep from the outputs back to the inputs. By the time it reaches a node, every user has asked for
// it at some index of some kernel. The node is then either computed in those places, which asks for its
// operands in turn, or stored, which makes the places load it.

namespace clkit::compiler {
namespace {

using graph::Kind;
using graph::Node;
using graph::NodeId;
using graph::Op;

/// Drafts are numbered as they are made, so a higher number runs earlier.
using DraftId = int;
constexpr DraftId no_draft = -1;

/// A node's element at one index of one kernel: a Value that the sweep has yet to fill in.
struct Request {
  DraftId draft;
  ValueId value;
  std::vector<ScopeId> scopes;
};

using Requests = std::vector<Request>;
using Extents = std::vector<std::int64_t>;
/// The loops of a result, and those of the reduction that leads to it.
using Loops = std::pair<Extents, Extents>;

class Fuser {
 public:
  Fuser(const graph::Graph& graph, const Target& target)
      : graph_(graph),
        target_(target),
        facts_(gather_facts(graph)),
        requests_(graph.nodes.size()),
        readers_(graph.nodes.size()) {}

  std::vector<Stage> run() {
    for (const NodeId output : graph_.outputs) read_from_memory(output, no_draft);
    for (NodeId id = graph_.size() - 1; id >= 0; --id) {
      if (readers_[id] || !requests_[id].empty()) visit(id);
    }
    std::vector<Stage> stages;
    for (; !drafts_.empty(); drafts_.pop_back()) {
      if (const auto unfused = unfused_.find(std::ssize(drafts_) - 1); unfused != unfused_.end()) {
        stages.emplace_back(unfused->second);
      } else {
        drafts_.back().kernel.merge_loops();
        stages.emplace_back(std::move(drafts_.back().kernel));
      }
    }
    return stages;
  }

 private:
  void visit(NodeId id) {
    if (facts_[id].reduction != no_node && !requests_[id].empty()) offer_rows(id, requests_[id].back());

    const Node& node = graph_[id];
    const bool is_leaf = node.kind() == Kind::leaf;
    const bool is_stored = !fuses(node) || readers_[id] || !(is_leaf || should_compute(id, requests_[id]));
    const DraftId owner = !fuses(node) ? add_unfused(id) : is_stored ? store(id) : no_draft;
    const Requests requests = std::move(requests_[id]);
    DraftId previous = no_draft;
    for (const Request& request : requests) {
      const bool is_computed = !is_stored || is_leaf || request.draft == owner;
      const bool keeps_argument = !is_computed || node.op == Op::input || node.op == Op::scalar;
      if (std::exchange(previous, request.draft) != request.draft && !keeps_argument)
        --drafts_[request.draft].streams;
      if (is_computed) {
        compute(id, request);
      } else {
        value_of(request).source = id;
      }
    }
  }

  /// Notes that a node's elements must fill an array before `reader` runs.
  void read_from_memory(NodeId id, DraftId reader) {
    const Node& node = graph_[id];
    if (node.op != Op::input && count(id) > 0)
      readers_[id] = std::max(readers_[id].value_or(no_draft), reader);
  }

  DraftId add_unfused(NodeId id) {
    const auto stage = static_cast<DraftId>(drafts_.size());
    drafts_.emplace_back(target_, Extents{});  // an empty draft holds its place in the order
    unfused_[stage] = id;
    for (const NodeId operand : graph_[id].operands) {
      const NodeId array = under_reshape(graph_, operand);
      const bool is_number = graph_[array].op == Op::constant || graph_[array].op == Op::scalar;
      if (graph_[id].op != Op::sweep || !is_number) read_from_memory(array, stage);
    }
    return stage;
  }

  /// A reduction's result that is broadcast along some loops can be computed once for all their turns.
  void offer_rows(NodeId id, const Request& request) {
    Draft& draft = drafts_[request.draft];
    const Index& index = value_of(request).index;
    const VariableSet rows = draft.kernel.space.spanning_variables(index);
    if (draft.kernel.space.count(rows) == count(id)) draft.try_rows(rows);
  }

  // Deciding

  bool should_compute(NodeId id, std::span<const Request> requests) {
    if (graph_[id].op == Op::repeat) return true;  // it has several values, so only its results can be stored
    if (!std::ranges::all_of(requests, [&](const Request& request) { return has_room(id, request.draft); })) {
      return false;
    }
    const Facts& facts = facts_[id];
    // A view costs nothing, so the choice is left to what lies behind it.
    if (graph_[id].kind() == Kind::view || widens_half(graph_[id])) return true;
    if (facts.long_reduction != no_node)
      return requests.size() == 1 && fits_as_pass(id, facts.long_reduction, requests[0]);

    double repeats = -static_cast<double>(count(id));
    for (const Request& request : requests) repeats += evaluations(id, request);
    if (repeats <= 0) return true;
    return std::ssize(requests) <= tuning::max_recomputations && is_worth_repeating(id, requests, repeats);
  }

  /// Such a cast only decodes, as a load of its operand would, and storing it would double the bytes. But a
  /// CPU's product would decode each element that it broadcasts, which takes as long as multiplying by it.
  [[nodiscard]] bool widens_half(const Node& node) const {
    if (target_.style == Target::Style::cpu || node.op != Op::cast || node.type.dtype != DType::float32)
      return false;
    const DType from = graph_[node.operands[0]].type.dtype;
    return is_floating(from) && size_of(from) == 2;
  }

  bool is_worth_repeating(NodeId id, std::span<const Request> requests, double repeats) {
    const Facts& facts = facts_[id];
    const auto elements = static_cast<double>(count(id));
    if (elements == 1 && facts.reduction != id) return true;
    if (is_pairwise(graph_[id], facts) && repeats < 8 * elements) return true;

    const tuning::Costs costs = tuning::costs(target_);
    const double each = facts.instructions + std::max(facts.loads - 1, 0.0) * costs.memory;
    if (repeats * each <= 2 * elements * costs.memory + costs.launch) return true;

    Draft& draft = drafts_[requests[0].draft];
    const bool is_hidden = requests.size() == 1 && each <= draft.spare_instructions &&
                           !draft.is_compute_bound(requests[0].scopes[0]);
    if (is_hidden) draft.spare_instructions -= info(graph_[id].op).cost;
    return is_hidden;
  }

  /// How many elements of a node one request computes. Passes over a row repeat what is cheap for free.
  double evaluations(NodeId id, const Request& request) {
    Draft& draft = drafts_[request.draft];
    const VariableSet variables = draft.variables_of(value_of(request).index);
    const std::int64_t unrolled =
        is_pairwise(graph_[id], facts_[id]) ? tuning::short_reduction : tuning::short_row_loop;
    std::map<ScopeId, double> by_scope;
    for (const ScopeId user : request.scopes) {
      const ScopeId scope = draft.hoist(user, variables);
      by_scope[scope] = draft.evaluations(scope, variables, unrolled);
    }
    double total = 0;
    for (const auto& [scope, times] : by_scope) {
      total = facts_[id].reduction == id ? total + times : std::max(total, times);
    }
    return total;
  }

  /// True if `reduction`, which is `id` or in its cone, can run once for each row of the requesting kernel.
  bool fits_as_pass(NodeId id, NodeId reduction, const Request& request) {
    Draft& draft = drafts_[request.draft];
    const VariableSet variables = draft.variables_of(value_of(request).index);
    const auto fits = [&](ScopeId user) {
      return draft.hoist(user, variables) == Draft::row_scope &&
             draft.can_add_pass(user, described(reduction));
    };
    return std::ranges::all_of(request.scopes, fits) &&
           draft.evaluations(Draft::row_scope, variables, tuning::short_row_loop) <=
               static_cast<double>(count(id));
  }

  [[nodiscard]] bool has_room(NodeId id, DraftId in) const {
    const Draft& draft = drafts_[in];
    const Node& node = graph_[id];
    const int new_streams = (node.op == Op::repeated ? graph_[node.operands[0]] : node).operands.size() - 1;
    const bool needs_loops = graph_[id].kind() == Kind::reduction;
    const auto loops = needs_loops ? described(id).extents.size() * (requests_[id].size() + 1) : 0;
    // Views get more room, since storing a broadcast would be far worse than storing its operand.
    const int max_values = tuning::max_values * (graph_[id].kind() == Kind::view ? 2 : 1);
    return std::ssize(draft.kernel.values) < max_values &&
           (new_streams <= 0 || draft.streams + new_streams <= stream_limit()) &&
           draft.kernel.space.variable_count() + loops <= max_variables;
  }

  // Storing

  /// Chooses the kernel that computes and stores a node: a user, one over the same loops, or a new one.
  DraftId store(NodeId id) {
    Requests& requests = requests_[id];
    const DraftId first_user =
        std::max(requests.empty() ? no_draft : requests.back().draft, readers_[id].value_or(no_draft));
    const bool asks_once = std::ranges::count(requests, first_user, &Request::draft) == 1;
    if (asks_once && try_store_in_user(id, requests.back())) return first_user;

    const NodeId reduction = facts_[id].reduction;
    const Loops loops{facts_[id].cuts, reduction == no_node ? Extents{} : described(reduction).extents};
    DraftId& owner = latest_drafts_.try_emplace(loops, no_draft).first->second;
    if (owner <= first_user || !can_share(id, owner)) {
      owner = static_cast<DraftId>(drafts_.size());
      drafts_.emplace_back(target_, loop_extents(facts_[id], 1, count(id)));
    }
    const Index position = drafts_[owner].position;
    add_store(id, owner, request(id, owner, position, {Draft::column_scope}), Draft::columns);
    return owner;
  }

  bool try_store_in_user(NodeId id, const Request& request) {
    Draft& draft = drafts_[request.draft];
    const VariableSet variables = draft.kernel.space.spanning_variables(value_of(request).index);
    const std::optional<NestId> nest = draft.nest_for_store(variables);
    const bool visits_all = draft.kernel.space.count(variables) == count(id);
    if (!nest || !visits_all || draft.streams >= stream_limit() || !should_compute(id, {&request, 1}))
      return false;
    add_store(id, request.draft, request.value, *nest);
    return true;
  }

  [[nodiscard]] bool can_share(NodeId id, DraftId with) const {
    const Draft& draft = drafts_[with];
    // Half full at most, or the newcomer's own operands would be turned away.
    const bool is_small =
        draft.streams < stream_limit() / 2 && std::ssize(draft.kernel.values) < tuning::max_values / 2;
    const NodeId reduction = facts_[id].long_reduction;
    return is_small && has_room(id, with) &&
           (reduction == no_node || (draft.kernel.variables_of(Draft::columns) == 0 &&
                                     draft.can_add_pass(Draft::row_scope, described(reduction))));
  }

  void add_store(NodeId id, DraftId in, ValueId value, NestId nest) {
    Kernel& kernel = drafts_[in].kernel;
    kernel.stores.push_back({value, id, kernel.values[value].index, nest});
    ++drafts_[in].streams;
  }

  // Computing

  /// The value of node `id` at `index` in a draft, as a load until the sweep decides otherwise.
  ValueId request(NodeId id, DraftId in, const Index& index, const std::vector<ScopeId>& scopes) {
    Draft& draft = drafts_[in];
    const auto in_draft = std::ranges::equal_range(requests_[id], in, {}, &Request::draft);
    for (Request& known : in_draft) {
      if (value_of(known).index != index) continue;
      for (const ScopeId scope : scopes) {
        if (!std::ranges::contains(known.scopes, scope)) known.scopes.push_back(scope);
      }
      return known.value;
    }
    if (in_draft.empty()) ++draft.streams;
    const ValueId value = draft.kernel.add({.dtype = graph_[id].type.dtype, .index = index});
    requests_[id].insert(in_draft.end(), {in, value, scopes});
    return value;
  }

  void compute(NodeId id, const Request& place) {
    const Node& node = graph_[id];
    const Index index = value_of(place).index;
    Value value{.op = node.op, .dtype = node.type.dtype, .source = node.a, .node = &node};
    if (node.op == Op::input) {
      value.source = id;
      value.index = index;
    } else if (node.op == Op::iota) {
      value.index = index;
    } else if (node.kind() == Kind::reduction) {
      fold(id, place, index, value);
    } else if (node.kind() == Kind::view) {
      value.operands = {
          request(node.operands[0], place.draft, viewed_index(node, place, index), place.scopes)};
    } else {
      for (const NodeId operand : node.operands)
        value.operands.push_back(request(operand, place.draft, index, place.scopes));
    }
    value_of(place) = std::move(value);
  }

  Index viewed_index(const Node& view, const Request& place, const Index& index) {
    Draft& draft = drafts_[place.draft];
    IndexSpace& space = draft.kernel.space;
    const Shape& shape = graph_[view.operands[0]].type.shape;
    if (view.op != Op::gather) return operand_index(space, view, shape, index);

    const Index chosen =
        space.of_value(request(view.operands[1], place.draft, index, place.scopes), shape[view.axis]);
    static_cast<void>(draft.variables_of(chosen));  // while the value still has its index
    return around_axis(space, index, view.type.shape, view.axis).with(chosen, shape[view.axis]);
  }

  void fold(NodeId id, const Request& place, const Index& index, Value& value) {
    const Node& node = graph_[id];
    const NodeId operand = node.operands[0];
    Draft& draft = drafts_[place.draft];
    const Reduction reduction = described(id);
    const ScopeId user = std::ranges::max(place.scopes);
    const Draft::Loops loops = facts_[id].long_reduction == id || fits_as_pass(id, id, place)
                                   ? draft.add_pass(user, reduction)
                                   : draft.add_unrolled(user, reduction.extents);

    Kernel& kernel = draft.kernel;
    const Shape& shape = graph_[operand].type.shape;
    const std::int64_t stride = graph::stride(shape, node.axis);
    const auto [outer, inner] = kernel.space.divide(index, stride);
    const Index along = kernel.space.flatten(kernel.nests[loops.nest].variables);
    const Index element = AroundAxis{outer, along, inner, stride}.with(along, shape[node.axis]);
    value.nest = loops.nest;
    value.operands = {request(operand, place.draft, element, {loops.scope})};
    if (finds_position(node.op)) value.operands.push_back(kernel.add({Op::iota, node.type.dtype, {}, along}));
  }

  [[nodiscard]] Reduction described(NodeId reduction) const {
    return describe_reduction(graph_, facts_, reduction);
  }
  Value& value_of(const Request& request) { return drafts_[request.draft].kernel.values[request.value]; }
  [[nodiscard]] std::int64_t count(NodeId id) const { return graph_[id].type.shape.count(); }
  [[nodiscard]] int stream_limit() const {
    return std::min(tuning::max_streams, target_.max_arguments * 3 / 4);
  }

  const graph::Graph& graph_;
  const Target& target_;
  std::vector<Facts> facts_;
  /// For each node, in the order of their drafts.
  std::vector<Requests> requests_;
  /// For each node that must be in memory whatever fusion prefers, the earliest stage that reads it.
  std::vector<std::optional<DraftId>> readers_;
  std::map<std::ptrdiff_t, NodeId> unfused_;
  std::deque<Draft> drafts_;
  std::map<Loops, DraftId> latest_drafts_;
};

}  // namespace

std::vector<Stage> fuse(const graph::Graph& graph, const Target& target) {
  return Fuser{graph, target}.run();
}

}  // namespace clkit::compiler
