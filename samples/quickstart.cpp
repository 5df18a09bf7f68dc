// The mean and standard deviation of each column of a .npy file. The numbers go into a typed buffer, through
// a hand-written kernel, and then through fused tensor maths, without a copy between those.
#include <clkit/clkit.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iomanip>
#include <iostream>

#include "quickstart.cl.hpp"

using namespace clkit;

namespace {

// Column c swings between 10c - (c + 1) and 10c + (c + 1).
Tensor made_up_data() {
  const Tensor column = arange(8, DType::float32);
  const Tensor swing = reshape(arange(1 << 22) % 2 * 2 - 1, {-1, 1});
  return 10 * column + (column + 1) * swing;
}

// The last of several axes has the columns. Fewer axes make one column.
Shape rows_and_columns(Shape shape) {
  if (shape.rank() < 2) return {shape.count(), 1};
  const std::int64_t columns = std::exchange(shape[-1], 1);
  return {shape.count(), columns};
}

template <class Real>
std::uint64_t count_non_finite(const CLQueue& queue, const CLBuffer<Real>& numbers) {
  const CLContext context = queue.context();
  const BuildOptions options{.macros = {{"REAL", sizeof(Real) == 4 ? "float" : "double"}}};
  const CLKernel count = context.create_program(kernels::quickstart, options).kernel("count_non_finite");
  const std::size_t group = std::min<std::size_t>(count.max_work_group_size(queue.device()), 64);
  const auto counts = context.create_buffer<std::uint64_t>(Usage::input_output, 1024 * group);
  count.launch(queue, NDRange{WorkSize{counts.size()}, WorkSize{group}}, numbers, numbers.size(), counts);
  return sum(from_buffer(queue, counts)).template item<std::uint64_t>();
}

struct Measured {
  std::vector<double> values;
  double seconds;
};

Measured measure(const auto& statistic) {
  statistic().block_until_ready();  // builds the kernels
  const auto start = std::chrono::steady_clock::now();
  const Tensor result = statistic().block_until_ready();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  return {result.to_vector<double>(), time.count()};
}

// The sign of a NaN means nothing, but would be printed.
double shown(double number) { return std::isnan(number) ? std::abs(number) : number; }

template <class Real>
void report(const Device& device, Tensor data) {
  const Shape shape = rows_and_columns(data.shape());
  std::cout << "data: " << data.dtype() << data.shape() << ", as " << shape[0] << " rows and " << shape[1]
            << " columns\n";

  const CLQueue queue = device.queue();
  const CLBuffer<Real> buffer = to_buffer<Real>(astype(std::move(data), dtype_of<Real>));
  const std::uint64_t non_finite = count_non_finite(queue, buffer);
  std::cout << "non-finite values: " << non_finite << '\n';

  // The conversion happens inside the kernels, and keeps a small spread around a large mean accurate.
  const Tensor table = from_buffer(queue, buffer, shape);
  const DType wide = device.cl_device().supports_fp64() ? DType::float64 : DType::float32;
  const Measured means = measure([&] { return mean(astype(table, wide), 0); });
  const Measured spreads = measure([&] { return stddev(astype(table, wide), 0); });

  std::cout << "column" << std::setw(22) << "mean" << std::setw(22) << "stddev" << '\n'
            << std::showpoint << std::setprecision(wide == DType::float64 ? 12 : 6);
  for (std::size_t column = 0; column < means.values.size(); ++column) {
    std::cout << std::setw(6) << column << std::setw(22) << shown(means.values[column]) << std::setw(22)
              << shown(spreads.values[column]) << '\n';
  }
  const double gigabytes = static_cast<double>(buffer.byte_size()) / 1e9;
  std::cout << std::noshowpoint << std::setprecision(4) << "speed: mean " << gigabytes / means.seconds
            << " GB/s, stddev " << gigabytes / spreads.seconds << " GB/s\n";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 2) {
    std::cerr << "usage: quickstart [FILE.npy]\n";
    return 2;
  }
  const Device device = default_device();
  std::cout << "device: " << device.name() << " (" << device.cl_device().platform_name() << ")\n";

  Tensor data = argc == 2 ? load_npy(argv[1]) : made_up_data();
  const bool fits_float = data.dtype() == DType::float32 || size_of(data.dtype()) < 4;
  if (fits_float || !device.cl_device().supports_fp64()) {
    report<float>(device, std::move(data));
  } else {
    report<double>(device, std::move(data));
  }
} catch (const std::exception& error) {
  std::cerr << "quickstart: " << error.what() << '\n';
  return 1;
}
