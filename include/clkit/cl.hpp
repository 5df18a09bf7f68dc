#pragma once

/// \file
/// The buffer layer: devices, contexts, queues, typed buffers, images, programs and kernels.

#ifndef __cpp_multidimensional_subscript
#error "clkit needs C++23: compile with -std=c++23 or later"
#endif

#include <clkit/cl/buffer.hpp>
#include <clkit/cl/context.hpp>
#include <clkit/cl/device.hpp>
#include <clkit/cl/event.hpp>
#include <clkit/cl/image.hpp>
#include <clkit/cl/kernel.hpp>
#include <clkit/cl/profiler.hpp>
#include <clkit/cl/program.hpp>
#include <clkit/cl/queue.hpp>
#include <clkit/cl/sampler.hpp>
#include <clkit/error.hpp>
#include <clkit/half.hpp>
