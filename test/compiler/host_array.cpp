#include "compiler/host_array.hpp"

#include <clkit/tensor/creation.hpp>

#include <cmath>
#include <limits>
#include <numeric>
#include <sstream>

namespace clkit::test {
namespace {

static_assert(std::numeric_limits<Number>::digits >= 64);

/// Moves to the next position in row-major order, along `axes` alone. False after the last.
bool advance(Extents& position, const Extents& shape, const std::vector<int>& axes) {
  for (auto i = std::ssize(axes) - 1; i >= 0; --i) {
    if (++position[axes[i]] < shape[axes[i]]) return true;
    position[axes[i]] = 0;
  }
  return false;
}

Number rounded(Number value, int digits, int least_exponent, Number largest) {
  if (!std::isfinite(value) || value == 0) return value;
  const Number unit = std::ldexp(Number{1}, std::max(std::ilogb(value), least_exponent) + 1 - digits);
  const Number nearest = std::nearbyint(value / unit) * unit;
  return std::abs(nearest) > largest ? value * std::numeric_limits<Number>::infinity() : nearest;
}

template <class T>
Tensor upload_as(const HostArray& array, const Device& device) {
  std::vector<T> values;
  values.reserve(array.values.size());
  for (const Number value : array.values) {
    if constexpr (std::is_class_v<T>) {
      values.emplace_back(static_cast<double>(value));
    } else {
      values.push_back(static_cast<T>(value));
    }
  }
  return tensor(values, array.shape, device);
}

template <class T>
std::vector<Number> download_as(const Tensor& tensor) {
  const std::vector<T> values = tensor.to_vector<T>();
  return {values.begin(), values.end()};
}

}  // namespace

std::int64_t count_of(const Extents& shape) {
  return std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

Number fitted(Number value, DType dtype) {
  if (dtype == DType::boolean) return value != 0 ? 1 : 0;
  if (dtype == DType::float16) return rounded(value, 11, -14, 65504);
  if (dtype == DType::bfloat16) return rounded(value, 8, -126, 0x1.fep127L);
  if (dtype == DType::float32) return static_cast<float>(value);
  if (dtype == DType::float64) return static_cast<double>(value);
  const Number period = std::ldexp(Number{1}, static_cast<int>(8 * size_of(dtype)));
  const Number least = is_signed_integer(dtype) ? -period / 2 : 0;
  value = std::fmod(std::trunc(value), period);
  return value < least ? value + period : value >= least + period ? value - period : value;
}

HostArray HostArray::generate(DType dtype, const Extents& shape,
                              const std::function<Number(const Extents&)>& element) {
  HostArray array{dtype, shape};
  std::vector<int> axes(shape.size());
  std::ranges::iota(axes, 0);
  Extents position(shape.size());
  for (bool more = count_of(shape) > 0; more; more = advance(position, shape, axes))
    array.values.push_back(fitted(element(position), dtype));
  return array;
}

Number HostArray::at(const Extents& position) const {
  std::int64_t index = 0;
  const std::int64_t* place = position.data() + position.size() - shape.size();
  for (const std::int64_t extent : shape) {
    index = index * extent + (extent == 1 ? 0 : *place);
    ++place;
  }
  return values.at(index);
}

std::vector<Number> HostArray::along(const std::vector<int>& axes, Extents position) const {
  std::vector<Number> elements;
  for (bool more = !values.empty(); more; more = advance(position, shape, axes))
    elements.push_back(at(position));
  return elements;
}

Tensor HostArray::upload(const Device& device) const {
  constexpr std::array uploads{upload_as<bool>,          upload_as<std::int8_t>,   upload_as<std::int16_t>,
                               upload_as<std::int32_t>,  upload_as<std::int64_t>,  upload_as<std::uint8_t>,
                               upload_as<std::uint16_t>, upload_as<std::uint32_t>, upload_as<std::uint64_t>,
                               upload_as<half>,          upload_as<bfloat16>,      upload_as<float>,
                               upload_as<double>};
  return uploads.at(static_cast<std::size_t>(dtype))(*this, device);
}

std::string HostArray::difference(const Tensor& tensor) const {
  std::ostringstream out;
  if (tensor.dtype() != dtype || tensor.shape() != Shape{shape}) {
    out << tensor.dtype() << tensor.shape() << " is not " << dtype << Shape{shape};
    return out.str();
  }
  const std::vector<Number> actual = is_floating(dtype)       ? download_as<double>(tensor)
                                     : dtype == DType::uint64 ? download_as<std::uint64_t>(tensor)
                                                              : download_as<std::int64_t>(tensor);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (actual[i] == values[i] || (std::isnan(actual[i]) && std::isnan(values[i]))) continue;
    out << "element " << i << " of " << dtype << Shape{shape} << " is " << actual[i] << ", not " << values[i];
    break;
  }
  return out.str();
}

}  // namespace clkit::test
