#pragma once

#include "compiler/host_array.hpp"

namespace clkit::test {

/// A seeded random sequence of ops, with the value of each step worked out on the host.
/// It keeps to steps whose results are exact in any order of addition, so that no comparison needs a
/// tolerance.
struct RandomProgram {
  struct Step {
    std::string name;
    std::vector<int> operands;
    /// Empty for an input. It gets temporaries where this is their last use.
    std::function<Tensor(std::vector<Tensor>&)> op;
    HostArray value;
  };

  RandomProgram(unsigned seed, std::int64_t most_elements);

  [[nodiscard]] std::vector<Tensor> upload_inputs(const Device& device) const;
  /// The tensors for `outputs`.
  [[nodiscard]] std::vector<Tensor> run(const std::vector<Tensor>& inputs) const;
  [[nodiscard]] std::string listing() const;

  std::vector<Step> steps;
  /// The steps that no other uses, and a few more.
  std::vector<int> outputs;
};

}  // namespace clkit::test
