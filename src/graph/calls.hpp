#pragma once

#include "graph/function.hpp"

// Nodes of Kind::call, as structs. `of` takes one apart, and `add_to` makes one and returns its results.
// Their functions have no `scalar` nodes.

namespace clkit::graph {

/// `length` turns of a body that takes (int32 turn, constants, carried values, a row of each of `rows`) and
/// returns (carried values, a row of each further result).
struct Scan {
  Graph body;
  Vars constants, carried, rows;
  std::int64_t length = 0;
  bool is_reversed = false;

  static Scan of(const Node& node, const Vars& operands);
  /// Leaves out the constants and rows that the body does not read. What an elementwise body shares among
  /// its turns moves out of it, so that the sums in its derivative come after the loop and not in each turn.
  [[nodiscard]] Vars add_to(Graph& graph) const;
  /// The types of the body's inputs.
  [[nodiscard]] std::vector<Type> body_inputs() const;
  [[nodiscard]] std::vector<Type> result_types() const;
};

/// Both functions take (constants, carried values). The body runs while any element of the condition holds,
/// and must leave alone what belongs to the others.
struct WhileLoop {
  Graph condition, body;
  Vars constants, carried;
  /// The first carried value goes up by one in each turn, and the condition is that it is below the second.
  bool is_counted = false;

  static WhileLoop of(const Node& node, const Vars& operands);
  [[nodiscard]] Vars add_to(Graph& graph) const;
};

/// One of two functions of `arguments`, chosen by a 0-d boolean.
struct Cond {
  Graph if_true, if_false;
  Var condition;
  Vars arguments;

  static Cond of(const Node& node, const Vars& operands);
  [[nodiscard]] Vars add_to(Graph& graph) const;
};

/// `values` as they are, whose derivative with respect to `arguments` is that of a user's rule.
struct CustomDerivative {
  enum class Direction : std::uint8_t { forward, backward };

  /// Takes (values, arguments, constants, changes). Forward, it turns a tangent of each argument into one of
  /// each value; backward, a cotangent of each value into one of each argument.
  Graph rule;
  Direction direction = Direction::backward;
  Vars values, arguments, constants;

  static CustomDerivative of(const Node& node, const Vars& operands);
  [[nodiscard]] Vars add_to(Graph& graph) const;
};

/// The user's kernel. Details::text is its name and Details::texts its source and build flags. This struct is
/// what Details::numbers holds.
struct KernelLaunch {
  std::vector<std::int64_t> global, local;
  std::vector<Scalar> numbers;
  bool zeroes_results = true;

  static KernelLaunch of(const Details& details);
  [[nodiscard]] std::vector<std::int64_t> encoded() const;
};

/// Adds a copy of a call node on other operands, and returns its results.
Vars add_call(Graph& graph, Node node, const Vars& operands);

/// The lists, one after another.
Vars joined(std::initializer_list<std::span<const Var>> lists);

/// Takes consecutive parts off the front of a list.
class Parts {
 public:
  explicit Parts(std::span<const Var> list) : rest_(list) {}

  Vars take(std::size_t count) {
    const std::span part = rest_.first(count);
    rest_ = rest_.subspan(count);
    return {part.begin(), part.end()};
  }
  Vars rest() { return take(rest_.size()); }

 private:
  std::span<const Var> rest_;
};

}  // namespace clkit::graph
