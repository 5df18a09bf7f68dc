#include "compiler/schedule/split.hpp"

namespace clkit::compiler {

Kernel split_pass(Kernel& kernel, std::int64_t blocks, std::vector<graph::Type>& arrays) {
  using graph::Op;
  const Pass pass = kernel.passes.front();
  Kernel finish = kernel;
  std::erase_if(finish.stores, [](const Store& store) { return store.nest != Kernel::rows; });
  std::erase_if(kernel.stores, [](const Store& store) { return store.nest == Kernel::rows; });

  const AtomId block = kernel.nests[pass.nest].variables.front();
  finish.space[block].extent = blocks;
  finish.nests[pass.nest].variables = {block};
  const std::int64_t rows = kernel.count(Kernel::rows);
  const Index row = kernel.space.flatten(kernel.nests[Kernel::rows].variables);

  const auto hand_over = [&](ValueId partial) {
    const DType dtype = kernel.values[partial].dtype;
    const auto array = static_cast<ArrayId>(arrays.size());
    arrays.push_back({dtype, {blocks, rows}});
    kernel.stores.push_back(
        {.value = partial, .array = array, .index = row, .nest = Kernel::rows, .is_partial = true});
    return finish.add({.dtype = dtype, .index = Index::of(block) * rows + row, .source = array});
  };
  for (const ValueId id : pass.reductions) {
    std::vector operands{hand_over(id)};
    if (const Value found = kernel.values[id]; finds_position(found.op)) {
      const ValueId element = found.operands[0];
      const Op extreme = found.op == Op::argmax ? Op::max : Op::min;
      const ValueId best = kernel.add(
          {.op = extreme, .dtype = kernel.values[element].dtype, .operands = {element}, .nest = pass.nest});
      operands.insert(operands.begin(), hand_over(best));
    }
    finish.values[id].operands = operands;
  }
  kernel.analyse();
  finish.analyse();
  return finish;
}

}  // namespace clkit::compiler
