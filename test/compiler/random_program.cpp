#include "compiler/random_program.hpp"

#include <clkit/clkit.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <sstream>

namespace clkit::test {
namespace {

using Tensors = std::vector<Tensor>;

/// Thrown by a step that turns out not to be exact, or to be too large.
struct Unsuitable {};

void require(bool is_suitable) {
  if (!is_suitable) throw Unsuitable{};
}

Number exact_sum(const std::vector<Number>& terms, DType dtype) {
  Number total = 0;
  Number magnitude = 0;
  for (const Number term : terms) {
    total += term;
    if (!std::isfinite(term)) continue;
    magnitude += std::abs(term);
    require(term * 4 == std::trunc(term * 4));
  }
  require(magnitude < (is_floating(dtype) ? 0x1p21L : 0x1p62L));
  return total;
}

/// The position of the first NaN, or else of the first element that none beats.
std::size_t best_of(const std::vector<Number>& elements, int sign) {
  require(!elements.empty());
  std::size_t best = 0;
  for (std::size_t i = 1; i < elements.size() && !std::isnan(elements[best]); ++i) {
    if (std::isnan(elements[i]) || sign * elements[i] > sign * elements[best]) best = i;
  }
  return best;
}

class Generator {
 public:
  Generator(RandomProgram& program, unsigned seed, std::int64_t most_elements)
      : steps_(program.steps), random_(seed), most_(most_elements) {}

  void add_steps() {
    constexpr std::array kinds{&Generator::binary,      &Generator::binary,           &Generator::binary,
                               &Generator::with_number, &Generator::convert,          &Generator::choose,
                               &Generator::reduce,      &Generator::reduce,           &Generator::normalise,
                               &Generator::permute,     &Generator::reshape,          &Generator::rotate,
                               &Generator::slice,       &Generator::overwrite,        &Generator::pick,
                               &Generator::pairs,       &Generator::multiply_matrices};
    input(random_shape(), random_dtype());
    for (const std::size_t wanted = 4 + below(14); steps_.size() < wanted;) {
      const std::size_t before = steps_.size();
      try {
        // Mostly the latest step, so that chains form; sometimes any, so that values are shared.
        (this->*kinds[below(kinds.size())])(static_cast<int>(below(4) == 0 ? below(before) : before - 1));
      } catch (const Unsuitable&) {
        steps_.resize(before);
      }
    }
  }

  std::int64_t below(std::size_t bound) { return static_cast<std::int64_t>(random_() % bound); }

 private:
  using Element = std::function<Number(const Extents&)>;

  DType random_dtype() { return below(2) == 0 ? DType::float32 : static_cast<DType>(below(13)); }

  std::int64_t random_extent() {
    constexpr std::array extents{1,  2,  3,  3,  4,   5,   7,   8,    12,   16,   17,
                                 31, 32, 33, 64, 100, 128, 257, 1024, 5003, 70001};
    return below(80) == 0 ? 0 : extents[below(extents.size())];
  }

  Extents random_shape() {
    for (;;) {
      Extents shape(below(20) == 0 ? 0 : 1 + below(4));
      std::ranges::generate(shape, [&] { return random_extent(); });
      if (count_of(shape) <= most_ &&
          std::ranges::all_of(shape, [&](std::int64_t extent) { return extent <= most_; }))
        return shape;
    }
  }

  int random_axis(int step) {
    require(of(step).rank() > 0);
    return static_cast<int>(below(of(step).rank()));
  }

  [[nodiscard]] const HostArray& of(int step) const { return steps_[step].value; }

  int add(std::string name, std::vector<int> operands, std::function<Tensor(Tensors&)> op, DType dtype,
          const Extents& shape, const Element& element) {
    require(count_of(shape) <= most_ && shape.size() <= 6);
    HostArray value = HostArray::generate(dtype, shape, element);
    // Beyond these, float32 could meet subnormal numbers, and a product could leave a Number's digits.
    require(std::ranges::all_of(value.values, [](Number x) {
      return !std::isfinite(x) || x == 0 || (std::abs(x) > 1e-4L && std::abs(x) < 0x1p32L);
    }));
    steps_.push_back({std::move(name), std::move(operands), std::move(op), std::move(value)});
    return static_cast<int>(steps_.size()) - 1;
  }

  int input(const Extents& shape, DType dtype) {
    const bool has_specials = is_floating(dtype) && below(5) == 0;
    return add("input", {}, {}, dtype, shape, [&](const Extents&) -> Number {
      constexpr Number infinity = std::numeric_limits<Number>::infinity();
      if (has_specials && below(count_of(shape) / 3 + 4) == 0)
        return std::array{infinity, -infinity, std::numeric_limits<Number>::quiet_NaN()}[below(3)];
      return dtype == DType::boolean ? below(2) : below(13) - (is_unsigned_integer(dtype) ? 0 : 6);
    });
  }

