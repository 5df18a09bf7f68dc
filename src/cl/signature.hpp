#pragma once

#include <clkit/cl/element.hpp>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cl/opencl.hpp"

namespace clkit::detail {

/// One parameter of a kernel, as the driver describes it.
struct Parameter {
  enum class Kind { unknown, value, global, constant, local, image2d, image3d, other_object, sampler };

  Kind kind = Kind::unknown;
  std::string name;
  /// As the source has it, without qualifiers and without the star of a pointer.
  std::string type_name;
  /// The type of the value, or of what it points to. A struct has a size alone, or is not known at all.
  std::optional<ElementType> type;
  /// The kernel cannot write through it.
  bool is_read_only = false;
};

using Signature = std::vector<Parameter>;
using Signatures = std::map<std::string, Signature, std::less<>>;

/// For example, "global float*".
std::string name_of(const Parameter& parameter);

/// The parameters are of unknown kind if the driver kept nothing about them.
Signature read_signature(const cl::Kernel& kernel, std::string_view call);
Signatures read_signatures(cl::Program program, std::string_view call);

/// Learns what typedefs and structs that are passed by value stand for: drivers report only their names, and
/// not all check their sizes. `build` compiles the program with more source at its end, or returns nothing.
void resolve_value_types(Signatures& signatures, const cl::Device& device,
                         const std::function<std::optional<cl::Program>(const std::string&)>& build);

}  // namespace clkit::detail
