#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace clkit::compiler {

/// Numbers an Atom of an IndexSpace.
using AtomId = int;
/// Numbers a Value of a Kernel.
using ValueId = int;

/// A set of loop variables. The first `max_variables` atoms are the variables, so that each has a bit.
using VariableSet = std::uint64_t;
constexpr int max_variables = 64;

constexpr bool is_variable(AtomId atom) { return atom < max_variables; }
constexpr VariableSet only(AtomId variable) { return VariableSet{1} << variable; }
constexpr bool contains(VariableSet set, AtomId variable) { return (set & only(variable)) != 0; }
VariableSet set_of(std::span<const AtomId> variables);
std::vector<AtomId> members(VariableSet set);

/// A position in an array, in row-major order: a constant plus multiples of atoms.
struct Index {
  struct Term {
    AtomId atom;
    std::int64_t factor;
    bool operator==(const Term&) const = default;
  };

  /// Sorted by atom, and with no factor of zero.
  std::vector<Term> terms;
  std::int64_t constant = 0;

  static Index of(AtomId atom) { return {{{atom, 1}}}; }
  [[nodiscard]] std::int64_t factor_of(AtomId atom) const;
  bool operator==(const Index&) const = default;
};

Index operator+(const Index& a, const Index& b);
Index operator+(Index index, std::int64_t offset);
Index operator*(Index index, std::int64_t factor);

/// A number in [0, extent) that an Index cannot spell as a sum.
struct Atom {
  enum class Kind : std::uint8_t {
    variable,
    quotient,   ///< operand / divisor
    remainder,  ///< operand % extent
    clamp,      ///< operand, brought into range
    value,      ///< a number that the kernel computes, brought into range
  };

  Kind kind = Kind::variable;
  std::int64_t extent = 1;
  Index operand;
  std::int64_t divisor = 1;
  ValueId value = 0;
  bool operator==(const Atom&) const = default;
};

/// The atoms of one kernel, and index arithmetic that uses their ranges to avoid making new ones.
class IndexSpace {
 public:
  struct Range {
    std::int64_t least;
    std::int64_t most;
  };

  struct Division {
    Index quotient;
    Index remainder;
  };

  [[nodiscard]] const Atom& operator[](AtomId atom) const { return atoms_[atom]; }
  [[nodiscard]] Atom& operator[](AtomId atom) { return atoms_[atom]; }
  [[nodiscard]] int atom_count() const { return static_cast<int>(atoms_.size()); }
  [[nodiscard]] int variable_count() const { return variable_count_; }

  AtomId add_variable(std::int64_t extent);
  /// The product of the variables' extents.
  [[nodiscard]] std::int64_t count(VariableSet variables) const;
  /// The row-major position in the array that the variables span.
  [[nodiscard]] Index flatten(std::span<const AtomId> variables) const;
  /// The variables of `index` if it visits each position from 0 on exactly once, or else none.
  [[nodiscard]] VariableSet spanning_variables(const Index& index) const;
  [[nodiscard]] Range range(const Index& index) const;

  /// Floor division by a positive number.
  Division divide(const Index& index, std::int64_t divisor);
  Index clamp(const Index& index, std::int64_t extent);
  Index of_value(ValueId value, std::int64_t extent);

 private:
  /// `index` as `unit * quotient + remainder`, with the least remainder in [0, unit).
  [[nodiscard]] Division separate(const Index& index, std::int64_t unit) const;
  Index intern(Atom atom);

  std::vector<Atom> atoms_ = std::vector<Atom>(max_variables);
  int variable_count_ = 0;
};

}  // namespace clkit::compiler