  /// An earlier step of the same shape, or a new input that broadcasts to it.
  int partner(int step) {
    const auto earlier = static_cast<int>(below(steps_.size()));
    if (of(earlier).shape == of(step).shape) return earlier;
    Extents shape = of(step).shape;
    for (std::int64_t& extent : shape) extent = below(3) == 0 ? 1 : extent;
    if (!shape.empty() && below(4) == 0) shape.erase(shape.begin());
    return input(shape, below(3) == 0 ? random_dtype() : of(step).dtype);
  }

  int combine(int a, int b, std::int64_t which) {
    Extents shape = of(a).shape;
    for (int i = 1; i <= of(b).rank(); ++i) {
      if (shape.end()[-i] == 1) shape.end()[-i] = of(b).shape.end()[-i];
    }
    const DType dtype = result_type(of(a).dtype, of(b).dtype);
    require(dtype != DType::boolean || which >= 2);
    constexpr std::array<Tensor (*)(const Operand&, const Operand&), 6> ops{clkit::add, subtract, multiply,
                                                                            maximum,    minimum,  less};
    const auto element = [&](const Extents& at) -> Number {
      const Number x = fitted(of(a).at(at), dtype);
      const Number y = fitted(of(b).at(at), dtype);
      // A product may be contracted with a sum, which is the same only if it is exact.
      if (which == 2) require(!is_floating(dtype) || std::isnan(x * y) || fitted(x * y, dtype) == x * y);
      if (which == 3 || which == 4)
        return std::isnan(x) || std::isnan(y) ? x + y : which == 3 ? std::max(x, y) : std::min(x, y);
      return which == 0 ? x + y : which == 1 ? x - y : which == 2 ? x * y : static_cast<Number>(x < y);
    };
    return add(
        "binary " + std::to_string(which), {a, b},
        [=](Tensors& t) { return ops[which](std::move(t[0]), std::move(t[1])); },
        which == 5 ? DType::boolean : dtype, shape, element);
  }

  void binary(int a) {
    const int b = partner(a);
    combine(a, b, below(6));
  }

  void with_number(int a) {
    require(of(a).dtype != DType::boolean);
    const std::int64_t number = below(9);
    add(
        "number - x", {a}, [=](Tensors& t) { return number - std::move(t[0]); }, of(a).dtype, of(a).shape,
        [&](const Extents& at) { return number - of(a).at(at); });
  }

  void convert(int a) {
    const DType dtype = random_dtype();
    add(
        "astype", {a}, [=](Tensors& t) { return astype(std::move(t[0]), dtype); }, dtype, of(a).shape,
        [&](const Extents& at) {
          const Number x = of(a).at(at);
          require(!is_floating(of(a).dtype) || !is_integer(dtype) || fitted(x, dtype) == std::trunc(x));
          return x;
        });
  }

  void choose(int a) {
    const int condition = partner(a);
    const int b = partner(a);
    add(
        "where", {condition, a, b},
        [](Tensors& t) { return where(std::move(t[0]), std::move(t[1]), std::move(t[2])); },
        result_type(of(a).dtype, of(b).dtype), of(a).shape,
        [&](const Extents& at) { return of(of(condition).at(at) != 0 ? a : b).at(at); });
  }

  int reduction(int a, const std::vector<int>& axes, std::int64_t which) {
    constexpr std::array<Tensor (*)(const Operand&, const Axes&, KeepDims), 5> ops{sum, max, min, argmax,
                                                                                   argmin};
    Extents shape = of(a).shape;
    for (const int axis : axes) {
      require(which == 0 || shape[axis] > 0);
      shape[axis] = 1;
    }
    DType dtype = which >= 3 ? DType::int64 : of(a).dtype;
    if (which == 0 && !is_floating(dtype)) dtype = is_unsigned_integer(dtype) ? DType::uint64 : DType::int64;
    const auto element = [&](const Extents& at) -> Number {
      const std::vector<Number> elements = of(a).along(axes, at);
      if (which == 0) return exact_sum(elements, dtype);
      const std::size_t best = best_of(elements, which % 2 == 1 ? 1 : -1);
      return which >= 3 ? static_cast<Number>(best) : elements[best];
    };
    return add(
        "reduce " + std::to_string(which) + to_string(Shape{axes}), {a},
        [=](Tensors& t) { return ops[which](std::move(t[0]), axes, keepdims); }, dtype, shape, element);
  }

