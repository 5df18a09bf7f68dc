#pragma once

#include "cl/context_state.hpp"

namespace clkit::detail {

struct SamplerState {
  static constexpr std::string_view noun = "sampler";
  std::shared_ptr<ContextState> context;
  cl::Sampler sampler;
};

}  // namespace clkit::detail
