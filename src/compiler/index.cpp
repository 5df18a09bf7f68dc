#include "compiler/index.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace clkit::compiler {

VariableSet set_of(std::span<const AtomId> variables) {
  VariableSet set = 0;
  for (const AtomId variable : variables) set |= only(variable);
  return set;
}

std::vector<AtomId> members(VariableSet set) {
  std::vector<AtomId> variables;
  for (; set != 0; set &= set - 1) variables.push_back(std::countr_zero(set));
  return variables;
}

std::int64_t Index::factor_of(AtomId atom) const {
  const auto term = std::ranges::find(terms, atom, &Term::atom);
  return term == terms.end() ? 0 : term->factor;
}

Index operator+(const Index& a, const Index& b) {
  Index sum = a + b.constant;
  for (const Index::Term& term : b.terms) {
    const auto place = std::ranges::lower_bound(sum.terms, term.atom, {}, &Index::Term::atom);
    if (place == sum.terms.end() || place->atom != term.atom) {
      sum.terms.insert(place, term);
    } else if (place->factor == -term.factor) {
      sum.terms.erase(place);
    } else {
      place->factor += term.factor;
    }
  }
  return sum;
}

Index operator+(Index index, std::int64_t offset) {
  index.constant += offset;
  return index;
}

Index operator*(Index index, std::int64_t factor) {
  if (factor == 0) return {};
  for (Index::Term& term : index.terms) term.factor *= factor;
  index.constant *= factor;
  return index;
}

AtomId IndexSpace::add_variable(std::int64_t extent) {
  atoms_[variable_count_].extent = extent;
  return variable_count_++;
}

std::int64_t IndexSpace::count(VariableSet variables) const {
  std::int64_t product = 1;
  for (; variables != 0; variables &= variables - 1) product *= atoms_[std::countr_zero(variables)].extent;
  return product;
}

Index IndexSpace::flatten(std::span<const AtomId> variables) const {
  Index index;
  for (const AtomId variable : variables) index = index * atoms_[variable].extent + Index::of(variable);
  return index;
}

VariableSet IndexSpace::spanning_variables(const Index& index) const {
  std::vector<Index::Term> terms = index.terms;
  std::ranges::sort(terms, {}, &Index::Term::factor);
  VariableSet variables = 0;
  for (const Index::Term& term : terms) {
    if (!is_variable(term.atom) || term.factor != count(variables)) return 0;
    variables |= only(term.atom);
  }
  return index.constant == 0 ? variables : 0;
}

IndexSpace::Range IndexSpace::range(const Index& index) const {
  Range range{index.constant, index.constant};
  for (const auto& [atom, factor] : index.terms) {
    (factor < 0 ? range.least : range.most) += factor * (atoms_[atom].extent - 1);
  }
  return range;
}

IndexSpace::Division IndexSpace::separate(const Index& index, std::int64_t unit) const {
  Division parts{{}, {{}, index.constant}};
  for (const auto& [atom, factor] : index.terms) {
    if (factor % unit == 0) {
      parts.quotient.terms.push_back({atom, factor / unit});
    } else {
      parts.remainder.terms.push_back({atom, factor});
    }
  }
  const std::int64_t least = range(parts.remainder).least;
  parts.quotient.constant = least / unit - (least % unit < 0 ? 1 : 0);
  parts.remainder.constant -= parts.quotient.constant * unit;
  return parts;
}

IndexSpace::Division IndexSpace::divide(const Index& index, std::int64_t divisor) {
  const auto [whole, rest] = separate(index, divisor);
  const std::int64_t most = range(rest).most;
  if (most < divisor) return {whole, rest};

  // Terms that stay below a factor of the divisor cannot change the quotient. Leaving them out of the
  // division keeps the innermost variable a plain term, which a vector load needs.
  for (const Index::Term& term : rest.terms) {
    const std::int64_t unit = std::gcd(term.factor, divisor);
    const auto [high, low] = separate(rest, unit);
    if (unit == 1 || range(low).most >= unit) continue;
    const auto [quotient, remainder] = divide(high, divisor / unit);
    return {whole + quotient, remainder * unit + low};
  }
  return {whole + intern({Atom::Kind::quotient, most / divisor + 1, rest, divisor}),
          intern({Atom::Kind::remainder, divisor, rest})};
}

Index IndexSpace::clamp(const Index& index, std::int64_t extent) {
  const auto [least, most] = range(index);
  if (least >= 0 && most < extent) return index;
  if (most <= 0 || least >= extent - 1) return {{}, most <= 0 ? 0 : extent - 1};
  return intern({Atom::Kind::clamp, extent, index});
}

Index IndexSpace::of_value(ValueId value, std::int64_t extent) {
  return intern({.kind = Atom::Kind::value, .extent = extent, .value = value});
}

Index IndexSpace::intern(Atom atom) {
  if (atom.extent == 1) return {};
  const auto id =
      static_cast<AtomId>(std::find(atoms_.begin() + max_variables, atoms_.end(), atom) - atoms_.begin());
  if (id == atom_count()) atoms_.push_back(std::move(atom));
  return Index::of(id);
}

}  // namespace clkit::compiler
