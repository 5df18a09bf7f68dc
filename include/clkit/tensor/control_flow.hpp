#pragma once

#include <clkit/tensor/arguments.hpp>
#include <clkit/tensor/operand.hpp>

/// \file
/// Branches and loops on tensor values, inside jit() or outside it. Each function is traced once. State is a
/// tree or a number, and must keep its structure, shapes and dtypes from turn to turn.

namespace clkit {

/// The order in which scan() takes the rows.
enum class ScanOrder : bool { first_to_last, last_to_first };

namespace detail {

std::vector<Tensor> run_cond(const FlatArguments& arguments, const FlatFunction& if_true,
                             const FlatFunction& if_false);
std::vector<Tensor> run_while(const FlatArguments& state, const FlatFunction& condition,
                              const FlatFunction& body);
/// `body` takes the turn and the state.
std::vector<Tensor> run_counted(const Operand& first, const Operand& end, const FlatArguments& state,
                                const FlatFunction& body);
/// The arguments are the state and the rows.
std::vector<Tensor> run_scan(const FlatArguments& arguments, std::optional<std::int64_t> length,
                             ScanOrder order, const FlatFunction& body);

/// The leaves of a loop body's result, after checking that it is a tree like the state.
template <class State, class Next>
std::vector<Tensor> next_state(std::string_view call, const State& state, const Next& next) {
  static_assert(std::same_as<Seen<State>, Next>, "A loop's body must return the type of its state.");
  Flat flat = flatten(next);
  check_same_structure(call, FlatArguments{state}, flat);
  return std::move(flat.leaves);
}

template <class State>
Seen<State> final_state(const State& like, std::span<const Tensor> leaves) {
  return seen(like, leaves);
}

template <class Body, class State, class Rows>
auto scan_rows(const Body& body, const State& initial, const Rows& rows, std::optional<std::int64_t> length,
               ScanOrder order) {
  ResultShape<std::tuple_element_t<1, ResultOf<const Body, State, Rows>>> shape;
  const auto step = [&](const std::vector<Tensor>& leaves) {
    const auto [next, row] = call_with(body, leaves, initial, rows);
    std::vector<Tensor> results = next_state("scan", initial, next);
    for (const Tensor& leaf : shape.take(row)) results.push_back(leaf);
    return results;
  };
  const std::vector<Tensor> leaves = run_scan(FlatArguments{initial, rows}, length, order, step);
  std::span<const Tensor> unread{leaves};
  auto last = seen(initial, unread);
  return std::pair{std::move(last), shape.give(unread)};
}

}  // namespace detail

/// `if_true(arguments...)` if the one element of `condition` is not zero, or else `if_false(arguments...)`.
/// Both must return the same structure, shapes and dtypes. If they are cheap, both run and the device picks;
/// otherwise the host waits for the condition, and only one runs.
template <class IfTrue, class IfFalse, Argument... Args>
[[nodiscard]] auto cond(const Tensor& condition, const IfTrue& if_true, const IfFalse& if_false,
                        const Args&... arguments) {
  using Result = detail::ResultOf<const IfTrue, Args...>;
  static_assert(std::same_as<Result, detail::ResultOf<const IfFalse, Args...>>,
                "Both branches must return the same type.");
  detail::ResultShape<Result> shape;
  const auto otherwise = [&](const std::vector<Tensor>& leaves) {
    detail::Flat flat = detail::flatten(detail::call_with(if_false, leaves, arguments...));
    detail::check_same_structure("cond", shape.structure(), flat);
    return std::move(flat.leaves);
  };
  const std::vector<Tensor> leaves = detail::run_cond(detail::FlatArguments{condition, arguments...},
                                                      shape.record(if_true, arguments...), otherwise);
  return shape.with(leaves);
}

/// `while (condition(state)) state = body(state);`, and returns the state. If both are elementwise, the loop
/// runs inside one kernel; otherwise the host waits for each condition. It has forward derivatives only.
template <class Condition, class Body, Argument State>
[[nodiscard]] detail::Seen<State> while_loop(const Condition& condition, const Body& body,
                                             const State& initial) {
  const auto test = [&](const std::vector<Tensor>& leaves) {
    return std::vector<Tensor>{detail::call_with(condition, leaves, initial)};
  };
  const auto step = [&](const std::vector<Tensor>& leaves) {
    return detail::next_state("while_loop", initial, detail::call_with(body, leaves, initial));
  };
  return detail::final_state(initial, detail::run_while(detail::FlatArguments{initial}, test, step));
}

/// `for (i = first; i < end; ++i) state = body(i, state);`, with `i` a 0-d int32 tensor, and returns the
/// state. An elementwise body runs inside one kernel; any other is queued turn by turn without a wait. The
/// bounds are integers or 0-d tensors. Tensors cost one wait to read them, and rule out reverse mode.
template <class Body, Argument State>
[[nodiscard]] detail::Seen<State> fori_loop(const Operand& first, const Operand& end, const Body& body,
                                            const State& initial) {
  const auto step = [&](const std::vector<Tensor>& leaves) {
    return detail::next_state("fori_loop", initial, detail::call_with(body, leaves, Tensor{}, initial));
  };
  return detail::final_state(initial, detail::run_counted(first, end, detail::FlatArguments{initial}, step));
}

/// For each row of `rows` along their first axis, `{state, result} = body(state, row)`.
/// Returns `{the last state, the results stacked}`. It runs like a fori_loop().
template <class Body, Argument State, Tree Rows>
[[nodiscard]] auto scan(const Body& body, const State& initial, const Rows& rows,
                        ScanOrder order = ScanOrder::first_to_last) {
  return detail::scan_rows(body, initial, rows, std::nullopt, order);
}

/// The same without rows: `length` turns of `{state, result} = body(state)`.
template <class Body, Argument State>
[[nodiscard]] auto scan(const Body& body, const State& initial, std::int64_t length) {
  const auto step = [&](const detail::Seen<State>& state, std::tuple<>) { return body(state); };
  return detail::scan_rows(step, initial, std::tuple<>{}, length, ScanOrder::first_to_last);
}

}  // namespace clkit
