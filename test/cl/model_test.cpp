#include <algorithm>
#include <random>

#include "cl/fixture.hpp"

namespace clkit::test {
namespace {

TEST_SUITE_BEGIN("model");

// Random operations on slices of one buffer, beside the same on a vector.
class ModelRun {
 public:
  ModelRun(const CLQueue& queue, CLBuffer<int> buffer, unsigned seed)
      : queue_(queue), buffer_(std::move(buffer)), model_(buffer_.read(queue)), random_(seed) {}

  Ints run(int steps) {
    for (int i = 0; i < steps; ++i) {
      CAPTURE(i);
      const std::size_t offset = up_to(model_.size());
      const std::size_t count = up_to(model_.size() - offset);
      step(buffer_.slice(offset, count), std::span{model_}.subspan(offset, count));
    }
    CHECK(buffer_.read(queue_) == model_);
    return model_;
  }

 private:
  std::size_t up_to(std::size_t most) { return random_() % (most + 1); }

  Ints random_values(std::size_t count) {
    Ints values(count);
    for (int& value : values) value = static_cast<int>(random_() >> 1);
    return values;
  }

  void step(const CLBuffer<int>& slice, std::span<int> expected) {
    const std::size_t offset = up_to(expected.size());
    const std::span part = expected.subspan(offset, up_to(expected.size() - offset));
    const Ints before(part.begin(), part.end());
    const Ints values = random_values(part.size());
    switch (up_to(7)) {
      case 0:
        CHECK(slice.read(queue_, offset, part.size()) == before);
        break;
      case 1:
        CHECK(slice.read_async(queue_, offset, part.size()).get() == before);
        break;
      case 2:
        slice.write(queue_, offset, values);
        std::ranges::copy(values, part.begin());
        break;
      case 3:
        slice.write_async(queue_, offset, values);
        std::ranges::copy(values, part.begin());
        break;
      case 4:
        slice.fill(queue_, static_cast<int>(offset));
        std::ranges::fill(expected, static_cast<int>(offset));
        break;
      case 5:
        map_step(slice.map(queue_, MapFlags::read_write, offset, part.size()), part);
        break;
      case 6:
        copy_step(slice, expected);
        break;
      default:
        rect_step(slice, expected);
    }
  }

  void map_step(const Mapping<int>& view, std::span<int> expected) {
    CHECK(std::ranges::equal(view, expected));
    for (std::size_t i = up_to(3); i < view.size(); i += 3) view[i] = expected[i] = static_cast<int>(i);
  }

  void copy_step(const CLBuffer<int>& slice, std::span<int> source) {
    const std::size_t offset = up_to(model_.size() - source.size());
    const auto destination = buffer_.slice(offset, source.size());
    if (static_cast<std::size_t>(std::abs(model_.data() + offset - source.data())) < source.size()) {
      CHECK_ERROR(slice.copy_to(queue_, destination), RangeError, "overlap");
    } else {
      slice.copy_to(queue_, destination);
      std::ranges::copy(source, model_.data() + offset);
    }
  }

  void rect_step(const CLBuffer<int>& slice, std::span<int> expected) {
    const Rect rect{.x = up_to(3),
                    .y = up_to(2),
                    .width = 1 + up_to(3),
                    .height = 1 + up_to(3),
                    .row_pitch = 4 + up_to(4)};
    const Ints values = random_values(rect.width * rect.height);
    const auto index = [&](std::size_t i) {
      return (rect.y + i / rect.width) * rect.row_pitch + rect.x + i % rect.width;
    };
    if (rect.x + rect.width > rect.row_pitch || index(values.size() - 1) >= expected.size()) {
      CHECK_ERROR(slice.write_rect(queue_, rect, values), RangeError);
      return;
    }
    slice.write_rect(queue_, rect, values);
    for (std::size_t i = 0; i < values.size(); ++i) expected[index(i)] = values[i];
    CHECK(slice.read_rect(queue_, rect) == values);
  }

  const CLQueue& queue_;
  CLBuffer<int> buffer_;
  Ints model_;
  std::mt19937 random_;
};

TEST_CASE("random operations agree with a vector, with and without faults") {
  const std::vector<Faults> settings{{},
                                     {.refuses_maps = true},
                                     {.big_endian_devices = {best_device().native()}},
                                     {.enqueue = {.nth = 100}}};
  for (unsigned seed = 0; seed < settings.size(); ++seed) {
    CAPTURE(seed);
    const OnFaultyDevice device{settings[seed]};
    ModelRun{device.queue, device.context.create_buffer(Usage::input_output, iota(97)), seed}.run(500);
    ModelRun{device.queue, device.context.create_host_buffer<int>(Usage::input, 64), seed + 100}.run(500);
    CHECK((driver_counts().faults_fired > 0) == (seed > 0));
  }
}

TEST_CASE_FIXTURE(OnDevice, "random operations on borrowed memory end up in it") {
  const FaultScope faults{{.shadows_host_memory = true}};
  Ints memory = iota(97);
  const Ints expected =
      ModelRun{queue, context.wrap_host_memory(Usage::input_output, std::span{memory}), 7}.run(500);
  CHECK(memory == expected);
  CHECK(driver_counts().faults_fired > 1);
}

TEST_SUITE_END();

}  // namespace
}  // namespace clkit::test
