#pragma once

#include "graph/var.hpp"
#include "runtime/storage.hpp"

namespace clkit::detail {

/// A small graph over stored arrays that has yet to run. It holds storage and not handles, so closing an
/// operand does not affect it.
class Expression {
 public:
  /// Past this size an expression is launched before it is used, so that each op takes bounded time.
  static constexpr int max_nodes = 256;

  explicit Expression(const runtime::DeviceState& device);

  /// In a pending tensor, its one output is the tensor's value.
  graph::Graph graph;

  /// How far the expression had grown at some point.
  struct Mark {
    int nodes, scalars, inputs;
  };

  [[nodiscard]] Mark mark() const { return {graph.size(), graph.scalars.size(), inputs_.size()}; }
  void roll_back(const Mark& mark);

  /// A node for stored elements.
  graph::Var read(runtime::StoragePtr storage, const graph::Type& type);
  [[nodiscard]] bool has_room_for(const Expression& other) const {
    return other.graph.size() < max_nodes && graph.size() < 2 * max_nodes;
  }
  /// A copy of the nodes of `other`, and the one that is its output.
  graph::Var append(const Expression& other);

  /// True if it does no arithmetic, so that copying it repeats no work.
  [[nodiscard]] bool is_view() const;
  [[nodiscard]] bool reads(const runtime::Storage& storage) const;
  [[nodiscard]] bool reads_shared_memory() const;
  /// True if its inputs are so much larger than its output that they should not be kept for it.
  [[nodiscard]] bool pins_memory() const;

  /// Runs it on the device that it was made for, and returns each output.
  [[nodiscard]] runtime::StorageList run(const runtime::DevicePtr& device) const;
  /// Runs it once, however many threads ask, and returns its first output.
  const runtime::StoragePtr& launch(const runtime::DevicePtr& device);

 private:
  std::int64_t slot_of(runtime::StoragePtr&& storage);

  runtime::StorageList inputs_;
  /// Recursive, since a memory-pressure callback during the launch may read this very tensor.
  std::recursive_mutex mutex_;
  runtime::StoragePtr result_;
};

}  // namespace clkit::detail
