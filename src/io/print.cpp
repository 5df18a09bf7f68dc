#include <clkit/tensor/print.hpp>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "tensor/host_elements.hpp"
#include "tensor/trace.hpp"

namespace clkit {
namespace {

using detail::text;

/// Which elements of a tensor are shown.
class Summary {
 public:
  /// Stands for the positions that are left out.
  static constexpr std::int64_t gap = -1;

  /// Neighbours in memory.
  struct Run {
    std::int64_t first, count;
  };

  explicit Summary(const Shape& shape) : shape_(shape) {
    constexpr std::int64_t most_in_full = 1000;
    constexpr std::int64_t edge = 3;
    for (const std::int64_t extent : shape) {
      std::vector<std::int64_t>& shown = positions_.emplace_back();
      for (std::int64_t i = 0; i < extent; ++i) {
        const bool skips = i == edge && extent > 2 * edge && shape.count() > most_in_full;
        shown.push_back(skips ? gap : i);
        if (skips) i = extent - edge - 1;
      }
    }
    add_runs(0, 0);
  }

  [[nodiscard]] int rank() const { return shape_.rank(); }
  [[nodiscard]] std::span<const std::int64_t> positions(int axis) const { return positions_[axis]; }
  [[nodiscard]] std::span<const Run> runs() const { return runs_; }

 private:
  void add_runs(int axis, std::int64_t index) {
    if (axis < rank()) {
      for (const std::int64_t i : positions(axis)) {
        if (i != gap) add_runs(axis + 1, index * shape_[axis] + i);
      }
    } else if (!runs_.empty() && runs_.back().first + runs_.back().count == index) {
      ++runs_.back().count;
    } else {
      runs_.push_back({index, 1});
    }
  }

  Shape shape_;
  std::vector<std::vector<std::int64_t>> positions_;
  std::vector<Run> runs_;
};

std::string element_text(const Scalar& element, const std::ios_base& style) {
  if (!is_floating(element.holder())) return to_string(element);
  const double number = element.to_double();
  if (std::isnan(number)) return "nan";  // whatever its sign
  // No double has more digits than this.
  const std::streamsize digits = std::clamp<std::streamsize>(style.precision(), 0, 767);
  const std::ios_base::fmtflags notation = style.flags() & std::ios_base::floatfield;
  if (notation == std::ios_base::fixed) return text("{:.{}f}", number, digits);
  if (notation == std::ios_base::scientific) return text("{:.{}e}", number, digits);
  return text("{:.{}g}", number, digits);
}

/// Puts brackets, commas and line breaks around the elements, and lines their columns up.
class BracketWriter {
 public:
  BracketWriter(const Summary& summary, std::span<const std::string> elements)
      : summary_(summary), next_(elements.begin()) {
    if (summary.rank() > 1) width_ = std::ranges::max(elements, {}, &std::string::size).size();
    write(0);
  }

  [[nodiscard]] const std::string& result() const { return text_; }

 private:
  void write(int axis) {
    if (axis == summary_.rank()) {
      text_ += text("{:>{}}", *next_++, width_);
      return;
    }
    text_ += '[';
    for (const std::int64_t position : summary_.positions(axis)) {
      if (position != 0) separate(axis);
      if (position == Summary::gap) {
        text_ += "...";
      } else {
        write(axis + 1);
      }
    }
    text_ += ']';
  }

  void separate(int axis) {
    constexpr std::size_t line_width = 100;
    const int inner_axes = summary_.rank() - 1 - axis;
    const std::size_t next_end = text_.size() - line_start_ + 2 + std::max(width_, next_->size());
    if (inner_axes == 0 && next_end < line_width) {
      text_ += ", ";
      return;
    }
    text_.append(",").append(std::max(inner_axes, 1), '\n');
    line_start_ = text_.size();
    text_.append(axis + 1, ' ');
  }

  const Summary& summary_;
  std::span<const std::string>::iterator next_;
  std::size_t width_ = 0;
  std::size_t line_start_ = 0;
  std::string text_;
};

}  // namespace

std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
  constexpr std::string_view call = "operator<<(Tensor)";
  const runtime::StoragePtr storage = detail::readable_storage(tensor, call);
  const graph::Type& type = detail::TensorAccess::state(tensor)->type;
  storage->await(call);
  if (type.shape.count() == 0) return out << "[]";

  // A few short reads cost less than building a kernel to gather them, and need no device memory.
  const Summary summary{type.shape};
  std::vector<std::string> elements;
  for (const auto [first, count] : summary.runs()) {
    std::vector<std::byte> bytes(count * size_of(type.dtype));
    storage->download(call, bytes, first * size_of(type.dtype));
    for (std::int64_t i = 0; i < count; ++i)
      elements.push_back(element_text(detail::element_at(bytes, type.dtype, i), out));
  }
  return out << BracketWriter{summary, elements}.result();
}

}  // namespace clkit
