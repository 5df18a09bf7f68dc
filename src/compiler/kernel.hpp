#pragma once

#include "compiler/index.hpp"
#include "graph/graph.hpp"

namespace clkit::compiler {

/// Numbers an array in device memory: a node of the graph, or scratch space after them.
using ArrayId = int;
/// Numbers a Nest of a Kernel.
using NestId = int;

/// One element that a kernel computes, as a function of its loop variables.
struct Value {
  /// `input` loads, `iota` is `index` itself, and a view passes its operand on.
  graph::Op op = graph::Op::input;
  DType dtype = DType::float32;
  /// A reduction that finds a position has the position as its second operand.
  std::vector<ValueId> operands;
  Index index;
  /// The array of a load, or Node::a of a scalar or a constant.
  std::int64_t source = 0;
  /// The loops that a reduction folds.
  NestId nest = 0;
  /// For `custom` and `repeat`, the node with their details.
  const graph::Node* node = nullptr;
  /// The variables that it depends on, once Kernel::analyse has run.
  VariableSet variables = 0;

  [[nodiscard]] bool is_reduction() const { return graph::info(op).kind == graph::Kind::reduction; }
};

/// Loops, outermost first.
struct Nest {
  std::vector<AtomId> variables;
  /// Short enough to be written out wherever its reduction is needed. Other nests run once a row.
  bool is_unrolled = false;
};

/// A result that goes to memory.
struct Store {
  ValueId value;
  ArrayId array;
  Index index;
  /// The loops, inside the rows, that it runs in.
  NestId nest;
  /// A reduction's partial result: each block of the reduction writes a copy of the rows of its own.
  bool is_partial = false;
};

/// One run over a nest: reductions that can go side by side, and stores.
struct Pass {
  NestId nest;
  /// Passes of a lower level come first, and only their reductions are read here.
  int level;
  std::vector<ValueId> reductions;
  std::vector<int> stores;
};

/// The one kernel form: for each row, independently of the others, a list of passes.
struct Kernel {
  static constexpr NestId rows = 0;

  IndexSpace space;
  std::vector<Nest> nests{1};
  std::vector<Value> values;
  std::vector<Store> stores;

  // Derived by `analyse`.
  /// The values that the stores need, operands first.
  std::vector<ValueId> live;
  std::vector<Pass> passes;
  /// For each atom that is in use, the variables that it depends on.
  std::vector<VariableSet> atom_variables;

  /// Fills the derived members, and Value::variables.
  void analyse();
  /// Makes one loop of any two that every index walks as one, then analyses.
  void merge_loops();

  ValueId add(Value value);
  [[nodiscard]] std::int64_t extent(AtomId variable) const { return space[variable].extent; }
  [[nodiscard]] VariableSet variables_of(NestId nest) const { return set_of(nests[nest].variables); }
  [[nodiscard]] VariableSet variables_of(const Index& index) const;
  [[nodiscard]] std::int64_t count(NestId nest) const { return space.count(variables_of(nest)); }
  /// The value that `id` passes on through any views.
  [[nodiscard]] const Value& behind_views(ValueId id) const;
};

/// How an index moves when one variable goes up by one.
enum class Stride : std::uint8_t {
  none,
  unit,
  reversed,  ///< down by one
  clamped,   ///< up by one, or not at all
  wrapped,   ///< up by one, or by less
  other,
};

Stride stride_of(const Kernel& kernel, const Index& index, AtomId variable);

}  // namespace clkit::compiler
