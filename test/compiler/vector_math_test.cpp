#include <clkit/clkit.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <random>

#include "support/checks.hpp"

// The functions of kernels/vector_math/, which only CPUs use.

namespace clkit::test {
namespace {

template <class T>
using Limits = std::numeric_limits<T>;
template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
template <class T>
using Wider = std::conditional_t<sizeof(T) == 4, double, long double>;

/// An op, its value in a wider type on the host, and the OpenCL specification's bound on its error.
template <class T>
struct MathsFunction {
  std::string_view name;
  Tensor (*on_device)(const Tensor&, const Tensor&);
  Wider<T> (*on_host)(Wider<T>, Wider<T>);
  double ulps;
};

#define OF_ONE_ARGUMENT(f, ulps)                                                                             \
  MathsFunction<T> {                                                                                         \
    #f, [](const Tensor& x, const Tensor&) { return f(x); }, [](Wider<T> x, Wider<T>) { return std::f(x); }, \
        ulps                                                                                                 \
  }
#define OF_TWO_ARGUMENTS(f, ulps)                                 \
  MathsFunction<T> {                                              \
    #f, [](const Tensor& x, const Tensor& y) { return f(x, y); }, \
        [](Wider<T> x, Wider<T> y) { return std::f(x, y); }, ulps \
  }

template <class T>
std::vector<MathsFunction<T>> maths_functions() {
  std::vector functions{OF_ONE_ARGUMENT(exp, 3),   OF_ONE_ARGUMENT(expm1, 3), OF_ONE_ARGUMENT(log, 3),
                        OF_ONE_ARGUMENT(log1p, 2), OF_ONE_ARGUMENT(log2, 3),  OF_ONE_ARGUMENT(sin, 4),
                        OF_ONE_ARGUMENT(cos, 4),   OF_ONE_ARGUMENT(sinh, 4),  OF_ONE_ARGUMENT(cosh, 4),
                        OF_ONE_ARGUMENT(tanh, 5),  OF_ONE_ARGUMENT(asinh, 4), OF_ONE_ARGUMENT(acosh, 4),
                        OF_ONE_ARGUMENT(atanh, 5), OF_TWO_ARGUMENTS(pow, 16), OF_TWO_ARGUMENTS(hypot, 4)};
  // For doubles these are the driver's.
  if constexpr (std::same_as<T, float>) {
    functions.append_range(std::array{OF_ONE_ARGUMENT(tan, 5), OF_ONE_ARGUMENT(asin, 4),
                                      OF_ONE_ARGUMENT(acos, 4), OF_ONE_ARGUMENT(atan, 5),
                                      OF_ONE_ARGUMENT(erf, 16)});
  }
  return functions;
}

#undef OF_ONE_ARGUMENT
#undef OF_TWO_ARGUMENTS

template <class T>
std::vector<Tensor> every_function(const Tensor& x, const Tensor& y) {
  std::vector<Tensor> results;
  for (const MathsFunction<T>& function : maths_functions<T>()) results.push_back(function.on_device(x, y));
  return results;
}

/// Pairs of arguments. Only pow and hypot take the second.
template <class T>
struct MathsArguments {
  std::vector<T> x;
  std::vector<T> y;
  std::mt19937_64 random{1};

  void add(T first, T second) {
    x.push_back(first);
    y.push_back(second);
  }

  /// Adds `first` with an exponent that takes its power anywhere from underflow to overflow.
  void add(T first) {
    const T twos = uniform(Limits<T>::min_exponent - Limits<T>::digits - 6, Limits<T>::max_exponent + 5);
    const double exponent = twos / std::log2(std::abs(double{first}));
    add(first, static_cast<T>(first < 0 ? std::round(exponent) : exponent));
  }

  void add_sample(int count) {
    constexpr T past_underflow = 0.86F * Limits<T>::max_exponent;
    for (int i = 0; i < count; ++i) {
      const auto wild = std::bit_cast<T>(static_cast<BitsOf<T>>(random()));
      add(wild);
      add(uniform(-4, 4));
      add(uniform(-past_underflow, past_underflow));
      add(std::exp2(uniform(-60, 60)));
      add(wild, wild * uniform(-2, 2));
    }
  }

