#pragma once

#include <clkit/tensor/dtype.hpp>

namespace clkit::graph {

/// Calls `function` with a zero of the C++ type that holds the bytes of a `dtype`.
template <class F>
void with_element_type(DType dtype, const F& function) {
  const auto one_of = [&](auto... zeros) {
    ((dtype_of<decltype(zeros)> == dtype ? function(zeros) : void()), ...);
  };
  if (dtype == DType::boolean) function(std::uint8_t{});
  one_of(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{}, std::uint8_t{}, std::uint16_t{},
         std::uint32_t{}, std::uint64_t{}, half{}, bfloat16{}, float{}, double{});
}

}  // namespace clkit::graph
