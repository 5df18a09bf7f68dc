#pragma once

#include "graph/graph.hpp"

namespace clkit::graph {

/// A node of a graph under construction. Ops are written as formulas over these.
class Var {
 public:
  Var() = default;
  Var(Graph& graph, NodeId id) : graph_(&graph), id_(id) {}

  /// Adds a node to a graph.
  Var(Graph& graph, Node&& node) : Var(graph, graph.add(std::move(node))) {}
  Var(Graph& graph, const Node& node) : Var(graph, graph.add(node)) {}

  /// False for a default-constructed Var, which stands for "none".
  explicit operator bool() const { return graph_ != nullptr; }
  [[nodiscard]] Graph& graph() const { return *graph_; }
  [[nodiscard]] NodeId id() const { return id_; }
  /// Valid until the graph next grows.
  [[nodiscard]] const Node& node() const { return (*graph_)[id_]; }
  [[nodiscard]] Type type() const { return node().type; }
  [[nodiscard]] Shape shape() const { return node().type.shape; }
  [[nodiscard]] DType dtype() const { return node().type.dtype; }
  [[nodiscard]] bool weak() const { return node().type.weak; }
  [[nodiscard]] int rank() const { return node().type.shape.rank(); }
  [[nodiscard]] std::int64_t count() const { return node().type.shape.count(); }
  [[nodiscard]] std::int64_t extent(int axis) const { return node().type.shape[axis]; }
  /// Such as "float32[2, 3]", for messages.
  [[nodiscard]] std::string describe() const { return to_string(node().type); }

 private:
  Graph* graph_ = nullptr;
  NodeId id_ = 0;
};

/// The type that a host number has on its own: weak, and 32 bits wide unless it needs more.
Type weak_type(const Scalar& value);

/// A user's number. Kernels take it as an argument, so a new value needs no new program.
Var scalar(Graph& graph, const Scalar& value);

/// `scalar`, for an elementwise op with `other`. Beside floats it has their type at once, which saves a node.
Var scalar_beside(Var other, const Scalar& value);

/// A number that belongs to a formula. It is weak, and written into the source.
Var constant(Graph& graph, const Scalar& value);

/// `value` in every element of `type`. Throws RangeError if it does not fit the dtype.
Var constant(Graph& graph, const Scalar& value, const Type& type);

/// The positions along `axis`, repeated along the other axes of `shape`.
Var iota(Graph& graph, const Shape& shape, int axis, DType dtype);

/// The narrower of int32 and int64 that holds every number up to `bound`.
DType index_dtype(std::int64_t bound);

/// True if `x` is one host number, in every element.
inline bool is_number(Var x) { return x.node().op == Op::scalar || x.node().op == Op::constant; }

/// The value of a node that `is_number`.
Scalar number(Var x);

}  // namespace clkit::graph
