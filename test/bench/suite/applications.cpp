#include "bench/suite/workload.hpp"

// peers.py has each of these in JAX, and checks that the results agree.

namespace clkit::bench {
namespace {

Tensors attention(const Tensors& t) {
  return {matmul(softmax(matmul(t[0], matrix_transpose(t[1])) * 0.125), t[2])};
}

Tensors rms_norm_gradient(const Tensors& t) {
  const auto loss = [&](const Tensors& p) {
    return sum(p[0] * rsqrt(mean(square(p[0]), -1, keepdims) + 1e-6) * p[1] * t[2]);
  };
  return grad(loss)(Tensors{t[0], t[1]});
}

Tensors standardise(const Tensors& t) { return {(t[0] - mean(t[0], 0)) / stddev(t[0], 0)}; }

Tensors cross_entropy_gradient(const Tensors& t) {
  return {grad([&](const Tensor& logits) {
    return -mean(take_along_axis(log_softmax(logits), expand_dims(t[1], 1)));
  })(t[0])};
}

Tensors logistic_gradient(const Tensors& t) {
  const auto loss = [&](const Tensor& weights) { return mean(logaddexp(0, -matmul(t[1], weights) * t[2])); };
  return {grad(loss)(t[0])};
}

Tensors box_blur(const Tensors& t) {
  const auto along = [](const Tensor& x, int axis) {
    return (roll(x, -2, axis) + roll(x, -1, axis) + x + roll(x, 1, axis) + roll(x, 2, axis)) / 5;
  };
  return {along(along(t[0], 0), 1)};
}

Tensors game_of_life(const Tensors& t) {
  const auto generation = [](const Tensor&, const Tensor& cells) {
    const Tensor column = cells + roll(cells, 1, 0) + roll(cells, -1, 0);
    const Tensor block = column + roll(column, 1, 1) + roll(column, -1, 1);
    return astype(block == 3 || (block == 4 && cells == 1), DType::int8);
  };
  return {fori_loop(0, 20, generation, t[0])};
}

Tensors newton_roots(const Tensors& t) {
  const auto root = [](const Tensor& target) {
    const auto residual = [&](const Tensor& x) { return x * exp(x) - target; };
    return fori_loop(
        0, 12, [&](const Tensor&, const Tensor& x) { return x - residual(x) / grad(residual)(x); },
        log1p(target));
  };
  return {vmap(root)(t[0])};
}

Tensors kernel_density(const Tensors& t) { return {mean(exp(-50 * square(expand_dims(t[0], 1) - t[1])), 1)}; }

Tensors embedding_bag(const Tensors& t) { return {mean(take(t[0], t[1], 0), 1)}; }

}  // namespace

std::vector<Workload> applications(Scale scale) {
  const std::int64_t k = scale == Scale::gpu ? 16 : 1;
  const std::int64_t side = scale == Scale::gpu ? 4 : 1;
  const Input heads{{3 * k, 384, 64}, -1, 1};
  std::vector<Workload> all{
      {"attention", {heads, heads, heads}, attention},
      {"rms_norm_gradient", {{{2000 * k, 768}, -1, 1}, {768}, {{2000 * k, 768}}}, rms_norm_gradient},
      {"standardise", {{{100'000 * k, 30}}}, standardise},
      {"cross_entropy_gradient",
       {{{500 * k, 5000}, -5, 5}, {500 * k, 0, 5000, DType::int32}},
       cross_entropy_gradient},
      {"logistic_gradient",
       {{100, -0.1F, 0.1F}, {{40'000 * k, 100}}, {40'000 * k, -1, 1}},
       logistic_gradient},
      {"box_blur", {{{1080 * side, 1920 * side}}}, box_blur},
      {"game_of_life", {{{1000 * side, 1000 * side}, 0, 2, DType::int8}}, game_of_life},
      {"newton_roots", {{300'000 * k, 0.1F, 10}}, newton_roots},
      {"kernel_density", {{2000 * side}, {5000 * side}}, kernel_density},
      {"embedding_bag", {{{50'000, 96}}, {{4000 * k, 20}, 0, 50'000, DType::int32}}, embedding_bag},
  };
  for (Workload& workload : all) {
    workload.name.insert(0, "app/");
    workload.tolerance = 1e-4;
  }
  return all;
}

}  // namespace clkit::bench
