#pragma once

#include <clkit/tensor/dtype.hpp>

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace clkit::compiler {

/// A name or a literal in the source: one element of `dtype` in a register, or a vector of them.
struct Ref {
  std::string text;
  DType dtype = DType::int32;
  int lanes = 1;
  /// The outermost block in which it is known.
  int depth = 0;
};

/// The dtype of a register that holds `dtype`: at least 32 bits wide. A boolean is 0 or 1.
DType register_dtype(DType dtype);

/// OpenCL C's name for `lanes` elements of `dtype` as memory holds them. 16-bit floats are `ushort`.
std::string memory_type(DType dtype, int lanes = 1);

/// OpenCL C's name for the register that holds `lanes` elements of `dtype`.
inline std::string register_type(DType dtype, int lanes = 1) {
  return memory_type(register_dtype(dtype), lanes);
}

/// One lane of a vector, or a scalar itself.
Ref lane_of(const Ref& ref, int lane);

/// The depth of the deepest of `refs`.
int depth_of(std::span<const Ref> refs);

/// Writes the body of a kernel. Each definition goes to the outermost open block that knows its operands,
/// and is written once there.
class SourceWriter {
 public:
  /// The innermost open block.
  [[nodiscard]] int depth() const { return static_cast<int>(blocks_.size()) - 1; }

  /// A constant with the value of `expression`, which may only read constants and read-only memory.
  Ref define(DType dtype, int lanes, int depth, const std::string& expression);
  /// A new variable in the innermost block.
  Ref declare(DType dtype, int lanes, const std::string& initial);
  /// A statement in the innermost block.
  void line(const std::string& statement);
  /// A statement in the outermost block, ahead of all others.
  void prepend(const std::string& statement);
  void open(const std::string& header);
  void close();

  /// What `remember` was told of `key`, while that is still in scope.
  [[nodiscard]] const Ref* recall(const std::string& key) const;
  const Ref& remember(std::string key, Ref ref);

  std::string new_name(char prefix) { return prefix + std::to_string(names_++); }
  [[nodiscard]] const std::string& text() const { return blocks_.front().text; }

 private:
  struct Block {
    std::string text;
    std::unordered_map<std::string, Ref> known;
  };

  void write(int depth, const std::string& statement);

  std::vector<Block> blocks_{1};
  int names_ = 0;
};

}  // namespace clkit::compiler
