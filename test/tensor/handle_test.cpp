#include <cmath>
#include <limits>

#include "tensor/fixture.hpp"

namespace clkit::test {
namespace {

TEST_CASE("x * x + 1 of [2, 3] is [5, 10], and its sum is 15") {
  const Tensor x = tensor<float>({2, 3});
  const Tensor y = x * x + 1;
  CHECK(y.shape() == Shape{2});
  CHECK(y.dtype() == DType::float32);
  CHECK(y.device() == default_device());
  CHECK(floats(y) == Floats{5, 10});
  CHECK(sum(y).item<float>() == 15);
  CHECK(floats(x) == Floats{2, 3});
}

TEST_CASE_TEMPLATE("the extremes of a dtype come back from the device as they went", T, bool, std::int8_t,
                   std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t, std::uint32_t,
                   std::uint64_t, float, double) {
  const std::vector<T> values{std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max(), T{1}};
  const Tensor x = tensor(values, {3, 1});
  CHECK(size_of(x.dtype()) == sizeof(T));
  CHECK(is_floating(x.dtype()) == std::is_floating_point_v<T>);
  CHECK(is_signed_integer(x.dtype()) == std::signed_integral<T>);
  CHECK((x.to_vector<T>() == values));
}

TEST_CASE("half and bfloat16 round to the nearest value, ties to even") {
  CHECK(half{1.0}.bits() == 0x3c00);
  CHECK(half{-0.0}.bits() == 0x8000);
  CHECK(half{65519.0}.bits() == 0x7bff);
  CHECK(half{65520.0}.bits() == 0x7c00);
  CHECK(half{0x1p-24}.bits() == 0x0001);
  CHECK(half{0x1p-25}.bits() == 0x0000);
  CHECK(half{1 + 0x1p-11}.bits() == 0x3c00);
  CHECK(half{1 + 0x3p-11}.bits() == 0x3c02);
  CHECK(half{1 + 0x1p-11 + 0x1p-40}.bits() == 0x3c01);  // a detour through float would round down
  CHECK(bfloat16{1 + 0x1p-8}.bits() == 0x3f80);
  CHECK(bfloat16{1 + 0x3p-8}.bits() == 0x3f82);
  CHECK(bfloat16{-1e300}.bits() == 0xff80);
  CHECK(std::isnan(half{std::nan("")}));
  CHECK(std::isnan(bfloat16{std::nan("")}));
}

TEST_CASE_TEMPLATE("host and device convert every 16-bit float alike", T, half, bfloat16) {
  std::vector<T> all;
  all.reserve(0x10000);
  for (int bits = 0; bits < 0x10000; ++bits) all.push_back(T::from_bits(static_cast<std::uint16_t>(bits)));
  const Tensor x = tensor(all);
  const Floats on_host = floats(x);
  const Floats on_device = floats(astype(x, DType::float32));
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool agree = std::isnan(on_device[i]) ? std::isnan(on_host[i])
                                                : on_host[i] == on_device[i] && T{on_host[i]}.bits() == i;
    wrong += agree ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE_FIXTURE(OnNewDevice, "waiting launches, waits, downloads nothing and returns the same handle") {
  const Tensor x = stored(2, 3);
  const Tensor y = x * x + 1;
  const FaultScope counting;
  CHECK(y.block_until_ready().same_handle(y));
  CHECK(driver_counts().kernels == 1);
  CHECK(driver_counts().waits >= 1);
  CHECK(y.eval().same_handle(y));
  CHECK(driver_counts().kernels == 1);
  CHECK(driver_counts().bytes_read == 0);
  CHECK(device.stats().bytes_downloaded == 0);
  CHECK(floats(y) == Floats{10, 10});
  CHECK(device.stats().bytes_downloaded == 8);
  CHECK(device.stats().bytes_uploaded == 8);
}

TEST_CASE_FIXTURE(OnNewDevice, "ops and close() do not wait for the queue, and block_until_ready() does") {
  const Tensor x = stored(2, 3);
  const CLUserEvent gate = context.create_user_event();
  const CLEvent barrier = queue.barrier(gate);
  const Tensor y = x * x + 1;
  const Tensor z = y * y + 1;
  y.close();
  const CLEvent after = queue.marker();
  CHECK(after.status() != EventStatus::complete);
  gate.complete();
  x.block_until_ready();
  CHECK(after.status() == EventStatus::complete);
  CHECK(floats(z) == Floats{101, 101});
}

TEST_CASE("host values are copies, in both directions") {
  for (const std::size_t count : {std::size_t{3}, std::size_t{1} << 20U}) {
    Floats values(count, 7);
    const Tensor x = tensor(values);
    values.assign(count, -1);
    const Floats read = floats(x);
    x.close();
    const Tensor reuses_the_block = tensor(values).block_until_ready();
    CHECK(read == Floats(count, 7));
  }
}

TEST_CASE("item() needs exactly one element") {
  CHECK(tensor<float>({4}, {1, 1, 1}).item<float>() == 4);
  CHECK(tensor(true).item<bool>());
  CHECK_ERROR(tensor<float>({1, 2}).item<float>(), ShapeError, "Tensor::item", "float32[2]");
  CHECK_ERROR(zeros({4, 0}).item<float>(), ShapeError, "float32[4, 0]", "0 elements");
}

TEST_CASE("a read converts only where no value changes") {
  const Tensor integers = tensor<std::int64_t>({-1, 300});
  CHECK(integers.to_vector<int>() == Ints{-1, 300});
  CHECK(tensor(0.1F).item<double>() == double{0.1F});
  CHECK_ERROR(integers.to_vector<std::int8_t>(), RangeError, "element 1 is 300", "int8");
  CHECK_ERROR(integers.to_vector<unsigned>(), RangeError, "element 0 is -1");
  CHECK_ERROR(tensor(0.5F).item<int>(), TypeError, "float32[]", "int32", "astype");
  CHECK_ERROR(tensor(0.1).item<float>(), TypeError, "float64[]");

  std::array<std::int64_t, 2> existing{};
  integers.read_into(existing);
  CHECK(existing[1] == 300);
  CHECK_ERROR(integers.read_into(std::span{existing}.first(1)), ShapeError, "Tensor::read_into", "not 1");
}

TEST_CASE_FIXTURE(OnNewDevice, "to() returns the same handle on the same device, and else a new owner") {
  const Ints values = iota(5'000'000);  // passes through the host in several pieces
  const Tensor x = tensor(values, {5, 1'000'000});
  CHECK(x.to(device).same_handle(x));
  CHECK(x.to(Device{queue}).same_handle(x));

  const Device other{create_best_context().create_queue()};
  const Tensor moved = x.to(other);
  CHECK_FALSE(moved.same_handle(x));
  x.close();
  CHECK(moved.device() == other);
  CHECK(moved.shape() == Shape{5, 1'000'000});
  CHECK(moved.to_vector<int>() == values);
  CHECK(zeros({0, 3}).to(other).shape() == Shape{0, 3});
}

TEST_CASE_FIXTURE(OnNewDevice, "to() within a context moves a large tensor without the host") {
  const Ints values = iota(5'000'000);
  const Tensor x = tensor(values);
  const Device other{device.context().create_queue()};
  const Tensor moved = x.to(other);
  x.close();
  const Tensor in_its_block = full({5'000'000}, -1).eval();
  CHECK(device.stats().driver_allocations == 1);
  CHECK(device.stats().bytes_downloaded == 0);
  CHECK(other.stats().bytes_uploaded == 0);
  CHECK(moved.device() == other);
  CHECK(moved.to_vector<int>() == values);
}

TEST_CASE_FIXTURE(OnNewDevice, "close() frees the memory and ends every alias, and may be repeated") {
  const Tensor x = stored(1024, 1);
  const std::vector aliases{x, x.eval(), x.to(device)};
  x.close();
  x.close();
  CHECK(device.stats().bytes_in_use == 0);
  for (const Tensor& alias : aliases) {
    CHECK(alias.is_closed());
    CHECK_ERROR(floats(alias), ReleasedError, "Tensor::to_vector", "float32[1024] was closed");
    CHECK_ERROR(alias + 1, ReleasedError, "add");
    CHECK_ERROR(sum(alias), ReleasedError, "sum");
    CHECK_ERROR(alias.shape(), ReleasedError, "Tensor::shape");
    CHECK_ERROR(alias.block_until_ready(), ReleasedError, "closed");
    CHECK_ERROR(alias.to(device), ReleasedError, "Tensor::to");
    CHECK_ERROR(to_buffer<float>(alias), ReleasedError, "to_buffer");
  }
  CHECK(Tensor{}.is_closed());
  CHECK_ERROR(Tensor{} + 1, ReleasedError, "never assigned");
}

TEST_CASE_FIXTURE(OnNewDevice, "the last alias frees the memory") {
  Tensor x = stored(1024, 1);
  Tensor alias = x;
  x = {};
  CHECK(device.stats().bytes_in_use == 4096);
  alias = {};
  CHECK(device.stats().bytes_in_use == 0);
}

TEST_CASE("a result has its own life, even if it has the values of its input") {
  const Tensor x = tensor<float>({2, 3});
  const auto results = [&] {
    return std::vector{reshape(x, {2}), astype(x, DType::float32), +x, transpose(x), broadcast_to(x, {2})};
  };
  for (const Tensor& result : results()) result.close();
  CHECK(floats(x) == Floats{2, 3});

  const std::vector<Tensor> kept = results();
  const Tensor pending = x * x + 1;
  x.close();
  const Tensor would_reuse_the_block = stored(2, -1);
  for (const Tensor& result : kept) CHECK(floats(result) == Floats{2, 3});
  CHECK(floats(pending) == Floats{5, 10});
}

TEST_CASE("an op takes over a moved tensor only if it has no alias and the op succeeds") {
  const Tensor x = tensor<float>({2, 3});
  Tensor square = x * x;
  const Tensor alias = square;
  CHECK(floats(std::move(square) + 1) == Floats{5, 10});
  CHECK(floats(alias) == Floats{4, 9});

  std::vector<Tensor> sole{};
  sole.push_back(x * x);
  CHECK_THROWS_AS(static_cast<void>(std::move(sole[0]) + zeros({3})), ShapeError);
  CHECK(floats(sole[0]) == Floats{4, 9});
}

TEST_CASE("an empty tensor can be read, added and summed") {
  const Tensor empty = tensor(Floats{}, {4, 0});
  CHECK(floats(empty).empty());
  CHECK((empty + empty).eval().shape() == Shape{4, 0});
  CHECK(floats(sum(empty, 1)) == Floats(4, 0));
}

TEST_CASE("errors name the call and the values") {
  const Tensor m = zeros({2, 3});
  CHECK_ERROR(m + zeros({4}), ShapeError, "add: ", "float32[2, 3]", "float32[4]");
  CHECK_ERROR(reshape(m, {4, -1}), ShapeError, "reshape: ", "float32[2, 3]", "[4, -1]");
  CHECK_ERROR(sum(m, 2), ShapeError, "sum: ", "float32[2, 3]", "axis 2");
  CHECK_ERROR(mean(m, {0, -2}), ShapeError, "mean: ", "twice");
  CHECK_ERROR(max(zeros({0})), ShapeError, "max: ", "float32[0]");
  CHECK_ERROR(m & m, TypeError, "bitwise_and: ", "float32");
  CHECK_ERROR(tensor(Floats(5), {2, 3}), ShapeError, "tensor: ", "5 values", "[2, 3]");
  CHECK_ERROR(zeros({-1}), ShapeError, "zeros: ", "negative");
  CHECK_ERROR(zeros({1LL << 40, 1LL << 40}), ShapeError, "zeros: ", "more than");
}

}  // namespace
}  // namespace clkit::test
