#include "compiler/kernel.hpp"

#include <algorithm>

namespace clkit::compiler {
namespace {

/// Walks back from the stores. A kernel's size is bounded, and so is the depth of this recursion.
class Analysis {
 public:
  explicit Analysis(Kernel& kernel)
      : kernel_(kernel),
        value_levels_(kernel.values.size(), -1),
        atom_levels_(kernel.space.atom_count(), -1) {}

  void run() {
    kernel_.live.clear();
    kernel_.passes.clear();
    kernel_.atom_variables.assign(kernel_.space.atom_count(), 0);
    for (int i = 0; i < std::ssize(kernel_.stores); ++i) {
      Store& store = kernel_.stores[i];
      visit(store.index);
      const int level = visit(store.value);
      if (kernel_.nests[store.nest].variables.empty()) store.nest = Kernel::rows;
      if (store.nest != Kernel::rows) pass(store.nest, level).stores.push_back(i);
    }
    std::ranges::stable_sort(kernel_.passes, {}, &Pass::level);
  }

 private:
  /// Each `visit` returns how many passes must run, one after another, before its argument is known.
  int visit(ValueId id) {
    if (value_levels_[id] >= 0) return value_levels_[id];
    Value& value = kernel_.values[id];
    int level = visit(value.index);
    value.variables = kernel_.variables_of(value.index);
    for (const ValueId operand : value.operands) {
      level = std::max(level, visit(operand));
      value.variables |= kernel_.values[operand].variables;
    }
    if (value.is_reduction()) {
      value.variables &= ~kernel_.variables_of(value.nest);
      if (!kernel_.nests[value.nest].is_unrolled) pass(value.nest, level++).reductions.push_back(id);
    }
    kernel_.live.push_back(id);
    return value_levels_[id] = level;
  }

  int visit(const Index& index) {
    int level = 0;
    for (const Index::Term& term : index.terms) level = std::max(level, visit_atom(term.atom));
    return level;
  }

  int visit_atom(AtomId id) {
    if (atom_levels_[id] >= 0) return atom_levels_[id];
    const Atom& atom = kernel_.space[id];
    const bool is_value = atom.kind == Atom::Kind::value;
    atom_levels_[id] = is_value ? visit(atom.value) : visit(atom.operand);
    kernel_.atom_variables[id] = is_variable(id) ? only(id)
                                 : is_value      ? kernel_.values[atom.value].variables
                                                 : kernel_.variables_of(atom.operand);
    return atom_levels_[id];
  }

  Pass& pass(NestId nest, int level) {
    for (Pass& pass : kernel_.passes) {
      if (pass.nest == nest && pass.level == level) return pass;
    }
    return kernel_.passes.emplace_back(Pass{nest, level});
  }

  Kernel& kernel_;
  std::vector<int> value_levels_;
  std::vector<int> atom_levels_;
};

}  // namespace

void Kernel::analyse() { Analysis{*this}.run(); }

void Kernel::merge_loops() {
  analyse();
  std::vector<Index*> indices;
  indices.reserve(live.size() + stores.size());
  for (const ValueId id : live) indices.push_back(&values[id].index);
  for (Store& store : stores) indices.push_back(&store.index);
  for (AtomId atom = max_variables; atom < space.atom_count(); ++atom) {
    if (atom_variables[atom] != 0) indices.push_back(&space[atom].operand);
  }
  for (Nest& nest : nests) {
    for (auto i = std::ssize(nest.variables) - 1; i > 0; --i) {
      const AtomId outer = nest.variables[i - 1];
      const AtomId inner = nest.variables[i];
      const auto walks_as_one = [&](const Index* index) {
        return index->factor_of(outer) == index->factor_of(inner) * extent(inner);
      };
      if (!std::ranges::all_of(indices, walks_as_one)) continue;
      for (Index* index : indices)
        std::erase_if(index->terms, [&](const auto& term) { return term.atom == outer; });
      space[inner].extent *= extent(outer);
      nest.variables.erase(nest.variables.begin() + i - 1);
    }
  }
  analyse();
}

ValueId Kernel::add(Value value) {
  values.push_back(std::move(value));
  return static_cast<ValueId>(values.size()) - 1;
}

VariableSet Kernel::variables_of(const Index& index) const {
  VariableSet variables = 0;
  for (const Index::Term& term : index.terms) variables |= atom_variables[term.atom];
  return variables;
}

const Value& Kernel::behind_views(ValueId id) const {
  while (graph::info(values[id].op).kind == graph::Kind::view) id = values[id].operands[0];
  return values[id];
}

Stride stride_of(const Kernel& kernel, const Index& index, AtomId variable) {
  const Index::Term* moving = nullptr;
  for (const Index::Term& term : index.terms) {
    if (!contains(kernel.atom_variables[term.atom], variable)) continue;
    if (moving) return Stride::other;
    moving = &term;
  }
  if (!moving) return Stride::none;
  if (moving->atom == variable && moving->factor == -1) return Stride::reversed;
  if (moving->factor != 1) return Stride::other;
  if (moving->atom == variable) return Stride::unit;

  const Atom& atom = kernel.space[moving->atom];
  const Stride inner = stride_of(kernel, atom.operand, variable);
  const bool rises = inner == Stride::unit || inner == Stride::clamped;
  if (atom.kind == Atom::Kind::clamp && rises) return Stride::clamped;
  if (atom.kind == Atom::Kind::remainder && rises) return Stride::wrapped;
  return Stride::other;
}

}  // namespace clkit::compiler
