#include "graph/graph.hpp"

#include <clkit/error.hpp>

#include <algorithm>
#include <numeric>

namespace clkit::graph {
std::string to_string(const Type& type) {
  return std::string{clkit::to_string(type.dtype)} + clkit::to_string(type.shape);
}

bool Details::operator==(const Details&) const = default;

SharedDetails::SharedDetails(Details details)
    : shared_ptr(std::make_shared<const Details>(std::move(details))) {}

std::size_t Node::hash() const {
  auto hash = static_cast<std::size_t>(op) << 16U | static_cast<std::size_t>(type.dtype) << 8U | axis;
  for (const std::int64_t extent : type.shape) mix(hash, extent);
  for (const NodeId operand : operands) mix(hash, operand);
  mix(hash, a);
  mix(hash, b);
  return hash;
}

Node Node::renumbered(std::span<const NodeId> ids) const {
  Node node{op, type, {}, axis, a, b, details};
  for (const NodeId operand : operands) node.operands.push_back(ids[operand]);
  return node;
}

std::size_t Graph::hash() const {
  std::size_t hash = 0;
  for (const Node& node : nodes) mix(hash, static_cast<std::int64_t>(node.hash()));
  for (const NodeId output : outputs) mix(hash, output);
  return hash;
}

bool Graph::operator==(const Graph& other) const { return outputs == other.outputs && nodes == other.nodes; }

Graph without_dead_nodes(const Graph& graph) {
  std::vector<bool> is_live(graph.nodes.size());
  for (const NodeId output : graph.outputs) is_live[output] = true;
  for (NodeId id = graph.size() - 1; id >= 0; --id) {
    if (!is_live[id]) continue;
    for (const NodeId operand : graph[id].operands) is_live[operand] = true;
  }
  Graph live{.scalars = graph.scalars, .call = graph.call, .has_float64 = graph.has_float64};
  std::vector<NodeId> ids(graph.nodes.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (is_live[id]) ids[id] = live.add(graph[id].renumbered(ids));
  }
  for (const NodeId output : graph.outputs) live.outputs.push_back(ids[output]);
  return live;
}

std::int64_t stride(const Shape& shape, int axis) {
  return std::accumulate(shape.begin() + axis + 1, shape.end(), std::int64_t{1}, std::multiplies{});
}

void check_extents(std::string_view call, const Shape& shape) {
  // Leaves room to count bytes, and for a kernel's last tile to pass the end.
  constexpr double limit = 0x1p58;
  double product = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0) throw ShapeError(detail::text("{}: {} has a negative extent", call, to_string(shape)));
    product *= std::max(static_cast<double>(extent), 1.0);
  }
  if (product > limit) {
    throw ShapeError(detail::text("{}: {} has more than 2^58 elements", call, to_string(shape)));
  }
}

}  // namespace clkit::graph
