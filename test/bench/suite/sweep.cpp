#include <algorithm>
#include <cmath>

#include "bench/suite/workload.hpp"

namespace clkit::bench {
namespace {

using Index = std::int64_t;

/// One line of the host's matrix, along the axis that an op works on.
struct Line {
  const HostInputs& host;
  Index start, stride, size;
  /// How far the next line is.
  Index spacing;

  double operator[](Index i) const { return host[0][start + i * stride]; }
  /// The second input: a position along the line for each of its elements.
  [[nodiscard]] Index pick(Index i) const { return static_cast<Index>(host[1][i]); }
  [[nodiscard]] double sum(Index count) const {
    return sum_of(count, [&](Index i) { return (*this)[i]; });
  }
  [[nodiscard]] double softmax(Index i) const {
    return std::exp((*this)[i]) / sum_of(size, [&](Index j) { return std::exp((*this)[j]); });
  }
  [[nodiscard]] std::vector<float> copy() const {
    std::vector<float> values(size);
    for (Index i = 0; i < size; ++i) values[i] = host[0][start + i * stride];
    return values;
  }
};

/// An op along one axis of a matrix, and element `i` of what it makes of one line.
struct Family {
  std::string name;
  std::function<Tensor(const Tensor& x, int axis, const Tensor& picks)> op;
  std::function<double(const Line& x, Index i)> expected;
  enum Needs : std::uint8_t { any_axis, one_axis, floats, integers, picks } needs = any_axis;
  Index least_size = 1;
};

Family scatter_into(Index targets) {
  return {"scatter" + std::to_string(targets),
          [=](auto& x, int axis, auto& picks) {
            const Shape shape = axis == 0 ? Shape{targets, x.shape()[1]} : Shape{x.shape()[0], targets};
            return scatter_add(zeros(shape, x.dtype()), picks % targets, x, axis);
          },
          [=](auto& x, Index i) {
            return sum_of(x.size, [&](Index j) { return x.pick(j) % targets == i ? x[j] : 0; });
          },
          Family::picks, targets};
}

std::vector<Family> families() {
  return {
      {"map", [](auto& x, int, auto&) { return 2 * x + 3; }, [](auto& x, Index i) { return 2 * x[i] + 3; },
       Family::one_axis},
      {"maths", [](auto& x, int, auto&) { return tanh(sin(x) + log(x + 2)); },
       [](auto& x, Index i) { return std::tanh(std::sin(x[i]) + std::log(x[i] + 2)); }, Family::one_axis},
      {"remainder", [](auto& x, int, auto&) { return (x + 9) % 7; },
       [](auto& x, Index i) { return std::fmod(x[i] + 9, 7); }, Family::integers},
      {"count", [](auto& x, int axis, auto&) { return count_nonzero(x + x > 1, axis, keepdims); },
       [](auto& x, Index) { return x.sum(x.size); }, Family::integers},
      {"transpose", [](auto& x, int, auto&) { return transpose(x); },
       [](auto& x, Index i) { return x.host[0][i * x.spacing + x.start / x.spacing]; }, Family::one_axis},
      {"sum", [](auto& x, int axis, auto&) { return sum(x, axis, keepdims); },
       [](auto& x, Index) { return x.sum(x.size); }},
      {"argmax", [](auto& x, int axis, auto&) { return argmax(x, axis, keepdims); },
       [](auto& x, Index) {
         const std::vector<float> values = x.copy();
         return static_cast<double>(std::ranges::max_element(values) - values.begin());
       }},
      {"softmax", [](auto& x, int axis, auto&) { return softmax(x, axis); }, &Line::softmax, Family::floats},
      {"grad",
       [](auto& x, int axis, auto&) {
         return grad([=](const Tensor& y) { return sum(logsumexp(y, axis)); })(x);
       },
       &Line::softmax, Family::floats},
      {"vmap",
       [](auto& x, int axis, auto&) {
         return vmap([](const Tensor& line) { return line - line[0]; }, 1 - axis, 1 - axis)(x);
       },
       [](auto& x, Index i) { return x[i] - x[0]; }},
      {"roll", [](auto& x, int axis, auto&) { return roll(x, -1, axis); },
       [](auto& x, Index i) { return x[(i + 1) % x.size]; }},
      {"flip", [](auto& x, int axis, auto&) { return flip(x, axis); },
       [](auto& x, Index i) { return x[x.size - 1 - i]; }},
      {"concat", [](auto& x, int axis, auto&) { return concat({x, x + 1}, axis); },
       [](auto& x, Index i) { return i < x.size ? x[i] : x[i - x.size] + 1; }},
      {"cumsum", [](auto& x, int axis, auto&) { return cumulative_sum(x, axis); },
       [](auto& x, Index i) { return x.sum(i + 1); }},
      {"sort", [](auto& x, int axis, auto&) { return sort(x, axis); },
       [](auto& x, Index i) {
         std::vector<float> values = x.copy();
         std::ranges::nth_element(values, values.begin() + i);
         return values[i];
       }},
      {"take", [](auto& x, int axis, auto& picks) { return take(x, picks, axis); },
       [](auto& x, Index i) { return x[x.pick(i)]; }, Family::picks},
      scatter_into(100),
      scatter_into(100'000),
  };
}

std::string label(const Shape& shape, DType dtype) {
  std::string text{to_string(dtype)};
  for (int axis = 0; axis < shape.rank(); ++axis)
    text += (axis == 0 ? "/" : "x") + std::to_string(shape[axis]);
  return text;
}

/// Values whose sums fit their dtype.
Input input_of(const Shape& shape, DType dtype) {
  return is_integer(dtype) ? Input{shape, 0, 2, dtype}
                           : Input{shape, size_of(dtype) == 2 ? -1.F : 0, 1, dtype};
}

double tolerance_of(DType dtype) { return size_of(dtype) == 2 ? 4e-3 : 1e-4; }

Workload along(const Family& family, const Input& input, int axis) {
  const Index columns = input.shape[1];
  const Index size = input.shape[axis];
  std::vector inputs{input};
  if (family.needs == Family::picks) inputs.push_back({size, 0, static_cast<float>(size), DType::int32});
  // The result's width, known once the op has run.
  const auto width = std::make_shared<Index>();
  const auto run = [=](const Tensors& t) {
    Tensors results{family.op(t[0], axis, t.back())};
    *width = results[0].shape()[1];
    return results;
  };
  const auto expected = [=](const HostInputs& h, Index i) {
    return axis == 0 ? family.expected({h, i % *width, columns, size, 1}, i / *width)
                     : family.expected({h, i / *width * columns, 1, size, columns}, i % *width);
  };
  const std::string name = family.name + (family.needs == Family::one_axis ? "" : "@" + std::to_string(axis));
  return {"sweep/" + name + "/" + label(input.shape, input.dtype), inputs, run, expected,
          tolerance_of(input.dtype)};
}

/// `sizes` are the batch, the rows, the depth and the columns.
Workload product(const Shape& sizes, DType dtype = DType::float32) {
  const Index m = sizes[1];
  const Index k = sizes[2];
  const Index n = sizes[3];
  return {.name = "sweep/matmul/" + label(sizes, dtype),
          .inputs = {input_of({sizes[0], m, k}, dtype), input_of({sizes[0], k, n}, dtype)},
          .run = [](const Tensors& t) { return Tensors{matmul(t[0], t[1])}; },
          .expected =
              [=](const HostInputs& h, Index i) {
                return sum_of(k, [&](Index j) {
                  return 1.0 * h[0][i / n * k + j] * h[1][(i / n / m * k + j) * n + i % n];
                });
              },
          .tolerance = tolerance_of(dtype),
          .multiplications = sizes.count()};
}

/// Tests check the streams of random numbers. Here plain code and jit must agree.
Workload draw(const std::string& name, Index count, const std::function<Tensor(const Tensor&)>& op) {
  return {.name = "sweep/" + name + "/" + std::to_string(count),
          .inputs = {{2, 0, 1000, DType::uint32}},
          .run = [=](const Tensors& t) { return Tensors{op(t[0])}; }};
}

}  // namespace

std::vector<Workload> sweep(Scale scale) {
  const Index side = scale == Scale::gpu ? 8192 : 2048;
  const Index prime = scale == Scale::gpu ? 8191 : 2039;
  const Index n = side * side;
  std::vector<Input> inputs;
  for (const Shape& shape : {Shape{side, side}, {prime, prime}, {3, n / 3}, {100, n / 100}, {1009, 1009}})
    inputs.push_back({shape});
  for (const Index width : {2, 3, 5, 8, 12, 16, 100, 1000}) inputs.push_back({{n / width, width}});
  for (const Index size : {1, 1009, 30'011, 1'000'003, 10'000'019, 100'000'000}) {
    if (size < 4 * n) inputs.push_back({{1, size}});
  }
  for (const DType dtype : {DType::float16, DType::float64, DType::int8, DType::int32})
    inputs.push_back(input_of({side, side}, dtype));

  std::vector<Workload> all;
  for (const Input& input : inputs) {
    for (const int axis : {1, 0}) {
      for (const Family& family : families()) {
        const bool is_repeat = axis == 0 && (family.needs == Family::one_axis || input.shape[0] == 1);
        const bool is_other_kind =
            family.needs == (is_floating(input.dtype) ? Family::integers : Family::floats);
        if (!is_repeat && !is_other_kind && input.shape[axis] >= family.least_size)
          all.push_back(along(family, input, axis));
      }
    }
  }

  const Index half = side / 2;
  for (const Shape& sizes : {Shape{1, half, half, half},
                             {1, half - 3, half - 3, half - 3},
                             {1, 1000, 1000, 1000},
                             {1, 256, 256, 256},
                             {1, 33, 33, 33},
                             {1, side, side, 1},
                             {1, 1, side, side},
                             {1, side, side, 8},
                             {1, 8, side, side},
                             {1, 32, side, side},
                             {1, side, 8, side},
                             {1, n / 64, 64, 64},
                             {1, 64, n / 64, 64},
                             {1, n / 16, 16, 16},
                             {1, 16, n / 16, 16},
                             {n / 64, 3, 3, 3},
                             {n / 1024, 16, 16, 16},
                             {n / 4096, 32, 32, 32},
                             {side / 16, 128, 64, 128}}) {
    all.push_back(product(sizes));
  }
  for (const DType dtype : {DType::float16, DType::float64, DType::int32})
    all.push_back(product({1, half, half, half}, dtype));
  for (const Index count : {Index{1009}, n - 1}) {
    all.push_back(draw("uniform", count, [=](auto& key) { return random::uniform(key, {count}); }));
    all.push_back(draw("normal", count, [=](auto& key) { return random::normal(key, {count}); }));
    all.push_back(
        draw("integers", count, [=](auto& key) { return random::integers(key, {count}, 0, 1000); }));
  }
  return all;
}

}  // namespace clkit::bench
