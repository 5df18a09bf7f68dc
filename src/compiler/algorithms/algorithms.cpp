#include "compiler/algorithms/algorithms.hpp"

#include <clkit/error.hpp>

namespace clkit::compiler {

void add_algorithm(PlanBuilder&, const graph::Graph& graph, graph::NodeId id, const Target&) {
  graph.fail<Error>("{} has no kernel", graph::info(graph[id].op).name);
}

}  // namespace clkit::compiler
