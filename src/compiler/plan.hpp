#pragma once

#include <clkit/tensor/dtype.hpp>

#include <string>
#include <vector>

namespace clkit::compiler {

/// One argument of a launch.
struct Argument {
  enum class Kind : std::uint8_t {
    buffer,  ///< `value` numbers a buffer of the plan.
    scalar,  ///< `value` numbers one of the graph's host numbers, to be rounded to `dtype`.
    size,    ///< `value` itself, as an int32 or int64.
  };

  Kind kind;
  DType dtype;
  std::int64_t value;
  bool operator==(const Argument&) const = default;
};

/// One kernel call, over a 1-d range.
struct Launch {
  /// Its place in Plan::kernels.
  int kernel = 0;
  std::int64_t groups = 1;
  int group_size = 1;
  std::vector<Argument> arguments;
  /// The sizes of the buffers that it reads and writes, added up.
  std::size_t bytes_moved = 0;
};

/// Where an output of the graph ends up. The buffer may be an input, or serve two outputs.
struct Output {
  int buffer;
  std::size_t bytes;
};

/// Indices that were checked on the device.
struct IndexCheck {
  /// Holds one number of `dtype`: an index that is out of range, or else the lowest number.
  int buffer;
  DType dtype;
  std::int64_t extent;
  std::string call;
};

/// Everything needed to run a graph: one program, buffers and launches.
struct Plan {
  std::string source;
  std::vector<std::string> kernels;
  /// Buffers are numbered from the graph's inputs, and go on with those that the plan needs allocated.
  int input_count = 0;
  /// The bytes of each buffer to allocate. Intermediates whose lives do not overlap share one.
  std::vector<std::size_t> allocations;
  std::vector<Launch> launches;
  std::vector<Output> outputs;
  std::vector<IndexCheck> checks;
};

}  // namespace clkit::compiler
