#include "transforms/numbers.hpp"

namespace clkit::test {
namespace {

struct Dense {
  Tensor weights, bias;
  auto members() { return std::tie(weights, bias); }
};
using Perceptron = std::array<Dense, 2>;

Tensor cross_entropy(const Perceptron& model, const Tensor& inputs, const Tensor& labels) {
  const Tensor hidden = relu(matmul(inputs, model[0].weights) + model[0].bias);
  const Tensor scores = log_softmax(matmul(hidden, model[1].weights) + model[1].bias);
  return -mean(take_along_axis(scores, expand_dims(labels, 1)));
}

/// `bias + row * weights`.
Doubles affine(std::span<const double> row, const Doubles& weights, Doubles bias) {
  for (std::size_t i = 0; i < weights.size(); ++i) bias[i % bias.size()] += row[i / bias.size()] * weights[i];
  return bias;
}

/// The loss, and the gradient of each leaf, by back-propagation on the host.
std::pair<double, std::vector<Doubles>> back_propagate(const Perceptron& model, const Doubles& inputs,
                                                       const Ints& labels) {
  std::vector<Doubles> leaves;
  std::vector<Doubles> gradient;
  for (const Tensor& leaf : tree_leaves(model)) {
    leaves.push_back(doubles(leaf));
    gradient.emplace_back(leaf.size());
  }
  const auto add = [&](std::size_t layer, std::span<const double> row, const Doubles& change) {
    Doubles& weights = gradient[2 * layer];
    for (std::size_t i = 0; i < weights.size(); ++i)
      weights[i] += row[i / change.size()] * change[i % change.size()];
    for (std::size_t i = 0; i < change.size(); ++i) gradient[2 * layer + 1][i] += change[i];
  };
  const auto batch = static_cast<double>(labels.size());
  const std::size_t width = inputs.size() / labels.size();
  double loss = 0;
  for (std::size_t n = 0; n < labels.size(); ++n) {
    const std::span row = std::span{inputs}.subspan(n * width, width);
    Doubles hidden = affine(row, leaves[0], leaves[1]);
    for (double& value : hidden) value = std::max(value, 0.0);
    Doubles change = affine(hidden, leaves[2], leaves[3]);
    double total = 0;
    for (double& score : change) total += score = std::exp(score);
    loss -= std::log(change[labels[n]] / total) / batch;
    change[labels[n]] -= total;
    for (double& value : change) value /= total * batch;
    add(1, hidden, change);
    Doubles before(hidden.size());
    for (std::size_t i = 0; i < leaves[2].size(); ++i) {
      if (hidden[i / change.size()] > 0)
        before[i / change.size()] += leaves[2][i] * change[i % change.size()];
    }
    add(0, row, before);
  }
  return {loss, gradient};
}

TEST_CASE_FIXTURE(OnNewDevice, "a perceptron's training step is one plan, and agrees with back-propagation") {
  auto next = [seed = 0U](const Shape& shape, double bound) mutable {
    return uniform(shape, -bound, bound, ++seed, DType::float32);
  };
  const Perceptron model{Dense{next({784, 256}, 0.1), next({256}, 0.1)},
                         Dense{next({256, 10}, 0.1), next({10}, 0.1)}};
  const Tensor inputs = next({128, 784}, 1);
  Ints labels = iota(128);
  for (int& label : labels) label = label * 7 % 10;
  const auto step = jit([](const Perceptron& old, const Tensor& x, const Tensor& y) {
    const auto [loss, gradient] = value_and_grad(cross_entropy)(old, x, y);
    return std::pair{loss,
                     tree_map([](const Tensor& p, const Tensor& g) { return p - 0.5 * g; }, old, gradient)};
  });

  const auto [loss, trained] = step(model, inputs, tensor(labels));
  const auto [expected_loss, gradient] = back_propagate(model, doubles(inputs), labels);
  CHECK(error_of(loss, {expected_loss}) < 1e-5);
  for (std::size_t leaf = 0; leaf < gradient.size(); ++leaf) {
    Doubles expected = doubles(tree_leaves(model)[leaf]);
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] -= 0.5 * gradient[leaf][i];
    CHECK(error_of(tree_leaves(trained)[leaf], expected) < 1e-6);
  }
  CHECK(device.stats().programs_built + device.stats().programs_loaded == 1);
  // No product of three extents is stored.
  CHECK(step.explain(model, inputs, tensor(labels)).bytes_allocated < 2 << 20);
}

TEST_CASE_FIXTURE(OnNewDevice, "100 steps of a stencil are 100 launches of one kernel, with no wait") {
  constexpr int rows = 37;
  constexpr int columns = 50;
  const Tensor start = uniform({rows, columns}, 0, 1, 1, DType::float32);
  const auto diffuse = jit([](const Tensor& field) {
    const auto step = [](const Tensor&, const Tensor& u) {
      return u + 0.2 * (roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1) - 4 * u);
    };
    return fori_loop(0, 100, step, field);
  });
  Doubles expected = doubles(start);
  for (int turn = 0; turn < 100; ++turn) {
    const auto at = [u = expected](int y, int x) {
      return u[(y + rows) % rows * columns + (x + columns) % columns];
    };
    for (int y = 0; y < rows; ++y) {
      for (int x = 0; x < columns; ++x)
        expected[y * columns + x] =
            0.2 * (at(y, x) + at(y - 1, x) + at(y + 1, x) + at(y, x - 1) + at(y, x + 1));
    }
  }
  CHECK(error_of(diffuse(start), expected) < 1e-5);
  const DriverCounts cost = cost_of([&] { static_cast<void>(diffuse(start)); });
  CHECK(cost.enqueues == 100);
  CHECK(cost.waits + cost.allocations == 0);
  CHECK(diffuse.explain(start).launches.size() == 1);
}

TEST_CASE_FIXTURE(OnNewDevice, "1,000 steps of a pendulum are one launch") {
  using State = std::pair<Tensor, Tensor>;
  const State start{uniform({1001}, -1, 1, 1, DType::float32), uniform({1001}, -1, 1, 2, DType::float32)};
  const auto swing = jit([](const State& initial) {
    const auto step = [](const Tensor&, const State& state) {
      const Tensor v = state.second - 0.01 * sin(state.first);
      return State{state.first + 0.01 * v, v};
    };
    return fori_loop(0, 1000, step, initial);
  });
  Doubles x = doubles(start.first);
  Doubles v = doubles(start.second);
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (int turn = 0; turn < 1000; ++turn) x[i] += 0.01 * (v[i] -= 0.01 * std::sin(x[i]));
  }
  State end;
  CHECK(cost_of([&] { end = swing(start); }).kernels == 1);
  CHECK(error_of(end.first, x) < 1e-4);
  CHECK(error_of(end.second, v) < 1e-4);
}

}  // namespace
}  // namespace clkit::test
