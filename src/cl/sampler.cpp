#include "cl/sampler_state.hpp"

namespace clkit {

using namespace detail;

CLSampler CLContext::create_sampler(SamplerOptions options) const {
  constexpr std::string_view call = "CLContext::create_sampler";
  const bool is_normalized = options.coordinates == Coordinates::normalized;
  const bool repeats =
      options.addressing == Addressing::repeat || options.addressing == Addressing::mirrored_repeat;
  if (repeats && !is_normalized) throw Error{text("{}: repeating needs Coordinates::normalized", call)};
  cl_int code = CL_SUCCESS;
  const cl::Sampler sampler{clCreateSampler(state_of(*this, call)->context(),
                                            is_normalized ? CL_TRUE : CL_FALSE,
                                            static_cast<cl_addressing_mode>(options.addressing),
                                            static_cast<cl_filter_mode>(options.filter), &code)};
  check(code, call);
  return CLSampler::adopt(sampler());
}

CLSampler CLSampler::adopt(cl_sampler sampler) {
  constexpr std::string_view call = "CLSampler::adopt";
  check_not_null(sampler, call);
  auto state = std::make_shared<SamplerState>();
  state->sampler = retained<cl::Sampler>(sampler);
  state->context = ContextState::of(query<cl_context>(state->sampler, CL_SAMPLER_CONTEXT, call));
  return Access::wrap<CLSampler>(std::move(state));
}

cl_sampler CLSampler::native() const {
  return Access::pin<SamplerState>(*this, "CLSampler::native")->sampler();
}

}  // namespace clkit
