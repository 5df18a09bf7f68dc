#include <clkit/error.hpp>
#include <clkit/tensor/creation.hpp>
#include <clkit/tensor/dtype_info.hpp>
#include <clkit/tensor/random.hpp>

#include <cmath>

#include "graph/algorithms.hpp"
#include "graph/elementwise.hpp"
#include "graph/indexing.hpp"
#include "graph/threefry.hpp"
#include "graph/views.hpp"
#include "tensor/apply.hpp"

namespace clkit::random {
namespace {

using detail::apply;
using graph::Op;
using graph::Var;
using graph::WordPair;

WordPair key_words(Var key) {
  if (key.dtype() != DType::uint32 || key.shape() != Shape{2}) {
    key.graph().fail<TypeError>("a key is a uint32[2] from random::key(), not {}", key.describe());
  }
  return {reshape(slice(key, 0, 0, 1), {}), reshape(slice(key, 0, 1, 1), {})};
}

WordPair halves(Var wide) { return {cast(wide >> 32, DType::uint32), cast(wide, DType::uint32)}; }

Var whole(const WordPair& words) {
  const Var high = cast(words[0], DType::uint64) << 32;
  return high | words[1];
}

/// Elements that need 128 bits take the second 64 from counters that no tensor is large enough to reach.
enum class Draw : std::uint32_t { first = 0, second = 1U << 31U };

/// 64 random bits for each element of `shape`.
WordPair draw(Var key, const Shape& shape, Draw which = Draw::first) {
  graph::Graph& graph = key.graph();
  const WordPair words = key_words(key);
  graph::check_extents(graph.call, shape);
  const bool is_long = shape.count() > std::int64_t{1} << 32;
  const Var position =
      reshape(iota(graph, {shape.count()}, 0, is_long ? DType::uint64 : DType::uint32), shape);
  const Var high = constant(graph, static_cast<std::uint32_t>(which), {DType::uint32, shape});
  if (!is_long) return threefry(words, {high, position});
  const WordPair counter = halves(position);
  return threefry(words, {counter[0] | high, counter[1]});
}

/// A key from each pair of words, along a new last axis.
Var as_keys(const WordPair& words) {
  const int last = words[0].rank();
  return concat(std::array{expand_dims(words[0], last), expand_dims(words[1], last)}, last);
}

void require_dtype(Var key, bool fits, std::string_view kind, DType dtype) {
  if (!fits) key.graph().fail<TypeError>("needs {} dtype, not {}", kind, to_string(dtype));
}

/// The words as one uint64 for a dtype of that size, and otherwise as one uint32.
Var bits_for(const WordPair& words, DType dtype) {
  return size_of(dtype) == 8 ? whole(words) : words[0] ^ words[1];
}

/// Multiples of the epsilon of `dtype` in [0, 1), which that dtype holds exactly. They are at least float32.
Var fractions(Var key, const Shape& shape, DType dtype) {
  require_dtype(key, is_floating(dtype), "a floating-point", dtype);
  const Var source = bits_for(draw(key, shape), dtype);
  const double eps = finfo(dtype).eps;
  const int unused = iinfo(source.dtype()).bits + std::ilogb(eps);
  return cast(source >> unused, result_type(dtype, DType::float32)) * eps;
}

/// The Box-Muller transform.
Var gaussians(Var key, const Shape& shape, DType dtype) {
  require_dtype(key, is_floating(dtype), "a floating-point", dtype);
  WordPair source = draw(key, shape);
  if (dtype == DType::float64) source = {whole(source), whole(draw(key, shape, Draw::second))};
  const DType working = result_type(dtype, DType::float32);
  const double unit = std::ldexp(1.0, -finfo(working).bits);
  // The half keeps the logarithm finite.
  const Var radius = sqrt(-2 * log((cast(source[0], working) + 0.5) * unit));
  return cast(radius * elementwise(Op::cos, cast(source[1], working) * (unit * 2 * constants::pi)), dtype);
}

/// `span` times the fraction whose 32-bit digits are given, least first, rounded down. Unlike rejection, it
/// takes the same work for every element.
Var scaled_down(Var span, std::span<const Var> digits) {
  constexpr std::uint32_t low_half = 0xffffffff;
  const Var span_low = span & low_half;
  const Var span_high = span >> 32;
  Var carry = constant(span.graph(), 0, span.type());
  for (const Var digit : digits) {
    const Var low = digit * span_low + (carry & low_half);
    carry = digit * span_high + (carry >> 32) + (low >> 32);
  }
  return carry;
}

/// A bound of integers(), in 64 bits. Numbers are checked by their value, and tensors by their dtype.
Var wide_bound(Var bound, DType dtype) {
  if (!is_integer(bound.dtype()) || !(bound.weak() || can_cast(bound.dtype(), dtype))) {
    bound.graph().fail<TypeError>("the bound {} does not fit {}", bound.describe(), to_string(dtype));
  }
  return cast(bound, dtype == DType::uint64 ? dtype : DType::int64);
}

void check_range(Var low, Var high, DType dtype) {
  const auto is_given = [](Var bound) { return is_number(bound) && bound.weak(); };
  const auto refuse = [&](std::string_view fault) {
    const auto show = [&](Var bound) {
      return is_given(bound) ? to_string(number(bound)) : bound.describe();
    };
    low.graph().fail<RangeError>("[{}, {}) {} {}", show(low), show(high), fault, to_string(dtype));
  };
  if (is_given(low) && !number(low).fits(dtype)) refuse("does not fit");
  if (!is_given(high)) return;
  const auto end = static_cast<std::uint64_t>(number(high).bits());
  if (size_of(dtype) < 8 && !number(high).fits(dtype) && end != iinfo(dtype).max + 1) refuse("does not fit");
  if (!is_given(low)) return;
  const std::int64_t start = number(low).bits();
  if (dtype == DType::uint64 ? end <= static_cast<std::uint64_t>(start) : number(high).bits() <= start) {
    refuse("holds no");
  }
}

Var bounded_integers(Var key, const Shape& shape, Var low, Var high, DType dtype) {
  require_dtype(key, is_integer(dtype), "an integer", dtype);
  const Var start = broadcast_to(wide_bound(low, dtype), shape);
  const Var end = broadcast_to(wide_bound(high, dtype), shape);
  check_range(low, high, dtype);
  const WordPair first = draw(key, shape);
  std::vector digits{first[1], first[0]};
  if (size_of(dtype) == 8) {
    const WordPair second = draw(key, shape, Draw::second);
    digits.insert(digits.begin(), {second[1], second[0]});
  }
  const Var span = cast(maximum(start, end) - start, DType::uint64);
  return cast(start + cast(scaled_down(span, digits), start.dtype()), dtype);
}

/// The order of 64 random bits each, which hardly ever tie.
Var shuffled_positions(Var key, std::int64_t count) { return argsort(whole(draw(key, {count})), 0); }

}  // namespace

Tensor key(std::uint64_t seed, const Device& device) {
  return tensor({static_cast<std::uint32_t>(seed >> 32U), static_cast<std::uint32_t>(seed)}, device);
}

Tensor split(const Operand& key, std::int64_t count) {
  return apply("random::split", [=](Var k) { return as_keys(draw(k, {count})); }, key);
}

Tensor fold_in(const Operand& key, const Operand& number) {
  const auto formula = [](Var k, Var n) {
    if (!is_integer(n.dtype()) || n.rank() != 0) {
      k.graph().fail<TypeError>("needs one integer, not {}", n.describe());
    }
    const Var wide = cast(n, is_signed_integer(n.dtype()) ? DType::int64 : DType::uint64);
    const WordPair words = key_words(k);
    return as_keys(threefry(words, halves(wide)));
  };
  return apply("random::fold_in", formula, key, number);
}

Tensor bits(const Operand& key, const Shape& shape, DType dtype) {
  const auto formula = [&](Var k) {
    require_dtype(k, is_unsigned_integer(dtype), "an unsigned", dtype);
    return cast(bits_for(draw(k, shape), dtype), dtype);
  };
  return apply("random::bits", formula, key);
}

Tensor uniform(const Operand& key, const Shape& shape, DType dtype) {
  return apply("random::uniform", [&](Var k) { return cast(fractions(k, shape, dtype), dtype); }, key);
}

Tensor uniform(const Operand& key, const Shape& shape, const Operand& low, const Operand& high, DType dtype) {
  const auto formula = [&](Var k, Var from, Var to) {
    const Var fraction = fractions(k, shape, dtype);
    const Var start = broadcast_to(cast(from, dtype), shape);
    const Var end = broadcast_to(cast(to, dtype), shape);
    const Var value = cast(start + fraction * (widened(end) - start), dtype);
    // Rounding can reach the end, which is not in the range.
    return where(equal(value, end), start, value);
  };
  return apply("random::uniform", formula, key, low, high);
}

Tensor normal(const Operand& key, const Shape& shape, DType dtype) {
  return apply("random::normal", [&](Var k) { return gaussians(k, shape, dtype); }, key);
}

Tensor integers(const Operand& key, const Shape& shape, const Operand& low, const Operand& high,
                DType dtype) {
  const auto formula = [&](Var k, Var from, Var to) { return bounded_integers(k, shape, from, to, dtype); };
  return apply("random::integers", formula, key, low, high);
}

Tensor permutation(const Operand& key, std::int64_t count) {
  return apply("random::permutation", [=](Var k) { return shuffled_positions(k, count); }, key);
}

Tensor permutation(const Operand& key, const Operand& x, std::int64_t axis) {
  const auto formula = [=](Var k, Var a) {
    const int along = checked_axis(a, axis);
    return take_at(a, shuffled_positions(k, a.extent(along)), along);
  };
  return apply("random::permutation", formula, key, x);
}

}  // namespace clkit::random
