#pragma once

#include <clkit/clkit.hpp>

#include "cl/fixture.hpp"

namespace clkit::test {

/// The values of a float32 tensor.
inline Floats floats(const Tensor& tensor) { return tensor.to_vector<float>(); }

/// `count` float32 elements of `value`, in device memory.
inline Tensor stored(std::size_t count, float value) {
  return tensor(Floats(count, value)).block_until_ready();
}

/// The default device's context, at rest, so that only a test's own objects change the driver's counts.
inline CLContext default_context() {
  // The first buffer sets up a private queue, and the first large transfer pinned memory.
  [[maybe_unused]] static const bool is_set_up = [] {
    stored(std::size_t{1} << 22U, 0);
    return !default_device().context().create_buffer<int>(Usage::input, 1).empty();
  }();
  default_device().synchronize();
  default_device().trim();
  return default_device().context();
}

/// Makes a new Device the default, so that its figures start at zero, and checks that it leaks no handle.
/// Only such a device's queue is for tests to use: taking the default one's would change how it launches.
struct OnNewDevice {
  CLContext context = default_context();
  LeakCheck leak_check;
  CLQueue queue = context.create_queue();
  Device device{queue};
  DefaultDevice guard{device};
};

/// The same, in a context of its own that sees the device as the faults show it.
struct OnDisguisedDevice : OnFaultyDevice {
  using OnFaultyDevice::OnFaultyDevice;

  Device device{queue};
  DefaultDevice guard{device};
};

}  // namespace clkit::test
