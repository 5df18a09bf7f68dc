#include "bench/suite/workload.hpp"

// The property tests check these ops' values. Here plain code and jit must agree with each other.

namespace clkit::bench {
namespace {

struct Family {
  std::string name;
  std::function<Tensor(const Tensor&)> op;
};

std::vector<Family> families() {
  return {
      {"map", [](const Tensor& x) { return x * x + 1; }},
      {"exp", [](const Tensor& x) { return exp(x); }},
      {"sum", [](const Tensor& x) { return sum(x); }},
      {"sum0", [](const Tensor& x) { return sum(x, 0); }},
      {"sum1", [](const Tensor& x) { return sum(x, -1); }},
      {"argmax0", [](const Tensor& x) { return argmax(x, 0); }},
      {"argmax1", [](const Tensor& x) { return argmax(x, -1); }},
      {"softmax0", [](const Tensor& x) { return softmax(x, 0); }},
      {"softmax1", [](const Tensor& x) { return softmax(x, -1); }},
      {"add_row", [](const Tensor& x) { return x + x[0]; }},
      {"transpose", [](const Tensor& x) { return transpose(x); }},
      {"roll", [](const Tensor& x) { return roll(x, 1, -1); }},
      {"concat", [](const Tensor& x) { return concat({x, x}, -1); }},
      {"cumsum0", [](const Tensor& x) { return cumulative_sum(x, 0); }},
      {"cumsum1", [](const Tensor& x) { return cumulative_sum(x, -1); }},
      {"vmap", [](const Tensor& x) { return vmap([](const Tensor& row) { return row - max(row); })(x); }},
      {"grad",
       [](const Tensor& x) { return grad([](const Tensor& y) { return sum(logsumexp(y, -1)); })(x); }},
  };
}

}  // namespace

std::vector<Workload> sweep(Scale scale) {
  const std::int64_t n = scale == Scale::gpu ? 8192 : 2048;
  const std::int64_t prime = scale == Scale::gpu ? 8191 : 2039;
  std::vector<Input> inputs;
  for (const Shape& shape : {Shape{n, n},
                             {prime, prime},
                             {n * n / 3, 3},
                             {3, n * n / 3},
                             {n * n / 16, 16},
                             {n * n / 100, 100},
                             {100, n * n / 100},
                             {1, 1},
                             {100, 100}}) {
    inputs.push_back({shape});
  }
  for (const DType dtype : {DType::float16, DType::float64, DType::int8, DType::int32})
    inputs.push_back({{n, n}, 0, 4, dtype});

  std::vector<Workload> all;
  for (const Input& input : inputs) {
    for (const Family& family : families()) {
      if (family.name == "grad" && !is_floating(input.dtype)) continue;
      const std::string size = std::to_string(input.shape[0]) + "x" + std::to_string(input.shape[1]);
      all.push_back({.name = "sweep/" + family.name + "/" + std::string{to_string(input.dtype)} + "/" + size,
                     .inputs = {input},
                     .run = [op = family.op](const Tensors& t) { return Tensors{op(t[0])}; },
                     .tolerance = 2e-3});
    }
  }
  return all;
}

}  // namespace clkit::bench