  T uniform(T low, T high) { return std::uniform_real_distribution{low, high}(random); }
};

/// Where a method or a range ends. The last two are as near as any float to a multiple of pi/2.
constexpr std::array float_edges{Limits<float>::min(),
                                 0x1p-40F,
                                 0x1p-25F,
                                 0x1p-12F,
                                 0.2929F,
                                 0.34657F,
                                 0.41421F,
                                 0.5F,
                                 0.70710678F,
                                 1.0F,
                                 std::numbers::sqrt2_v<float>,
                                 3.92F,
                                 10.0F,
                                 20.0F,
                                 21.487562F,
                                 40.0F,
                                 42.282F,
                                 80.0F,
                                 87.33654F,
                                 88.72284F,
                                 89.415985F,
                                 103.97208F,
                                 12000.0F,
                                 0x1p26F,
                                 0x1p40F,
                                 0x1.f9cbe2p7F,
                                 0x1.f37c8ap95F};
constexpr std::array double_edges{Limits<double>::min(),
                                  0x1p-400,
                                  0x1p-54,
                                  0x1p-27,
                                  1 - std::numbers::sqrt2 / 2,
                                  std::numbers::ln2 / 2,
                                  std::numbers::sqrt2 - 1,
                                  std::numbers::sqrt2 / 2,
                                  1.0,
                                  std::numbers::sqrt2,
                                  20.0,
                                  40.0,
                                  61 * std::numbers::ln2,
                                  700.0,
                                  1022 * std::numbers::ln2,
                                  1024 * std::numbers::ln2,
                                  1025 * std::numbers::ln2,
                                  1075 * std::numbers::ln2,
                                  1.6e6,
                                  0x1p55,
                                  0x1p400};

/// Special values in every pairing, the neighbours of the edges, and a sample.
template <class T>
MathsArguments<T> edges_and_sample() {
  MathsArguments<T> arguments;
  constexpr T last_odd = 1 / Limits<T>::epsilon() + 1;
  std::vector<T> special;
  for (const T size : std::array<T, 13>{0, Limits<T>::denorm_min(), Limits<T>::min(), 0.5, 1, 1.5, 2, 3,
                                        last_odd, 2 * (last_odd - 1), Limits<T>::max(), Limits<T>::infinity(),
                                        Limits<T>::quiet_NaN()}) {
    special.insert(special.end(), {size, -size});
  }
  for (const T x : special) {
    for (const T y : special) arguments.add(x, y);
  }

  for (const T edge : std::get<sizeof(T) == 4 ? 0 : 1>(std::tie(float_edges, double_edges))) {
    for (int step = -8; step <= 8; ++step) {
      const auto near = std::bit_cast<T>(std::bit_cast<BitsOf<T>>(edge) + step);
      arguments.add(near);
      arguments.add(-near);
    }
  }
  // They pass the largest angle that is reduced the quick way.
  constexpr int stride = sizeof(T) == 4 ? 1 : 131;
  for (int turn = 1; turn < 8000; ++turn)
    arguments.add(static_cast<T>(std::numbers::pi_v<Wider<T>> / 2 * turn * stride));
  arguments.add_sample(20'000);
  return arguments;
}

/// The error in units of the last place. Where the result is special, only that very one will do.
template <class T>
double ulps_off(T actual, Wider<T> exact) {
  const auto rounded = static_cast<T>(exact);
  constexpr double wrong = Limits<double>::infinity();
  if (std::isnan(exact) || std::isnan(actual)) return std::isnan(exact) && std::isnan(actual) ? 0 : wrong;
  if (std::signbit(actual) != std::signbit(exact)) return wrong;
  if (exact == 0 || std::isinf(rounded)) return actual == rounded ? 0 : wrong;
  const int place = std::max(std::ilogb(exact) + 1, Limits<T>::min_exponent) - Limits<T>::digits;
  return static_cast<double>(std::ldexp(std::abs(actual - exact), -place));
}

using WorstErrors = std::map<std::string_view, double>;

/// Checks every function against its bound, and raises `worst` to the errors found.
template <class T>
void check_bounds(const MathsArguments<T>& arguments, WorstErrors& worst) {
  const std::vector<Tensor> results = jit(every_function<T>)(tensor(arguments.x), tensor(arguments.y));
  for (std::size_t f = 0; const MathsFunction<T>& function : maths_functions<T>()) {
    const std::vector<T> actual = results[f++].to_vector<T>();
    double largest = 0;
    std::size_t at = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) {
      const double error = ulps_off(actual[i], function.on_host(arguments.x[i], arguments.y[i]));
      if (error > largest) std::tie(largest, at) = std::pair{error, i};
    }
    INFO(function.name, " of ", arguments.x[at], " (and ", arguments.y[at], ") gave ", actual[at]);
    CHECK(largest <= function.ulps);
    worst[function.name] = std::max(worst[function.name], largest);
  }
}

void report(const WorstErrors& worst) {
  for (const auto& [name, ulps] : worst) MESSAGE(name, ": ", ulps, " ulp");
}

TEST_CASE("maths functions keep within the specification's error bounds" * ON_REQUEST("cpu_maths")) {
  WorstErrors worst;
  check_bounds(edges_and_sample<float>(), worst);
  check_bounds(edges_and_sample<double>(), worst);
}

TEST_CASE("maths functions keep within their bounds across all floats" * ON_REQUEST("cpu_maths_soak")) {
  constexpr std::uint64_t stride = 61;
  constexpr std::uint64_t chunk = stride << 20U;
  WorstErrors worst;
  MathsArguments<float> arguments;
  for (std::uint64_t first = 0; first >> 32U == 0; first += chunk) {
    arguments.x.clear();
    arguments.y.clear();
    for (std::uint64_t bits = first; bits < first + chunk; bits += stride)
      arguments.add(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    check_bounds(arguments, worst);
  }
  report(worst);
}

TEST_CASE("maths functions keep within their bounds for many doubles" * ON_REQUEST("cpu_maths_soak")) {
  WorstErrors worst;
  MathsArguments<double> arguments;
  for (int chunk = 0; chunk < 20; ++chunk) {
    arguments.x.clear();
    arguments.y.clear();
    arguments.add_sample(200'000);
    check_bounds(arguments, worst);
  }
  report(worst);
}

TEST_CASE("a power of whole numbers is exact if a double holds it" * ON_REQUEST("cpu_maths")) {
  MathsArguments<double> arguments;
  std::vector<double> powers;
  for (std::int64_t base = 2; base < 1000; ++base) {
    for (std::int64_t power = 1, exponent = 0; power < std::int64_t{1} << 53; power *= base, ++exponent) {
      arguments.add(static_cast<double>(base), static_cast<double>(exponent));
      powers.push_back(static_cast<double>(power));
    }
    arguments.add(static_cast<double>(base * base), 0.5);
    powers.push_back(static_cast<double>(base));
  }
  CHECK(pow(tensor(arguments.x), tensor(arguments.y)).to_vector<double>() == powers);
}

template <class T>
void check_lanes() {
  // A vector is no longer than its array.
  const auto at_each_length = jit([](const Tensor& x, const Tensor& y) {
    std::vector<Tensor> results;
    for (const std::int64_t length : {16, 8, 4, 2, 1})
      results.append_range(every_function<T>(x[Slice{0, length}], y[Slice{0, length}]));
    return results;
  });
  const std::vector<MathsFunction<T>> functions = maths_functions<T>();
  MathsArguments<T> all = edges_and_sample<T>();
  std::vector<std::vector<T>> expected;
  for (const Tensor& result : jit(every_function<T>)(tensor(all.x), tensor(all.y)))
    expected.push_back(result.to_vector<T>());
  const auto bits = [](T x) { return std::bit_cast<BitsOf<T>>(std::isnan(x) ? Limits<T>::quiet_NaN() : x); };

  for (int turn = 0; turn < 200; ++turn) {
    MathsArguments<T> few;
    std::array<std::size_t, 16> picks{};
    for (std::size_t& pick : picks) {
      // Every other turn keeps to the edges, which come first.
      pick = all.random() % (turn % 2 == 0 ? 1400 : all.x.size());
      few.add(all.x[pick], all.y[pick]);
    }
    const std::vector<Tensor> results = at_each_length(tensor(few.x), tensor(few.y));
    for (std::size_t i = 0; i < results.size(); ++i) {
      const std::size_t f = i % functions.size();
      const std::vector<T> actual = results[i].to_vector<T>();
      for (std::size_t lane = 0; lane < actual.size(); ++lane) {
        INFO(functions[f].name, " of ", few.x[lane], " in lane ", lane, " of ", actual.size());
        REQUIRE(bits(actual[lane]) == bits(expected[f][picks.at(lane)]));
      }
    }
  }
}

TEST_CASE("maths functions give the same bits in any lane of a vector of any length" *
          ON_REQUEST("cpu_maths")) {
  check_lanes<float>();
  check_lanes<double>();
}

}  // namespace
}  // namespace clkit::test
