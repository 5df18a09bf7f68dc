#pragma once

#include "graph/graph.hpp"

namespace clkit::compiler {

constexpr graph::NodeId no_node = -1;

/// What fusion needs to know of the nodes that lead to a node. Its *cone* is the node with those that
/// only it uses, back to broadcasts: what is computed again if the node is.
struct Facts {
  /// Strides at which loops over the node should be cut, rising from 1 to its count. They refine its
  /// shape by that of a reshape's operand, so that indices need no division.
  std::vector<std::int64_t> cuts;
  /// Instructions for one element of the cone.
  double instructions = 0;
  /// Elements that the cone loads for one of its own.
  double loads = 0;
  /// A reduction in the cone that is too long to unroll.
  graph::NodeId long_reduction = no_node;
  /// The nearest reduction that feeds it with no broadcast between, in its cone or not.
  graph::NodeId reduction = no_node;
  /// The elements of the largest array that it is computed from.
  std::int64_t footprint = 1;
};

std::vector<Facts> gather_facts(const graph::Graph& graph);

/// The extents of the loops over the strides from `least` up to `most`, outermost first.
std::vector<std::int64_t> loop_extents(const Facts& facts, std::int64_t least, std::int64_t most);

/// What a reduction asks of the kernel that it goes into.
struct Reduction {
  /// Its loops, outermost first.
  std::vector<std::int64_t> extents;
  /// Results whose elements lie side by side in its operand: 1 if it runs along the innermost axis.
  std::int64_t neighbours;
  /// Bound by arithmetic and not by memory.
  bool is_compute_bound;
  /// A matrix product that is worth tiling in local memory.
  bool is_large_product;
};

Reduction describe_reduction(const graph::Graph& graph, std::span<const Facts> facts, graph::NodeId id);

/// True if a node is far larger than what it is computed from, like the pairs of two sets of points.
bool is_pairwise(const graph::Node& node, const Facts& facts);

}  // namespace clkit::compiler
