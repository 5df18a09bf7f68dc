#include <clkit/tensor/jit.hpp>

#include <algorithm>

#include "runtime/run.hpp"
#include "transforms/arguments.hpp"
#include "transforms/explain.hpp"

namespace clkit::detail {

using graph::Node;
using graph::Op;

constexpr std::string_view jit_call = "jit";

/// One traced signature.
class Capture {
 public:
  Capture(TracedFunction traced, std::shared_ptr<const void> shape)
      : function(std::move(traced)),
        result_shape(std::move(shape)),
        result_types(graph::output_types(function.graph)) {}

  const TracedFunction function;
  const std::shared_ptr<const void> result_shape;
  const std::vector<graph::Type> result_types;

  /// Compiled at its first use, since a function that only other traced functions call needs no program.
  const runtime::Executable& executable(const FlatArguments& arguments) {
    if (is_compiled_.load(std::memory_order_acquire)) return *executable_;
    const std::scoped_lock lock{mutex_};
    if (!executable_)
      executable_ = function.device->plans.compile(frozen(arguments), compiler::Sizes::in_source);
    is_compiled_ = true;
    return *executable_;
  }

 private:
  /// The graph with the body's numbers as constants, and with the numbers among the arguments as scalars.
  [[nodiscard]] graph::Graph frozen(const FlatArguments& arguments) const {
    graph::Graph graph = function.graph;
    graph.scalars = {};
    while (graph.scalars.size() < std::ssize(arguments.numbers)) graph.scalars.push_back(0);
    for (Node& node : graph.nodes) {
      if (node.op == Op::scalar) {
        const DType precision =
            node.type.weak && is_floating(node.type.dtype) ? DType::float64 : node.type.dtype;
        node = {.op = Op::constant,
                .type = node.type,
                .a = function.graph.scalars[node.a].rounded_to(precision).bits()};
      } else if (node.op == Op::input) {
        const auto place = static_cast<std::size_t>(node.a);
        const auto number =
            std::ranges::lower_bound(arguments.numbers, place, {}, &std::pair<std::size_t, Scalar>::first);
        const auto numbers_before = number - arguments.numbers.begin();
        if (number != arguments.numbers.end() && number->first == place) node.op = Op::scalar;
        node.a = node.op == Op::scalar ? numbers_before : node.a - numbers_before;
      }
    }
    return graph;
  }

  std::mutex mutex_;
  std::shared_ptr<const runtime::Executable> executable_;
  std::atomic<bool> is_compiled_ = false;
};

namespace {

/// Calls `visit` with the type of each leaf of the arguments.
void for_each_type(const FlatArguments& arguments, const auto& visit) {
  auto number = arguments.numbers.begin();
  for (const Tensor& leaf : arguments.leaves) {
    const StatePtr& state = TensorAccess::state(leaf);
    state ? visit(state->type) : visit(graph::weak_type(number++->second));
  }
}

}  // namespace

/// What tells the captures of one function apart.
struct CallSignature {
  std::string structure;
  SmallList<std::int64_t, 16> words;

  CallSignature(const JitCache::Call& call, const runtime::DeviceState& device)
      : structure(call.arguments.structure),
        words{reinterpret_cast<std::intptr_t>(call.types), device.number,
              std::ssize(call.arguments.numbers)} {
    for (const auto& number : call.arguments.numbers)
      words.push_back(static_cast<std::int64_t>(number.first));
    for_each_type(call.arguments, [&](const graph::Type& type) {
      words.push_back((type.shape.rank() * 256 + static_cast<int>(type.dtype)) * 2 + (type.weak ? 1 : 0));
      for (const std::int64_t extent : type.shape) words.push_back(extent);
    });
  }

  [[nodiscard]] std::size_t hash() const {
    std::size_t hash = structure.empty() ? 0 : std::hash<std::string>{}(structure);
    for (const std::int64_t word : words) graph::mix(hash, word);
    return hash;
  }

