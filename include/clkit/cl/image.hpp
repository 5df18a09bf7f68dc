#pragma once

#include <clkit/cl/buffer.hpp>
#include <clkit/cl/image_format.hpp>

#include <array>

namespace clkit {

/// Red, green, blue and alpha as a kernel would write them: in [0, 1] for a `unorm` image, for example.
using Color = std::array<double, 4>;

/// What 2-d and 3-d images have in common. Calls wait, or do not, as CLBuffer's do.
///
/// Host values lie row after row without padding. Their type is a channel (float), a pixel (cl_float4, or a
/// struct of that size) or a byte; any other is a TypeError. A region outside the image is a RangeError.
class CLImage : public CLMemory {
 public:
  /// The layout of its pixels.
  [[nodiscard]] ImageFormat format() const;
  /// The region that covers it.
  [[nodiscard]] Region bounds() const;
  /// Pixels in a row.
  [[nodiscard]] std::size_t width() const { return bounds().width; }
  /// Rows in a plane.
  [[nodiscard]] std::size_t height() const { return bounds().height; }

  /// Copies all pixels to a new vector.
  template <Element T>
  [[nodiscard]] std::vector<T> read(const CLQueue& queue) const {
    return read<T>(queue, bounds());
  }

  /// Copies a region to a new vector.
  template <Element T>
  [[nodiscard]] std::vector<T> read(const CLQueue& queue, const Region& region, WaitList after = {}) const {
    return detail::Request{"CLImage::read", *this, queue, region, after}.read_vector<T>();
  }

  /// Fills `to`, which must be of the region's size.
  template <Element T, std::size_t N>
  void read_into(const CLQueue& queue, const Region& region, std::span<T, N> to, WaitList after = {}) const {
    detail::Request{"CLImage::read_into", *this, queue, region, after}.read(std::as_writable_bytes(to),
                                                                            detail::element_type<T>);
  }

  /// Starts to read a region.
  template <Element T>
  PendingRead<T> read_async(const CLQueue& queue, const Region& region, WaitList after = {}) const {
    return detail::Request{"CLImage::read_async", *this, queue, region, after}.start_read_vector<T>();
  }

  /// Replaces all pixels with a contiguous range.
  template <class R, Element = detail::ValueOf<R>>
  void write(const CLQueue& queue, const R& values) const {
    write(queue, bounds(), values);
  }

  /// Replaces a region with a contiguous range.
  template <class R, Element T = detail::ValueOf<R>>
  void write(const CLQueue& queue, const Region& region, const R& values, WaitList after = {}) const {
    detail::Request{"CLImage::write", *this, queue, region, after}.write(std::as_bytes(std::span{values}),
                                                                         detail::element_type<T>);
  }

  /// Starts to write a copy of a contiguous range to a region.
  template <class R, Element T = detail::ValueOf<R>>
  CLEvent write_async(const CLQueue& queue, const Region& region, const R& values,
                      WaitList after = {}) const {
    return detail::Request{"CLImage::write_async", *this, queue, region, after}.start_write_vector(
        std::vector<T>(std::begin(values), std::end(values)));
  }

  /// Sets every pixel to `color`.
  CLEvent fill(const CLQueue& queue, const Color& color) const { return fill(queue, bounds(), color); }

  /// Sets a region to `color`. Throws RangeError if an integer channel cannot hold its value.
  CLEvent fill(const CLQueue& queue, const Region& region, const Color& color, WaitList after = {}) const;

  /// Copies a region to one of the same size, in an image of the same format.
  CLEvent copy_to(const CLQueue& queue, const Region& from, const CLImage& destination, const Region& to,
                  WaitList after = {}) const {
    return detail::Request{"CLImage::copy_to", *this, queue, from, after}.copy_to(destination, to);
  }

  /// Copies a region to a buffer, or a slice, of its size.
  template <Element T>
  CLEvent copy_to(const CLQueue& queue, const Region& from, const CLBuffer<T>& destination,
                  WaitList after = {}) const {
    return detail::Request{"CLImage::copy_to", *this, queue, from, after}.copy_to(destination,
                                                                                  detail::Whole{});
  }

  /// Copies a buffer, or a slice, to a region of its size.
  template <Element T>
  CLEvent copy_from(const CLQueue& queue, const CLBuffer<T>& source, const Region& to,
                    WaitList after = {}) const {
    return detail::Request{"CLImage::copy_from", source, queue, detail::Whole{}, after}.copy_to(*this, to);
  }

  /// Maps all pixels into host memory.
  template <Element T>
  ImageMapping<T> map(const CLQueue& queue, MapFlags flags, MapFallback fallback = MapFallback::copy) const {
    return map<T>(queue, flags, bounds(), fallback);
  }

  /// Maps a region.
  template <Element T>
  ImageMapping<T> map(const CLQueue& queue, MapFlags flags, const Region& region,
                      MapFallback fallback = MapFallback::copy, WaitList after = {}) const {
    return {detail::Request{"CLImage::map", *this, queue, region, after}, detail::element_type<T>, flags,
            fallback};
  }
};

/// A kernel's `image2d_t`.
class CLImage2D : public CLImage {
 public:
  /// Shares a 2-d image that other code made.
  [[nodiscard]] static CLImage2D adopt(cl_mem image);
};

/// A kernel's `image3d_t`.
class CLImage3D : public CLImage {
 public:
  /// Shares a 3-d image that other code made.
  [[nodiscard]] static CLImage3D adopt(cl_mem image);

  /// The number of planes.
  [[nodiscard]] std::size_t depth() const { return bounds().depth; }
};

}  // namespace clkit
