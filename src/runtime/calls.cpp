#include "runtime/calls.hpp"

#include <clkit/error.hpp>

#include "graph/calls.hpp"
#include "graph/element_type.hpp"
#include "runtime/run.hpp"

namespace clkit::runtime {
namespace {

using Storages = std::vector<StoragePtr>;

/// Waits for the one value of a 0-d array.
template <class T>
T value_of(const Storage& array, std::string_view name) {
  T value{};
  array.download(name, std::as_writable_bytes(std::span{&value, 1}));
  return value;
}

bool is_true(const Storage& condition, std::string_view name) {
  return value_of<std::uint8_t>(condition, name) != 0;
}

Storages run_loop(const DevicePtr& device, std::string_view name, const graph::Node& loop,
                  const Executable& body, Storages inputs, std::span<const Scalar> outer_scalars) {
  const graph::Details& details = *loop.details;
  const auto first_carried = details.constant_count;
  const auto carried = details.carried_count;
  std::vector<Scalar> scalars{outer_scalars.begin(), outer_scalars.end()};
  scalars.resize(details.turn_scalar + 1, 0);

  Storages stacked;
  for (const graph::Type& type : std::span{details.results}.subspan(carried))
    stacked.push_back(std::make_shared<Storage>(device, name, type.bytes()));
  const std::int64_t length =
      loop.a == compiler::as_carried ? value_of<std::int64_t>(*inputs.back(), name) : loop.a;
  for (std::int64_t turn = 0; loop.a == compiler::until_done ? is_true(*inputs.back(), name) : turn < length;
       ++turn) {
    const std::int64_t row = loop.b != 0 ? loop.a - 1 - turn : turn;
    scalars.back() = row;
    StorageList outputs = run(device, name, body, inputs, scalars);
    for (std::int64_t i = 0; i < std::ssize(stacked); ++i) {
      const std::size_t bytes = details.results[carried + i].bytes() / loop.a;
      stacked[i]->copy_from(*outputs[carried + i], row * bytes, bytes);
    }
    std::move(outputs.begin(), outputs.begin() + carried, inputs.begin() + first_carried);
  }
  stacked.insert(stacked.begin(), inputs.begin() + first_carried, inputs.end());
  return stacked;
}

Storages run_branch(const DevicePtr& device, std::string_view name, const Callee& branches,
                    std::span<const StoragePtr> operands, std::span<const Scalar> scalars) {
  const Executable& taken = *branches.functions[is_true(*operands[0], name) ? 0 : 1];
  const StorageList results = run(device, name, taken, operands.subspan(1), scalars);
  return {results.begin(), results.end()};
}

/// A buffer of the array's element type, so that the kernel's signature is checked against it.
CLMemory typed(const Storage& storage, const graph::Type& type) {
  const CLBuffer<std::byte> bytes = storage.view(type.bytes());
  CLMemory memory = bytes;  // booleans are bytes, which fit any pointer
  if (type.dtype != DType::boolean)
    graph::with_element_type(type.dtype, [&]<class T>(T) { memory = bytes.as<T>(); });
  return memory;
}

WorkSize work_size(const std::vector<std::int64_t>& sizes) {
  WorkSize size;
  for (const std::int64_t each : sizes) size.sizes.at(size.dimensions++) = each;
  return size;
}

Storages run_kernel(const DevicePtr& device, std::string_view name, const compiler::Call& call,
                    const CLKernel& kernel, const Storages& inputs) {
  const graph::KernelLaunch launch = graph::KernelLaunch::of(*call.node.details);
  std::vector<CLMemory> arrays;
  for (const StoragePtr& input : inputs) arrays.push_back(typed(*input, call.operand_types[arrays.size()]));
  Storages results;
  for (const graph::Type& type : call.node.details->results) {
    results.push_back(std::make_shared<Storage>(device, name, type.bytes()));
    if (launch.zeroes_results) results.back()->view(type.bytes()).fill(device->queue, std::byte{0});
    arrays.push_back(typed(*results.back(), type));
  }
  KernelArgs arguments;
  for (const CLMemory& array : arrays) arguments.emplace_back(array);
  for (const Scalar& number : launch.numbers) add_number(arguments, number, number.holder());
  device->launch(kernel, {work_size(launch.global), work_size(launch.local)}, arguments);
  return results;
}

}  // namespace

Storages run_call(const DevicePtr& device, std::string_view name, const compiler::Call& call,
                  const Callee& callee, Storages operands, std::span<const Scalar> scalars) {
  if (call.node.op == graph::Op::custom_kernel)
    return run_kernel(device, name, call, callee.program->kernels[0], operands);

  Storages results = call.node.op == graph::Op::scan
                         ? run_loop(device, name, call.node, *callee.functions[0], operands, scalars)
                         : run_branch(device, name, callee, operands, scalars);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].use_count() > 1)
      results[i] = results[i]->copy(name, call.node.details->results[i].bytes());
  }
  return results;
}

}  // namespace clkit::runtime
