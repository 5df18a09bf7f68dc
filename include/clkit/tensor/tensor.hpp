#pragma once

#include <clkit/tensor/device.hpp>
#include <clkit/tensor/dtype.hpp>
#include <clkit/tensor/shape.hpp>

#include <span>
#include <vector>

namespace clkit {

namespace detail {
class TensorState;
}

class Subscripts;

/// An array on a device, whose values never change. A Tensor is a cheap handle: its copies are aliases, and
/// the last of them frees the memory. Any thread may use or close it.
///
/// Ops do not wait. An op on a temporary extends its expression, so one statement becomes one fused kernel.
class Tensor {
 public:
  /// A closed handle, to be assigned later.
  Tensor() = default;
  /// An alias.
  Tensor(const Tensor&) = default;
  /// Takes over the handle, and leaves the other empty.
  Tensor(Tensor&&) noexcept = default;
  /// Makes this an alias of `other`. No values change.
  Tensor& operator=(const Tensor& other) & = default;
  /// The same, and leaves `other` empty.
  Tensor& operator=(Tensor&& other) & noexcept = default;
  /// `x[0] = y` would bind a temporary handle, and leave `x` as it was.
  Tensor& operator=(const Tensor&) && = delete;  // tensors never change: write x = slice_update(x, 0, y)

  /// The extent of each axis.
  [[nodiscard]] Shape shape() const;

  /// The type of the elements.
  [[nodiscard]] DType dtype() const;

  /// The number of axes.
  [[nodiscard]] int ndim() const { return shape().rank(); }

  /// The number of elements.
  [[nodiscard]] std::int64_t size() const { return shape().count(); }

  /// Where it lives.
  [[nodiscard]] Device device() const;

  /// The elements that NumPy's indexing picks: `x[2, 0]`, `x[Slice{1, -1}]`, `x[ellipsis, 0]`, `x[indices]`.
  /// See subscript.hpp, which defines this. An integer that is out of range is a RangeError.
  template <class Self, class... More>
  [[nodiscard]] Tensor operator[](this Self&& self, Subscripts&& subscripts, More&&... more);

  /// Queues the work for its values, if that is still pending, and does not wait. Returns this handle.
  Tensor launch() const;

  /// Computes the values and waits for the device's queue. It downloads nothing, and returns this handle.
  Tensor block_until_ready() const;

  /// Another name for block_until_ready().
  Tensor eval() const { return block_until_ready(); }

  /// The values in row-major order. No value changes on the way: `T` may be a wider floating-point type than
  /// the dtype, or another integer type that holds them all (else RangeError). Any other `T` is a TypeError.
  template <TensorElement T>
  [[nodiscard]] std::vector<T> to_vector() const {
    if constexpr (std::same_as<T, bool>) {
      std::vector<std::uint8_t> bytes(readable_size("Tensor::to_vector"));
      read("Tensor::to_vector", DType::boolean, std::as_writable_bytes(std::span{bytes}));
      return {bytes.begin(), bytes.end()};
    } else {
      std::vector<T> values(readable_size("Tensor::to_vector"));
      read("Tensor::to_vector", dtype_of<T>, std::as_writable_bytes(std::span{values}));
      return values;
    }
  }

  /// Like to_vector(), into memory that exists: a vector, an array or a span of size() elements.
  template <class Range>
  void read_into(Range&& values) const {
    const std::span destination{values};
    read("Tensor::read_into", dtype_of<typename decltype(destination)::element_type>,
         std::as_writable_bytes(destination));
  }

  /// The one value, converted as by to_vector(). Throws ShapeError unless there is exactly one.
  template <TensorElement T>
  [[nodiscard]] T item() const {
    T value{};
    read("Tensor::item", dtype_of<T>, std::as_writable_bytes(std::span{&value, 1}));
    return value;
  }

  /// This handle if it is on `device`, and otherwise a copy there that has its own life.
  [[nodiscard]] Tensor to(const Device& device) const;

  /// Ends this handle and its aliases at once: using them throws ReleasedError. May be repeated.
  /// Results that were asked for before are not affected.
  void close() const noexcept;

  /// True once it was closed, by a call or by a Scope, or moved from.
  [[nodiscard]] bool is_closed() const noexcept;

  /// True if the two are aliases.
  [[nodiscard]] bool same_handle(const Tensor& other) const noexcept { return state_ == other.state_; }

 private:
  friend detail::TensorAccess;

  [[nodiscard]] std::size_t readable_size(std::string_view call) const;
  void read(std::string_view call, DType dtype, std::span<std::byte> to) const;

  std::shared_ptr<detail::TensorState> state_;
};

}  // namespace clkit
