#include "compiler/schedule/kept.hpp"

#include <algorithm>

#include "compiler/tuning.hpp"

namespace clkit::compiler {
namespace {

/// The bytes of all the registers that hold one step of a value.
std::int64_t step_bytes(const Schedule& schedule, VariableSet variables, DType dtype) {
  auto bytes = static_cast<std::int64_t>(std::max<std::size_t>(size_of(dtype), 4));
  for (const AtomId variable : members(variables)) bytes *= schedule[variable].tile();
  return bytes;
}

/// How many times `bytes` fit into the half of local memory that each kind of array may have.
std::int64_t room_for(const Target& target, std::int64_t bytes) {
  return std::min<std::int64_t>(target.local_bytes / 2, tuning::cpu::kept_bytes) /
         std::max<std::int64_t>(bytes, 1);
}

std::int64_t room_for(const Target& target, const Schedule& schedule, const Kernel& kernel,
                      std::span<const Kept> kept) {
  std::int64_t bytes = 0;
  for (const Kept& each : kept)
    bytes += step_bytes(schedule, kernel.values[each.value].variables, kernel.values[each.value].dtype);
  return room_for(target, bytes);
}

}  // namespace

void keep_between_passes(Schedule& schedule, const Kernel& kernel, const Target& target) {
  // For each value in a pass's loop: the first pass that computes it, and its instructions from the loads on.
  std::vector<int> first_pass(kernel.values.size(), -1);
  std::vector<double> instructions(kernel.values.size());
  std::vector<Kept> kept;
  std::int64_t steps = 0;
  for (int number = 0; number < std::ssize(kernel.passes); ++number) {
    const Pass& pass = kernel.passes[number];
    const std::vector<AtomId>& loops = kernel.nests[pass.nest].variables;
    if (loops.size() != 1 || schedule[loops[0]].steps == 1) continue;
    const auto visit = [&](this const auto& self, ValueId id) -> double {
      const Value& value = kernel.values[id];
      if (!contains(value.variables, loops[0])) return 0;
      if (first_pass[id] < 0) {
        first_pass[id] = number;
        instructions[id] = graph::info(value.op).cost;
        for (const ValueId operand : value.operands) instructions[id] += self(operand);
      } else if (first_pass[id] < number && instructions[id] >= tuning::cpu::kept_instructions &&
                 value.op != graph::Op::repeat) {
        kept.push_back({id, first_pass[id]});
        steps = std::max(steps, schedule[loops[0]].steps);
        instructions[id] = 0;
      }
      return instructions[id];
    };
    for (const ValueId id : pass.reductions) visit(kernel.values[id].operands[0]);
    for (const int store : pass.stores) visit(kernel.stores[store].value);
  }
  schedule.kept_steps = room_for(target, schedule, kernel, kept);
  if (steps <= schedule.kept_steps) schedule.kept = std::move(kept);
}

std::vector<Kept> loads_to_pack(const Schedule& schedule, const Kernel& kernel, AtomId row) {
  const AtomId depth = kernel.nests[kernel.passes[0].nest].variables[0];
  std::vector<Kept> loads;
  for (const ValueId id : kernel.live) {
    const Value& value = kernel.values[id];
    if (value.op != graph::Op::input || !contains(value.variables, depth) || contains(value.variables, row))
      continue;
    const auto is_scattered = [&](AtomId variable) {
      return schedule[variable].lanes > 1 &&
             (variable != depth || stride_of(kernel, value.index, depth) != Stride::unit);
    };
    if (std::ranges::any_of(members(value.variables), is_scattered)) loads.push_back({id, 0});
  }
  return loads;
}

void cut_into_bands(Schedule& schedule, const Kernel& kernel, const Target& target, AtomId row,
                    std::int64_t steps, std::vector<Kept> kept) {
  std::int64_t total_bytes = 0;
  for (const ValueId id : kernel.passes[0].reductions) {
    const Value& reduction = kernel.values[id];
    // A search has two operands, and carries a value and a place.
    for (const ValueId part : reduction.operands)
      total_bytes += step_bytes(schedule, reduction.variables, kernel.values[part].dtype);
  }
  const Bands bands{row, std::min(steps, room_for(target, schedule, kernel, kept)),
                    room_for(target, total_bytes)};
  if (bands.steps < 2 || bands.row_steps < 2) return;
  schedule.bands = bands;
  schedule.kept = std::move(kept);
  schedule.kept_steps = bands.steps;
}

}  // namespace clkit::compiler