  bool operator==(const CallSignature&) const = default;
};

namespace {

/// The storage of a tensor, at the start of a buffer as plans expect.
runtime::StoragePtr plan_input(const Tensor& tensor) {
  TensorState& state = *TensorAccess::open(tensor, jit_call);
  runtime::StoragePtr storage = state.storage(jit_call);
  if (storage->offset() != 0) storage = storage->copy(jit_call, state.type.bytes());
  return storage;
}

JitCache::Leaves replay(Capture& capture, const FlatArguments& arguments) {
  const TracedFunction& function = capture.function;
  runtime::StorageList inputs;
  for (const Tensor& leaf : arguments.leaves) {
    if (TensorAccess::state(leaf)) inputs.push_back(plan_input(leaf));
  }
  for (const Tensor& captured : function.captures) inputs.push_back(plan_input(captured));
  SmallList<Scalar, 4> scalars;
  for (const auto& number : arguments.numbers) scalars.push_back(number.second);

  runtime::StorageList outputs =
      runtime::run(function.device, jit_call, capture.executable(arguments), inputs, scalars);
  JitCache::Leaves results;
  for (runtime::StoragePtr& output : outputs) {
    results.push_back(
        TensorAccess::make(function.device, capture.result_types[results.size()], std::move(output)));
  }
  return results;
}

/// A call under another transform, which records the body's nodes.
JitCache::Leaves inlined(const Capture& capture, const FlatArguments& arguments) {
  const auto body = [&](graph::Graph& graph, const graph::Vars& inputs) {
    return graph::call(graph, capture.function.graph, inputs);
  };
  JitCache::Leaves results;
  for (Tensor& result : apply_traced(capture.function, arguments.tensors(jit_call), body))
    results.push_back(std::move(result));
  return results;
}

bool is_traced(const Tensor& tensor) {
  return std::holds_alternative<TensorState::Traced>(TensorAccess::open(tensor, jit_call)->content(jit_call));
}

}  // namespace

class JitCache::State {
 public:
  explicit State(std::size_t capacity) : captures(std::max<std::size_t>(capacity, 1)) {}

  std::shared_ptr<Capture> capture_for(const Call& call) {
    CommonDevice common = device_of(jit_call, call.arguments);
    const runtime::DevicePtr& device = common.get();
    const CallSignature signature{call, *device};
    if (std::shared_ptr<Capture> known = find(signature)) return known;

    const std::scoped_lock capturing{capture_mutex_};
    if (std::shared_ptr<Capture> known = find(signature)) return known;
    std::vector<graph::Type> types;
    for_each_type(call.arguments, [&](const graph::Type& type) { types.push_back(type); });
    const Body body = call.body();
    auto capture = std::make_shared<Capture>(
        trace(jit_call, types.empty() ? nullptr : device, types, body.function), body.result_shape);
    // What it took from an enclosing trace will be gone by the next call.
    if (std::ranges::any_of(capture->function.captures, is_traced)) return capture;
    // A plan that does not build is not kept.
    if (!Trace::current()) static_cast<void>(capture->executable(call.arguments));
    const std::scoped_lock lock{mutex};
    return captures.insert(signature, std::move(capture));
  }

  std::mutex mutex;
  LruCache<CallSignature, std::shared_ptr<Capture>, graph::MemberHash> captures;

 private:
  std::shared_ptr<Capture> find(const CallSignature& signature) {
    const std::scoped_lock lock{mutex};
    const std::shared_ptr<Capture>* known = captures.find(signature);
    return known ? *known : nullptr;
  }

  /// Held while the body runs, so that it runs once a signature. The body may call its own jit function.
  std::recursive_mutex capture_mutex_;
};

JitCache::JitCache(std::size_t capacity) : state_(std::make_shared<State>(capacity)) {}

JitCache::Results JitCache::run(const Call& call) const {
  std::shared_ptr<Capture> capture = state_->capture_for(call);
  const void* const shape = capture->result_shape.get();
  // The shape's pointer takes over the reference to the capture.
  return {Trace::current() ? inlined(*capture, call.arguments) : replay(*capture, call.arguments),
          {std::move(capture), shape}};
}

Explanation JitCache::explain(const Call& call) const {
  return explanation_of(state_->capture_for(call)->executable(call.arguments));
}

std::size_t JitCache::size() const {
  const std::scoped_lock lock{state_->mutex};
  return state_->captures.size();
}

std::size_t JitCache::evictions() const {
  const std::scoped_lock lock{state_->mutex};
  return state_->captures.evictions();
}

}  // namespace clkit::detail
