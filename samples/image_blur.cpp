// Blurs a checkerboard with an image and a sampler, and saves it: image_blur [FILE.png]

#include <clkit/cl.hpp>

#include <iostream>

#include "save_png.hpp"

using namespace clkit;

constexpr std::string_view source = R"(
  kernel void blur(read_only image2d_t from, sampler_t sampler, write_only image2d_t to, int radius) {
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int y = -radius; y <= radius; ++y) {
      for (int x = -radius; x <= radius; ++x) sum += read_imagef(from, sampler, at + (int2)(x, y));
    }
    write_imagef(to, at, sum / ((2 * radius + 1) * (2 * radius + 1)));
  })";

int main(int argc, char** argv) try {
  constexpr std::size_t side = 64;
  const CLContext context = create_best_context();
  const CLQueue queue = context.create_queue();
  std::cout << "device: " << queue.device().name() << '\n';

  const ImageFormat format{ChannelOrder::rgba, ChannelType::unorm8};
  const CLImage2D sharp = context.create_image(Usage::input, format, side, side);
  const CLImage2D blurred = context.create_image(Usage::output, format, side, side);
  sharp.fill(queue, {0, 0, 0.4, 1});
  sharp.fill(queue, {.width = 32, .height = 32}, {1, 0.8, 0, 1});
  sharp.fill(queue, {.x = 32, .y = 32, .width = 32, .height = 32}, {1, 0.8, 0, 1});

  const CLSampler sampler = context.create_sampler({.addressing = Addressing::clamp_to_edge});
  context.create_program(source).kernel("blur")(queue, {side, side}, sharp, sampler, blurred, 2);

  const ImageMapping<cl_uchar4> pixels = blurred.map<cl_uchar4>(queue, MapFlags::read);
  std::cout << "red across the edge:";
  for (const cl_uchar4& pixel : pixels.row(8).subspan(29, 6)) std::cout << ' ' << +pixel.s[0];
  std::cout << '\n';

  const char* const file = argc > 1 ? argv[1] : "blurred.png";
  save_png(file, pixels.row(0).data(), side, side, pixels.row_pitch());
  std::cout << "saved " << file << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
