#pragma once

#include <clkit/tensor/tensor.hpp>

#include <iosfwd>

namespace clkit {

/// Waits for the values and writes them in nested brackets, such as `[5, 10]`.
///
/// Of more than 1,000 elements it shows, and downloads, only the first and last three along each axis.
/// Numbers follow the stream's precision, `std::fixed` and `std::scientific`, but not its locale.
std::ostream& operator<<(std::ostream& out, const Tensor& tensor);

}  // namespace clkit
