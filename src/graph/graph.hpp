#pragma once

#include <clkit/tensor/dtype.hpp>
#include <clkit/tensor/scalar.hpp>
#include <clkit/tensor/shape.hpp>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "graph/op.hpp"
#include "support/format.hpp"

namespace clkit::graph {

/// A node's place in its graph. Operands come before their users.
using NodeId = int;

/// What is known of a tensor without its values.
struct Type {
  DType dtype = DType::float32;
  Shape shape;
  /// Made of host numbers alone, so it takes the dtype of whatever it meets.
  bool weak = false;

  [[nodiscard]] std::size_t bytes() const { return shape.count() * size_of(dtype); }
  bool operator==(const Type&) const = default;
};

/// Such as "float32[2, 3]".
std::string to_string(const Type& type);

using Operands = detail::SmallList<NodeId, 3>;

struct Graph;

/// What the few nodes need that numbers cannot say.
struct Details {
  std::string text;
  std::vector<std::string> texts;
  std::vector<std::int64_t> numbers;
  /// A loop's operands start with this many constants, and go on with this many carried values.
  std::int64_t constant_count = 0, carried_count = 0;
  /// In a loop that the host steers, the host number that holds the turn.
  std::int64_t turn_scalar = 0;
  /// Functions that the node calls. They have no `scalar` nodes: those are passed in as operands.
  std::vector<Graph> graphs;
  /// The types of a node with several results.
  std::vector<Type> results;

  bool operator==(const Details&) const;
};

/// Shared, and compared by value.
struct SharedDetails : std::shared_ptr<const Details> {
  SharedDetails() = default;
  SharedDetails(Details details);
  bool operator==(const SharedDetails& other) const {
    return get() == other.get() || (*this && other && **this == *other);
  }
};

/// One use of a primitive. Op says what `axis`, `a` and `b` mean.
struct Node {
  Op op = Op::input;
  Type type;
  Operands operands;
  int axis = 0;
  std::int64_t a = 0;
  std::int64_t b = 0;
  SharedDetails details;

  [[nodiscard]] Kind kind() const { return info(op).kind; }
  [[nodiscard]] std::size_t hash() const;
  /// This node with each operand `i` replaced by `ids[i]`.
  [[nodiscard]] Node renumbered(std::span<const NodeId> ids) const;
  bool operator==(const Node&) const = default;
};

/// False for a node that runs as a stage of its own, between arrays in memory.
inline bool fuses(const Node& node) { return node.kind() != Kind::algorithm && node.kind() != Kind::call; }

/// A computation as a flat list of nodes, so that nothing needs to recurse over it.
struct Graph {
  std::vector<Node> nodes;
  Operands outputs;
  /// The values of the `scalar` nodes. They are no part of the graph's identity.
  detail::SmallList<Scalar, 4> scalars;
  /// The public call that is adding nodes, for error messages.
  std::string_view call;
  /// Without it, 64-bit integers divide in float32.
  bool has_float64 = true;

  NodeId add(const Node& node) { return emplace(node); }
  NodeId add(Node&& node) { return emplace(std::move(node)); }
  /// `add`, given the node's fields in their order. It saves moving the node.
  template <class... Fields>
  NodeId emplace(Fields&&... fields) {
    nodes.emplace_back(std::forward<Fields>(fields)...);
    return size() - 1;
  }
  [[nodiscard]] const Node& operator[](NodeId id) const { return nodes[id]; }
  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes.size()); }
  [[nodiscard]] std::size_t hash() const;
  bool operator==(const Graph& other) const;

  /// Throws an `E` whose message starts with the current call.
  template <class E, class... Args>
  [[noreturn]] void fail(std::format_string<const Args&...> pattern, const Args&... arguments) const {
    throw E(std::string{call} + ": " + detail::text(pattern, arguments...));
  }
};

/// Adds a number to a hash.
inline void mix(std::size_t& hash, std::int64_t value) {
  hash = (std::rotl(hash, 5) ^ static_cast<std::size_t>(value)) * 0x9e3779b97f4a7c15U;
}

/// Hashes anything that has a `hash()`, for unordered containers.
struct MemberHash {
  std::size_t operator()(const auto& value) const { return value.hash(); }
};

/// The nodes that the outputs need, in their order.
Graph without_dead_nodes(const Graph& graph);

/// The product of the extents after `axis`: the distance between neighbours along it.
std::int64_t stride(const Shape& shape, int axis);

/// Throws ShapeError, in the name of `call`, if an extent is negative or the elements are too many to count.
void check_extents(std::string_view call, const Shape& shape);

}  // namespace clkit::graph