  std::vector<int> random_axes(int a) {
    std::vector<int> axes;
    const int first = random_axis(a);
    for (int axis = 0; axis < of(a).rank(); ++axis) {
      if (axis == first || below(4) == 0) axes.push_back(axis);
    }
    return axes;
  }

  void reduce(int a) {
    const std::vector<int> axes = random_axes(a);
    reduction(a, axes, std::max<std::int64_t>(below(7) - 2, 0));
  }

  /// The shape of softmax: a reduction that is broadcast against its own input.
  void normalise(int a) {
    const std::vector<int> axes = random_axes(a);
    const int centred = combine(a, reduction(a, axes, below(3)), 1);
    if (below(2) == 0) combine(centred, reduction(centred, axes, below(5)), 0);
  }

  int reshaped(int a, const Extents& shape) {
    std::size_t next = 0;
    return add(
        "reshape", {a}, [=](Tensors& t) { return clkit::reshape(std::move(t[0]), shape); }, of(a).dtype,
        shape, [&](const Extents&) { return of(a).values[next++]; });
  }

  void reshape(int a) {
    Extents shape{count_of(of(a).shape)};
    for (int attempt = 0; attempt < 6; ++attempt) {
      const std::int64_t factor = below(2) == 0 ? random_extent() : of(a).shape[random_axis(a)];
      if (factor == 0 || shape[0] % factor != 0) continue;
      shape[0] /= factor;
      shape.push_back(factor);
    }
    reshaped(a, shape);
  }

  /// The shape of n-body and k-means: all pairs of two arrays' rows, reduced at once.
  void pairs(int a) {
    const int axis = random_axis(a);
    Extents own = of(a).shape;
    Extents other = own;
    own.insert(own.begin() + axis + 1, 1);
    other[axis] = random_extent();
    other.insert(other.begin() + axis, 1);
    const int left = reshaped(a, own);
    const int difference = combine(left, input(other, of(a).dtype), 1);
    const int distance = reduction(combine(difference, difference, 2), {of(difference).rank() - 1}, 0);
    reduction(below(2) == 0 ? distance : combine(difference, distance, 2), {axis + 1}, below(5));
  }

  void multiply_matrices(int a) {
    require(of(a).rank() >= 2 && of(a).dtype != DType::boolean);
    Extents shape = of(a).shape;
    const std::int64_t depth = std::exchange(shape.back(), random_extent());
    require(count_of(shape) * depth <= 16 * most_);
    const int b = input({depth, shape.back()}, of(a).dtype);
    add(
        "matmul", {a, b}, [](Tensors& t) { return matmul(std::move(t[0]), std::move(t[1])); }, of(a).dtype,
        shape,
        [&](Extents at) {
          const std::int64_t column = at.back();
          std::vector<Number> products;
          for (at.back() = 0; at.back() < depth; ++at.back())
            products.push_back(of(a).at(at) * of(b).values[at.back() * shape.back() + column]);
          return exact_sum(products, of(a).dtype);
        });
  }

  void permute(int a) {
    std::vector<int> order(of(a).rank());
    std::ranges::iota(order, 0);
    for (std::size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[below(i + 1)]);
    Extents shape;
    for (const int axis : order) shape.push_back(of(a).shape[axis]);
    add(
        "permute " + to_string(Shape{order}), {a},
        [=](Tensors& t) { return permute_dims(std::move(t[0]), order); }, of(a).dtype, shape,
        [&](const Extents& at) {
          Extents source(at.size());
          for (std::size_t i = 0; i < at.size(); ++i) source[order[i]] = at[i];
          return of(a).at(source);
        });
  }

  void rotate(int a) {
    const int axis = random_axis(a);
    const std::int64_t shift = below(41) - 20;
    const std::int64_t extent = of(a).shape[axis];
    add(
        "roll " + to_string(Shape{axis, shift}), {a},
        [=](Tensors& t) { return roll(std::move(t[0]), shift, axis); }, of(a).dtype, of(a).shape,
        [&](Extents at) {
          at[axis] = ((at[axis] - shift) % extent + extent) % extent;
          return of(a).at(at);
        });
  }

  /// Some places along an axis.
  struct Places {
    int axis;
    std::int64_t start, step, count;
    Extents shape;
    std::vector<Subscript> subscripts;
  };

