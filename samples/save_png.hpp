#pragma once

#include <png.h>

#include <clkit/error.hpp>

#include <string>

/// Saves rows of RGBA pixels, of a byte a channel, that lie `row_pitch` bytes apart.
template <class Pixel>
void save_png(const std::string& file, const Pixel* pixels, png_uint_32 width, png_uint_32 height,
              std::size_t row_pitch) {
  png_image png{.version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGBA};
  if (png_image_write_to_file(&png, file.c_str(), 0, pixels, static_cast<png_int_32>(row_pitch), nullptr) ==
      0)
    throw clkit::Error{file + ": " + png.message};
}
