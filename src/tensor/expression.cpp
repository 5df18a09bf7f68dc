#include "tensor/expression.hpp"

#include <clkit/error.hpp>

#include <algorithm>

#include "runtime/run.hpp"

namespace clkit::detail {

using graph::Node;
using graph::NodeId;
using graph::Op;
using graph::Var;
using runtime::StoragePtr;

Expression::Expression(runtime::DevicePtr device) : device_(std::move(device)) {
  graph.has_float64 = device_->has_float64;
  graph.nodes.reserve(8);
  graph.scalars.reserve(4);
}

void Expression::roll_back(const Mark& mark) {
  graph.nodes.resize(mark.nodes);
  graph.scalars.resize(mark.scalars, false);
  inputs_.resize(mark.inputs);
}

Var Expression::read(StoragePtr storage, const graph::Type& type) {
  const std::size_t slot = std::ranges::find(inputs_, storage) - inputs_.begin();
  if (slot == inputs_.size()) inputs_.push_back(std::move(storage));
  return {graph, input_node(slot, *inputs_[slot], type)};
}

Var Expression::append(const Expression& other) {
  const auto first_scalar = std::ssize(graph.scalars);
  graph.scalars.insert(graph.scalars.end(), other.graph.scalars.begin(), other.graph.scalars.end());
  std::vector<NodeId> ids;
  ids.reserve(other.graph.nodes.size());
  for (const Node& original : other.graph.nodes) {
    Node node = original.renumbered(ids);
    if (node.op == Op::scalar) node.a += first_scalar;
    ids.push_back(node.op == Op::input ? read(other.inputs_[node.a], node.type).id()
                                       : graph.add(std::move(node)));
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
  return std::ranges::count(inputs_, &storage, &StoragePtr::get) > 0;
}

bool Expression::reads_shared_memory() const {
  return std::ranges::any_of(inputs_, &runtime::Storage::is_shared);
}

bool Expression::pins_memory() const {
  std::size_t held = 0;
  for (const StoragePtr& input : inputs_) held += input->capacity();
  return held > 4 * std::max<std::size_t>(graph[graph.outputs[0]].type.bytes(), 1024);
}

StoragePtr Expression::launch() {
  const std::scoped_lock lock{mutex_};
  if (!result_) {
    const std::shared_ptr<const runtime::Executable> executable = device_->plans.find_or_compile(graph);
    result_ = std::move(runtime::run(device_, graph.call, *executable, inputs_, graph.scalars).front());
  }
  return result_;
}

Node input_node(std::size_t slot, const runtime::Storage& storage, const graph::Type& type) {
  const std::size_t offset = storage.offset() == 0 ? 0 : storage.offset() / size_of(type.dtype);
  return {.op = Op::input,
          .type = type,
          .a = static_cast<std::int64_t>(slot),
          .b = static_cast<std::int64_t>(offset)};
}

void check_float64(const graph::Graph& graph, std::size_t first, const runtime::DeviceState& device) {
  const auto is_float64 = [](const Node& node) { return node.type.dtype == DType::float64; };
  if (!device.has_float64 && std::ranges::any_of(std::span{graph.nodes}.subspan(first), is_float64)) {
    graph.fail<TypeError>("{} has no float64; convert to float32 on the host", device.describe());
  }
}

}  // namespace clkit::detail