  Places random_places(int a) {
    const int axis = random_axis(a);
    const std::int64_t extent = of(a).shape[axis];
    require(extent > 0);
    const std::int64_t step = std::array{1, 1, 1, -1, 2, 3, -2}[below(7)];
    const std::int64_t margin = below(below(2) == 0 ? std::min<std::int64_t>(extent, 3) : extent);
    const std::int64_t start = step > 0 ? margin : extent - 1 - margin;
    const std::int64_t count =
        std::max<std::int64_t>((extent - 1 - margin) / std::abs(step) + 1 - below(3), 1);
    const std::int64_t stop = start + count * step;
    Places places{axis, start, step, count, of(a).shape, std::vector<Subscript>(axis, Slice{})};
    places.shape[axis] = count;
    places.subscripts.emplace_back(Slice{start, stop < 0 ? std::nullopt : std::optional{stop}, step});
    return places;
  }

  static std::string describe(const Places& places) {
    return to_string(Shape{places.axis, places.start, places.step});
  }

  void slice(int a) {
    const Places places = random_places(a);
    add(
        "slice " + describe(places), {a}, [=](Tensors& t) { return std::move(t[0])[places.subscripts]; },
        of(a).dtype, places.shape,
        [&](Extents at) {
          at[places.axis] = places.start + at[places.axis] * places.step;
          return of(a).at(at);
        });
  }

  void overwrite(int a) {
    const Places places = random_places(a);
    const int b = input(places.shape, of(a).dtype);
    add(
        "slice_update " + describe(places), {a, b},
        [=](Tensors& t) { return slice_update(std::move(t[0]), places.subscripts, std::move(t[1])); },
        of(a).dtype, of(a).shape,
        [&](Extents at) {
          const std::int64_t distance = at[places.axis] - places.start;
          if (distance % places.step != 0 || distance / places.step < 0 ||
              distance / places.step >= places.count)
            return of(a).at(at);
          at[places.axis] = distance / places.step;
          return of(b).at(at);
        });
  }

  void pick(int a) {
    const int axis = random_axis(a);
    const std::int64_t extent = of(a).shape[axis];
    require(extent > 0);
    Extents shape = of(a).shape;
    shape[axis] = random_extent();
    Extents index_shape = shape;
    for (int i = 0; i < of(a).rank(); ++i) index_shape[i] = i != axis && below(2) == 0 ? 1 : shape[i];
    const int indices = add("input", {}, {}, below(2) == 0 ? DType::int32 : DType::int64, index_shape,
                            [&](const Extents&) { return below(extent); });
    add(
        "take_along_axis " + std::to_string(axis), {a, indices},
        [=](Tensors& t) { return take_along_axis(std::move(t[0]), std::move(t[1]), axis); }, of(a).dtype,
        shape,
        [&](Extents at) {
          at[axis] = static_cast<std::int64_t>(of(indices).at(at));
          return of(a).at(at);
        });
  }

  std::vector<RandomProgram::Step>& steps_;
  std::mt19937_64 random_;
  std::int64_t most_;
};

std::vector<int> count_uses(const std::vector<RandomProgram::Step>& steps) {
  std::vector<int> uses(steps.size());
  for (const RandomProgram::Step& step : steps) {
    for (const int operand : step.operands) ++uses[operand];
  }
  return uses;
}

}  // namespace

RandomProgram::RandomProgram(unsigned seed, std::int64_t most_elements) {
  Generator generator{*this, seed, most_elements};
  generator.add_steps();
  const std::vector<int> uses = count_uses(steps);
  for (int i = 0; i < std::ssize(steps); ++i) {
    if (uses[i] == 0 || generator.below(10) == 0) outputs.push_back(i);
  }
}

Tensors RandomProgram::upload_inputs(const Device& device) const {
  Tensors inputs;
  for (const Step& step : steps) {
    if (!step.op) inputs.push_back(step.value.upload(device));
  }
  return inputs;
}

Tensors RandomProgram::run(const Tensors& inputs) const {
  std::vector<int> uses = count_uses(steps);
  for (const int output : outputs) ++uses[output];
  auto input = inputs.begin();
  Tensors values;
  for (const Step& step : steps) {
    Tensors operands;
    for (const int operand : step.operands)
      operands.push_back(--uses[operand] == 0 ? std::exchange(values[operand], {}) : values[operand]);
    values.push_back(step.op ? step.op(operands) : *input++);
  }
  Tensors results;
  for (const int output : outputs) results.push_back(values[output]);
  return results;
}

std::string RandomProgram::listing() const {
  std::ostringstream out;
  for (int i = 0; i < std::ssize(steps); ++i) {
    out << '\n'
        << i << (std::ranges::contains(outputs, i) ? " out " : "     ") << steps[i].value.dtype
        << Shape{steps[i].value.shape} << " = " << steps[i].name << " of " << Shape{steps[i].operands};
  }
  return out.str();
}

}  // namespace clkit::test
