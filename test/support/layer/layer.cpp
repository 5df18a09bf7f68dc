#include "support/layer/layer.hpp"

#include <algorithm>
#include <cstdlib>

namespace clkit::test {
namespace layer {
namespace {

// Never destroyed: some tests release handles while the process exits.
std::mutex& state_mutex() {
  static auto& mutex = *new std::mutex;
  return mutex;
}

}  // namespace

const cl_icd_dispatch* next = nullptr;

Locked::Locked() : lock_(state_mutex()) {}

State* Locked::operator->() const {
  static auto* const state = new State;
  return state;
}

bool State::fires(const FailingCall& call, std::size_t count) {
  const bool fails = call.nth != 0 && count >= call.nth && count - call.nth < call.times;
  if (fails) ++counts.faults_fired;
  return fails;
}

bool State::fits(std::size_t bytes) {
  if (!faults.memory_cap || counts.live_bytes + bytes_being_freed + bytes <= *faults.memory_cap) return true;
  ++counts.faults_fired;
  return false;
}

bool State::commit(cl_mem memory) {
  const auto found = memories.find(memory);
  if (found == memories.end() || found->second.is_committed) return true;
  if (found->second.parent) return commit(found->second.parent);
  if (!fits(found->second.bytes)) return false;
  found->second.is_committed = true;
  counts.live_bytes += found->second.bytes;
  return true;
}

cl_int answer(const void* value, std::size_t size, std::size_t room, void* out, std::size_t* out_size) {
  if (out && room < size) return CL_INVALID_VALUE;
  if (out) std::memcpy(out, value, size);
  if (out_size) *out_size = size;
  return CL_SUCCESS;
}

}  // namespace layer

void set_faults(const Faults& faults) {
  const layer::Locked state;
  state->faults = faults;
  state->counts = {.live_handles = state->counts.live_handles, .live_bytes = state->counts.live_bytes};
  state->builds = state->bytes_being_freed = 0;
  state->failed_queues.clear();
}

DriverCounts driver_counts() { return layer::locked()->counts; }

bool poses_as_large_gpu() { return std::getenv("CLKIT_TEST_AS_GPU") != nullptr; }

bool fault_layer_is_loaded() { return layer::next != nullptr; }

}  // namespace clkit::test

using namespace clkit::test::layer;

cl_int clGetLayerInfo(cl_layer_info param_name, std::size_t param_value_size, void* param_value,
                      std::size_t* param_value_size_ret) {
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  return answer(&version, sizeof version, param_value_size, param_value, param_value_size_ret);
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
                   const cl_icd_dispatch** layer_dispatch_ret) {
  // The loader passes the calls whose entries stay null straight on.
  static cl_icd_dispatch table{};
  next = target_dispatch;
  install_devices(table);
  install_objects(table);
  install_commands(table);
  install_mappings(table);
  *layer_dispatch_ret = &table;
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof table / sizeof(void*));
  return CL_SUCCESS;
}
