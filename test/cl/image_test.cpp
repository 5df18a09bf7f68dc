#include <algorithm>

#include "cl/fixture.hpp"

namespace clkit::test {
namespace {

TEST_SUITE_BEGIN("image");

constexpr ImageFormat rgba8{ChannelOrder::rgba, ChannelType::unorm8};
constexpr ImageFormat r32{ChannelOrder::r, ChannelType::int32};

TEST_CASE_FIXTURE(OnDevice, "a new image is zeroed and knows its shape") {
  for (const CLImage2D& image : {context.create_image(Usage::input, rgba8, 3, 2),
                                 context.create_host_image(Usage::input, rgba8, 3, 2)}) {
    CHECK(image.width() == 3);
    CHECK(image.height() == 2);
    CHECK(image.format() == rgba8);
    CHECK(image.byte_size() == 24);
    CHECK(image.read<std::uint8_t>(queue) == Bytes(24));
  }
  const CLImage3D volume = context.create_host_image(Usage::input, r32, 2, 3, 4);
  CHECK(volume.depth() == 4);
  CHECK(volume.read<int>(queue) == Ints(24));
}

TEST_CASE_FIXTURE(OnDevice, "regions of an image are read, written, filled and copied") {
  const auto image = context.create_image(Usage::input_output, r32, 4, 3);
  image.write(queue, iota(12));
  const Region middle{.x = 1, .y = 1, .width = 2, .height = 2};
  CHECK(image.read<int>(queue, middle) == Ints{5, 6, 9, 10});
  image.write_async(queue, middle, Ints{-1, -2, -3, -4});
  image.fill(queue, {.x = 3, .width = 1, .height = 3}, {-7, 0, 0, 0});
  image.copy_to(queue, {.x = 1, .y = 2, .width = 2}, image, {.width = 2});
  CHECK(image.read_async<int>(queue, image.bounds()).get() ==
        Ints{-3, -4, 2, -7, 4, -1, -2, -7, 8, -3, -4, -7});
  CHECK(image.read<int>(queue, {.x = 4}).empty());
}

TEST_CASE_FIXTURE(OnDevice, "a volume is copied to and from a slice of a buffer") {
  const auto volume = context.create_image(Usage::input_output, r32, 2, 2, 3);
  volume.copy_from(queue, upload(iota(15)).slice(3, 12), volume.bounds());
  const auto buffer = upload(Ints(5));
  volume.copy_to(queue, {.x = 1, .z = 1, .width = 1, .height = 2, .depth = 2}, buffer.slice(1, 4));
  CHECK(buffer.read(queue) == Ints{0, 8, 10, 12, 14});
}

TEST_CASE_FIXTURE(OnDevice, "a fill colour is what a kernel would write") {
  const auto image = context.create_image(Usage::input_output, rgba8, 1, 1);
  image.fill(queue, {1, 0.2, 0, 1});
  std::array<cl_uchar4, 1> pixel{};
  image.read_into(queue, image.bounds(), std::span{pixel});
  CHECK(std::ranges::equal(pixel[0].s, Bytes{255, 51, 0, 255}));
  const auto integers = context.create_image(Usage::input, {ChannelOrder::rgba, ChannelType::uint8}, 1, 1);
  CHECK_ERROR(integers.fill(queue, {256, 0, 0, 0}), RangeError, "uint8", "256");
  CHECK_ERROR(integers.fill(queue, {0, 0.5, 0, 0}), RangeError, "0.5");
}

TEST_CASE_FIXTURE(OnDevice, "an image mapping follows padded rows, and has the same fallback") {
  for (const Faults& each : {Faults{.image_row_padding = 24}, Faults{.refuses_maps = true}}) {
    const auto volume = context.create_image(Usage::input_output, r32, 3, 2, 2);
    volume.write(queue, iota(12));
    const FaultScope faults{each};
    {
      const auto view =
          volume.map<int>(queue, MapFlags::read_write, {.x = 1, .width = 2, .height = 2, .depth = 2});
      CHECK(view.is_fallback() == each.refuses_maps);
      CHECK(view.row_pitch() == 8 + each.image_row_padding);
      CHECK(std::ranges::equal(view.row(1, 1), Ints{10, 11}));
      view.row(1)[0] = -1;
      CHECK_ERROR(view.row(2), RangeError);
      CHECK_ERROR(volume.read<int>(queue), Error, "mapped");
    }
    CHECK(driver_counts().faults_fired == 1);
    CHECK(volume.read<int>(queue) == Ints{0, 1, 2, 3, -1, 5, 6, 7, 8, 9, 10, 11});
  }
}

TEST_CASE_FIXTURE(OnDevice, "bad regions, types, sizes and formats are refused by name") {
  const auto image = context.create_image(Usage::input_output, r32, 4, 3);
  CHECK_ERROR(image.read<int>(queue, {.x = 3, .width = 2}), RangeError, "2 x 1 x 1 at (3, 0, 0)",
              "4 x 3 x 1");
  CHECK_ERROR(image.read<float>(queue), TypeError, "r int32", "float");
  CHECK_ERROR(image.write(queue, Ints(11)), RangeError, "12 values");
  CHECK_ERROR(image.copy_to(queue, image.bounds(), upload(Floats(12))), TypeError);
  CHECK_ERROR(image.copy_to(queue, {.width = 2}, image, {.x = 1, .width = 2}), RangeError, "overlap");
  CHECK_ERROR(image.copy_to(queue, {.width = 2}, image, {.x = 3, .width = 1, .height = 2}), RangeError,
              "1 x 2 x 1");
  CHECK_ERROR(
      image.copy_to(queue, {.width = 1}, context.create_image(Usage::input, rgba8, 1, 1), {.width = 1}),
      TypeError, "rgba unorm8");
  CHECK_ERROR(context.create_image(Usage::input, rgba8, 0, 1), RangeError, "not 0 x 1 x 1");
  CHECK_ERROR(context.create_image(Usage::input, rgba8, 1 << 30, 1), RangeError);
  CHECK_ERROR(context.create_image(Usage::input, {ChannelOrder::rgb, ChannelType::float32}, 1, 1), TypeError,
              "rgb float32", "rgba unorm8");
  CHECK(std::ranges::count(context.supported_image_formats(Usage::input, ImageKind::image3d), rgba8) == 1);
}

TEST_CASE("a device without images says so") {
  const OnFaultyDevice device{{.hides_images = true}};
  CHECK(device.context.supported_image_formats(Usage::input).empty());
  CHECK_ERROR(device.context.create_image(Usage::input, rgba8, 1, 1), Error, "does not support images");
}

TEST_CASE_FIXTURE(OnDevice, "a kernel takes images and samplers, and checks them") {
  const CLKernel shift = context
                             .create_program(R"(
    kernel void shift(read_only image2d_t from, sampler_t how, write_only image2d_t to) {
      const int x = get_global_id(0);
      write_imagei(to, (int2)(x, 0), read_imagei(from, how, (int2)(x + 1, 0)));
    })")
                             .kernel("shift");
  const auto from = context.create_image(Usage::input, r32, 3, 1);
  const auto to = context.create_image(Usage::output, r32, 3, 1);
  from.write(queue, Ints{1, 2, 3});
  const CLSampler edge = context.create_sampler();
  shift(queue, {3}, from, edge, to);
  CHECK(to.read<int>(queue) == Ints{2, 3, 3});
  shift(queue, {3}, from, context.create_sampler({.addressing = Addressing::clamp_to_border}), to);
  CHECK(to.read<int>(queue) == Ints{2, 3, 0});

  CHECK_ERROR(shift(queue, {3}, to, edge, to), TypeError, "expected read_only image2d_t", "Usage::output");
  CHECK_ERROR(shift(queue, {3}, upload(Bytes(4)), edge, to), TypeError, "got CLBuffer<uchar>");
  CHECK_ERROR(shift(queue, {3}, context.create_image(Usage::input, r32, 2, 2, 2), edge, to), TypeError,
              "got CLImage3D");
  CHECK_ERROR(shift(queue, {3}, from, 0L, to), TypeError, "expected sampler_t, got long");
  CHECK_ERROR(context.create_sampler({.addressing = Addressing::repeat}), Error, "normalized");
}

TEST_SUITE_END();

}  // namespace
}  // namespace clkit::test
