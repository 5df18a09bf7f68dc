#pragma once

#include <functional>

#include "compiler/emit/arithmetic.hpp"
#include "compiler/emit/signature.hpp"

namespace clkit::compiler {

/// Writes a `repeat` or a `sweep` as a loop, with its state in registers. Several vectors can go through it
/// together, so that each hides the others' latency: a list of Refs has one entry for each.
class LoopWriter {
 public:
  using Refs = std::vector<Ref>;

  /// How a `sweep` gets one vector's part of the rows of a turn, and puts away those that it makes.
  struct Rows {
    std::function<Refs(const Ref& turn, std::size_t vector)> load;
    std::function<void(const Ref& turn, std::size_t vector, std::span<const Ref> rows)> store;
  };

  LoopWriter(SourceWriter& writer, Signature& signature, Arithmetic& arithmetic, int lanes)
      : writer_(writer), signature_(signature), arithmetic_(arithmetic), lanes_(lanes) {}

  /// From the constants and the carried values, to the carried values after the last turn.
  std::vector<Refs> write(const graph::Node& loop, const std::vector<Refs>& operands, const Rows& rows = {});

 private:
  /// Opens the loop's block, and returns the turn.
  Ref open(const graph::Node& loop, const std::vector<Refs>& carried);
  std::vector<Refs> write_turn(const graph::Graph& body, const std::vector<Refs>& inputs);
  Ref element(const graph::Node& node, const Refs& operands);

  SourceWriter& writer_;
  Signature& signature_;
  Arithmetic& arithmetic_;
  int lanes_;
};

}  // namespace clkit::compiler
