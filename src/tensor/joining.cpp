#include <clkit/error.hpp>
#include <clkit/tensor/joining.hpp>

#include <algorithm>

#include "graph/elementwise.hpp"
#include "graph/indexing.hpp"
#include "graph/views.hpp"
#include "tensor/operand_list.hpp"
#include "tensor/tensor_state.hpp"

namespace clkit {
namespace {

using detail::apply;
using graph::Var;
using graph::Vars;
using graph::with_extent;

/// Parts whose shapes fit, and the axis along which they follow each other.
struct Lineup {
  Vars parts;
  int axis;

  /// The dtype that the parts promote to.
  [[nodiscard]] DType dtype() const {
    // A stand-in for the parts so far, which has their dtype and is weak if all of them are.
    Var common = parts[0];
    for (const Var part : parts) {
      if (part.dtype() == common.dtype() && part.weak() == common.weak()) continue;
      common = constant(part.graph(), 0, {promoted_dtype(common, part), {}, common.weak() && part.weak()});
    }
    return common.dtype();
  }
};

using Arrangement = std::function<Lineup(std::span<const Var>)>;

[[noreturn]] void refuse_part(std::span<const Var> parts, std::size_t misfit, std::string_view rule) {
  parts[0].graph().fail<ShapeError>("{}, but tensor 0 is {} and tensor {} is {}", rule, parts[0].describe(),
                                    misfit, parts[misfit].describe());
}

Arrangement along_old_axis(std::optional<std::int64_t> axis) {
  return [=](std::span<const Var> given) {
    Vars parts{given.begin(), given.end()};
    if (!axis) std::ranges::transform(parts, parts.begin(), graph::flattened);
    const int along = checked_axis(parts[0], axis.value_or(0));
    const Shape common = with_extent(parts[0].shape(), along, 0);
    for (std::size_t i = 1; i < parts.size(); ++i) {
      if (parts[i].rank() != common.rank() || with_extent(parts[i].shape(), along, 0) != common) {
        refuse_part(parts, i, detail::text("only axis {} may differ", along));
      }
    }
    return Lineup{std::move(parts), along};
  };
}

Arrangement along_new_axis(std::int64_t axis) {
  return [=](std::span<const Var> given) {
    const int along = checked_axis(given[0], axis, 1);
    Vars parts;
    for (const Var part : given) {
      if (part.shape() != given[0].shape()) refuse_part(given, parts.size(), "the shapes must agree");
      parts.push_back(expand_dims(part, along));
    }
    return Lineup{std::move(parts), along};
  };
}

Tensor join(std::string_view call, const detail::OperandList& operands, const Arrangement& arrange,
            std::optional<DType> dtype = {}) {
  return operands.apply(call, [&](std::span<const Var> given) {
    Lineup lineup = arrange(given);
    const DType common = dtype.value_or(lineup.dtype());
    for (Var& part : lineup.parts) part = cast(part, common);
    return concat(lineup.parts, lineup.axis);
  });
}

/// A kernel looks into every part for each element, so a long list is joined a few at a time. Groups of the
/// same shapes then share one plan.
Tensor join_in_groups(std::string_view call, std::span<const Tensor> parts, const Arrangement& arrange) {
  constexpr std::size_t group_size = 8;
  if (parts.size() <= group_size) return join(call, parts, arrange);

  // The checks and the dtype need the whole list, but only its types.
  detail::CommonDevice device{call};
  graph::Graph types{.call = call};
  Vars stand_ins;
  for (const Tensor& part : parts) {
    device.include(part);
    stand_ins.emplace_back(types, graph::Node{graph::Op::input, detail::TensorAccess::state(part)->type});
  }
  types.has_float64 = device.get()->has_float64;
  const Lineup whole = arrange(stand_ins);
  const DType dtype = whole.dtype();

  std::vector<Tensor> groups;
  for (std::size_t first = 0; first < parts.size(); first += group_size) {
    groups.push_back(
        join(call, parts.subspan(first, std::min(group_size, parts.size() - first)), arrange, dtype));
  }
  return join_in_groups(call, groups, along_old_axis(whole.axis));
}

/// `x` after `widen(x, axis, before, new_extent)` for each axis that grows.
template <class F>
Var padded(Var x, const std::vector<Padding>& widths, const F& widen) {
  graph::Graph& graph = x.graph();
  if (widths.size() != 1 && std::ssize(widths) != x.rank()) {
    graph.fail<ShapeError>("{} widths do not match the axes of {}", widths.size(), x.describe());
  }
  for (int axis = 0; axis < x.rank(); ++axis) {
    const auto [before, after] = widths[widths.size() == 1 ? 0 : axis];
    if (std::min(before, after) < 0 || std::max(before, after) > std::int64_t{1} << 58) {
      graph.fail<RangeError>("axis {} cannot grow by {} and {}", axis, before, after);
    }
    const std::int64_t extent = before + x.extent(axis) + after;
    graph::check_extents(graph.call, with_extent(x.shape(), axis, extent));
    if (extent > x.extent(axis)) x = widen(x, axis, before, extent);
  }
  return x;
}

/// The elements, of `count`, that `mode` puts at `offsets` from the first.
Var border_sources(Var offsets, std::int64_t count, PadMode mode) {
  if (mode == PadMode::edge || count == 1)
    return minimum(maximum(offsets, 0), scalar(offsets.graph(), count - 1));
  const Var period = scalar(offsets.graph(), mode == PadMode::wrap ? count : 2 * count - 2);
  const Var phase = binary(graph::Op::remainder, offsets, period);
  return mode == PadMode::wrap ? phase : minimum(phase, period - phase);
}

}  // namespace

Tensor concat(std::span<const Tensor> parts, std::optional<std::int64_t> axis) {
  return join_in_groups("concat", parts, along_old_axis(axis));
}

Tensor concat(std::initializer_list<Operand> parts, std::optional<std::int64_t> axis) {
  return join("concat", parts, along_old_axis(axis));
}

Tensor stack(std::span<const Tensor> parts, std::int64_t axis) {
  return join_in_groups("stack", parts, along_new_axis(axis));
}

Tensor stack(std::initializer_list<Operand> parts, std::int64_t axis) {
  return join("stack", parts, along_new_axis(axis));
}

std::vector<Tensor> unstack(const Tensor& x, std::int64_t axis) {
  const auto leading = [=](Var a) { return move_axis(a, checked_axis(a, axis), 0); };
  const Tensor rows = apply("unstack", leading, Operand{x});
  Shape shape = rows.shape();
  std::vector<Tensor> parts(shape[0]);
  shape.erase(0);
  for (std::int64_t i = 0; i < std::ssize(parts); ++i) {
    parts[i] = apply("unstack", [&](Var a) { return reshape(slice(a, 0, i, 1), shape); }, Operand{rows});
  }
  return parts;
}

Tensor pad(const Operand& x, const std::vector<Padding>& widths, const Operand& value) {
  const auto formula = [&](Var a, Var border) {
    if (border.rank() != 0) a.graph().fail<ShapeError>("the value must be 0-d, not {}", border.describe());
    const Var filler = stored_in(border, a);
    return padded(a, widths, [&](Var inner, int axis, std::int64_t before, std::int64_t extent) {
      return place(inner, broadcast_to(filler, with_extent(inner.shape(), axis, extent)), axis, before);
    });
  };
  return apply("pad", formula, x, value);
}

Tensor pad(const Operand& x, const std::vector<Padding>& widths, PadMode mode) {
  const auto widen = [=](Var inner, int axis, std::int64_t before, std::int64_t extent) {
    graph::Graph& graph = inner.graph();
    if (inner.extent(axis) == 0) graph.fail<ShapeError>("axis {} has no elements to repeat", axis);
    const Var offsets = iota(graph, {extent}, 0, graph::index_dtype(2 * extent)) - scalar(graph, before);
    return take_at(inner, border_sources(offsets, inner.extent(axis), mode), axis);
  };
  return apply("pad", [&](Var a) { return padded(a, widths, widen); }, x);
}

}  // namespace clkit
