#include "tensor/expression.hpp"

#include <algorithm>

#include "graph/views.hpp"
#include "runtime/run.hpp"

namespace clkit::detail {

using graph::Node;
using graph::NodeId;
using graph::Op;
using graph::Var;
using runtime::StoragePtr;

Expression::Expression(const runtime::DeviceState& device) {
  graph.has_float64 = device.has_float64;
  graph.nodes.reserve(7);  // under 1 KiB, which allocators serve fastest
}

void Expression::roll_back(const Mark& mark) {
  graph.nodes.resize(mark.nodes);
  graph.scalars.truncate(mark.scalars);
  inputs_.truncate(mark.inputs);
}

std::int64_t Expression::slot_of(StoragePtr&& storage) {
  // Only a transform has more inputs than this, and passing one of those twice does no harm.
  const auto searched = std::span{inputs_}.first(std::min(inputs_.size(), 3 * max_nodes));
  if (const auto known = std::ranges::find(searched, storage); known != searched.end())
    return known - searched.begin();
  inputs_.push_back(std::move(storage));
  return inputs_.size() - 1;
}

Var Expression::read(StoragePtr storage, const graph::Type& type) {
  const std::size_t offset = storage->offset();
  const Var input{graph, graph.emplace(Op::input, type, graph::Operands{}, 0, slot_of(std::move(storage)))};
  if (offset == 0) return input;
  // A slice of the application's buffer is read through the whole of it.
  const auto start = static_cast<std::int64_t>(offset / size_of(type.dtype));
  graph.nodes.back().type.shape = {start + type.shape.count()};
  return reshape(slice(input, 0, start, type.shape.count()), type.shape);
}

Var Expression::append(const Expression& other) {
  const auto first_scalar = std::ssize(graph.scalars);
  for (const Scalar& number : other.graph.scalars) graph.scalars.push_back(number);
  SmallList<NodeId, 16> ids;
  for (const Node& original : other.graph.nodes) {
    Node node = original.renumbered(ids);
    if (node.op == Op::scalar) node.a += first_scalar;
    if (node.op == Op::input) node.a = slot_of(StoragePtr{other.inputs_[node.a]});
    ids.push_back(graph.add(std::move(node)));
  }
  return {graph, ids[other.graph.outputs[0]]};
}

bool Expression::is_view() const {
  return std::ranges::all_of(graph.nodes, [](const Node& node) {
    return node.kind() == graph::Kind::leaf ||
           (node.kind() == graph::Kind::view && node.operands.size() == 1);
  });
}

bool Expression::reads(const runtime::Storage& storage) const {
  return std::ranges::contains(inputs_, &storage, &StoragePtr::get);
}

bool Expression::reads_shared_memory() const {
  return std::ranges::any_of(inputs_, [](const StoragePtr& input) { return input->is_shared(); });
}

bool Expression::pins_memory() const {
  std::size_t held = 0;
  for (const StoragePtr& input : inputs_) held += input->capacity();
  return held > 4096 && held > 4 * graph[graph.outputs[0]].type.bytes();
}

runtime::StorageList Expression::run(const runtime::DevicePtr& device) const {
  return runtime::run(device, graph.call, *device->plans.find_or_compile(graph), inputs_, graph.scalars);
}

const StoragePtr& Expression::launch(const runtime::DevicePtr& device) {
  const std::scoped_lock lock{mutex_};
  if (!result_) result_ = std::move(run(device)[0]);
  return result_;
}

}  // namespace clkit::detail
