#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/max_element.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/algorithm/transform_reduce.hpp>
#include <boost/compute/closure.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/iterator/counting_iterator.hpp>
#include <boost/compute/lambda.hpp>
#ifdef CLKIT_HAS_CLBLAST
#include <clblast.h>
#endif

#include "bench/suite/workload.hpp"

namespace clkit::bench {
namespace {

namespace compute = boost::compute;
using compute::lambda::_1;

/// The first input, and room for a result of its size.
struct Arrays {
  Arrays(const CLQueue& on, const std::vector<float>& values)
      : queue(on.native()), x(values.begin(), values.end(), queue), y(values.size(), queue.get_context()) {}

  compute::command_queue queue;
  compute::vector<float> x, y;
  double number = 0;
};

void column_sums(Arrays& a, int columns) {
  const auto rows = static_cast<int>(a.x.size()) / columns;
  compute::vector<float>& x = a.x;
  BOOST_COMPUTE_CLOSURE(float, column_sum, (int column), (x, rows, columns), {
    float total = 0;
    for (int row = 0; row < rows; ++row) total += x[row * columns + column];
    return total;
  });
  compute::transform(compute::make_counting_iterator(0), compute::make_counting_iterator(columns),
                     a.y.begin(), column_sum, a.queue);
}

std::function<void(Arrays&)> boost_version(const Workload& workload) {
  const std::string& name = workload.name;
  if (name == "axpb" || name == "small")
    return
        [](Arrays& a) { compute::transform(a.x.begin(), a.x.end(), a.y.begin(), 2.0F * _1 + 3.0F, a.queue); };
  if (name == "sumsq") {
    return [](Arrays& a) {
      compute::transform_reduce(a.x.begin(), a.x.end(), a.y.begin(), _1 * _1 + 1.0F, compute::plus<float>(),
                                a.queue);
    };
  }
  if (name == "argmax")
    return [](Arrays& a) {
      a.number = static_cast<double>(compute::max_element(a.x.begin(), a.x.end(), a.queue) - a.x.begin());
    };
  if (name == "colsum")
    return [columns = static_cast<int>(workload.inputs[0].shape[1])](Arrays& a) { column_sums(a, columns); };
  if (name == "cumsum")
    return [](Arrays& a) { compute::inclusive_scan(a.x.begin(), a.x.end(), a.y.begin(), a.queue); };
  if (name != "sort") return {};
  return [](Arrays& a) {
    compute::copy(a.x.begin(), a.x.end(), a.y.begin(), a.queue);
    compute::sort(a.y.begin(), a.y.end(), a.queue);
  };
}

Peer on_arrays(std::string name, const std::shared_ptr<Arrays>& arrays,
               const std::function<void(Arrays&)>& run) {
  const auto result = [=](std::int64_t i) {
    return arrays->number > 0 ? arrays->number : (arrays->y.begin() + i).read(arrays->queue);
  };
  return {std::move(name), [=] { run(*arrays); }, result};
}

/// The least that any library can do for `small`: one launch of a ready kernel.
Peer bare_launch(const std::shared_ptr<Arrays>& arrays) {
  const char* source =
      "kernel void axpb(global const float* x, global float* y) { y[get_global_id(0)] = 2 * "
      "x[get_global_id(0)] + 3; }";
  compute::kernel kernel = compute::kernel::create_with_source(source, "axpb", arrays->queue.get_context());
  return on_arrays("bare OpenCL", arrays, [kernel](Arrays& a) mutable {
    kernel.set_args(a.x, a.y);
    const std::size_t size = a.x.size();
    clEnqueueNDRangeKernel(a.queue, kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr);
  });
}

}  // namespace

std::vector<Peer> peers_for(const Workload& workload, const CLQueue& queue, const HostInputs& inputs) {
  const auto arrays = [&] { return std::make_shared<Arrays>(queue, inputs[0]); };
  std::vector<Peer> peers;
  if (const auto run = boost_version(workload)) peers.push_back(on_arrays("Boost.Compute", arrays(), run));
  if (workload.name == "small") peers.push_back(bare_launch(arrays()));
#ifdef CLKIT_HAS_CLBLAST
  if (workload.name == "sgemm") {
    const CLBuffer<float> right = queue.context().create_buffer(Usage::input, inputs[1]);
    peers.push_back(on_arrays(
        "CLBlast", arrays(), [right, n = static_cast<std::size_t>(workload.inputs[0].shape[0])](Arrays& a) {
          clblast::Gemm(clblast::Layout::kRowMajor, clblast::Transpose::kNo, clblast::Transpose::kNo, n, n, n,
                        1.0F, a.x.get_buffer().get(), 0, n, right.native(), 0, n, 0.0F,
                        a.y.get_buffer().get(), 0, n, &a.queue.get());
        }));
  }
#endif
  return peers;
}

}  // namespace clkit::bench
