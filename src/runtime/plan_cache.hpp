#pragma once

#include <clkit/cl/context.hpp>
#include <clkit/tensor/device.hpp>

#include <mutex>

#include "compiler/plan.hpp"
#include "compiler/target.hpp"
#include "graph/graph.hpp"
#include "support/lru_cache.hpp"
#include "support/spin_lock.hpp"

namespace clkit::runtime {

/// The kernels of one source, which plans for many shapes can share.
struct Program {
  std::string source;
  std::vector<CLKernel> kernels;
  /// Their names, for messages.
  std::string label;
};

struct Executable;

/// What a compiler::Call runs: a plan for each of its functions, or the user's kernel.
struct Callee {
  std::vector<std::shared_ptr<const Executable>> functions;
  std::shared_ptr<const Program> program;
};

/// A plan that is ready to launch. Its source has moved to its program.
struct Executable {
  compiler::Plan plan;
  /// Null if the plan launches nothing.
  std::shared_ptr<const Program> program;
  /// One for each of the plan's calls.
  std::vector<Callee> callees;
};

/// Compiles graphs for one device, and remembers recent plans and programs.
class PlanCache {
 public:
  PlanCache(CLContext context, const CLDevice& device);

  /// The plan of a graph, with sizes as arguments.
  std::shared_ptr<const Executable> find_or_compile(const graph::Graph& graph);
  /// A new plan for the caller to keep. Only its program is cached here.
  std::shared_ptr<const Executable> compile(const graph::Graph& graph, compiler::Sizes sizes);

  [[nodiscard]] const compiler::Target& target() const { return target_; }
  /// Fills in the figures that concern plans and programs.
  void report(DeviceStats& stats) const;

 private:
  std::shared_ptr<const Program> program_for(const std::string& source, const std::string& flags,
                                             std::span<const std::string> kernels);

  CLContext context_;
  compiler::Target target_;
  std::string build_flags_;
  /// Held during a build, so that two threads do not build one source. Lookups do not wait for it.
  std::mutex build_mutex_;
  mutable detail::SpinLock mutex_;
  detail::LruCache<graph::Graph, std::shared_ptr<const Executable>, graph::MemberHash> plans_{1024};
  detail::LruCache<std::string, std::shared_ptr<const Program>> programs_{512};
  std::size_t programs_built_ = 0;
  std::size_t programs_loaded_ = 0;
};

}  // namespace clkit::runtime
