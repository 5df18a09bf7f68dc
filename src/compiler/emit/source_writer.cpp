#include "compiler/emit/source_writer.hpp"

#include <algorithm>
#include <array>

#include "support/format.hpp"

namespace clkit::compiler {

using detail::text;

DType register_dtype(DType dtype) {
  if (size_of(dtype) >= 4) return dtype;
  if (is_floating(dtype)) return DType::float32;
  return is_unsigned_integer(dtype) ? DType::uint32 : DType::int32;
}

std::string memory_type(DType dtype, int lanes) {
  constexpr std::array names{"uchar", "char",  "short",  "int",    "long",  "uchar", "ushort",
                             "uint",  "ulong", "ushort", "ushort", "float", "double"};
  return names.at(static_cast<std::size_t>(dtype)) + (lanes > 1 ? std::to_string(lanes) : "");
}

Ref lane_of(const Ref& ref, int lane) {
  return ref.lanes == 1 ? ref : Ref{text("{}.s{:x}", ref.text, lane), ref.dtype, 1, ref.depth};
}

int depth_of(std::span<const Ref> refs) {
  return refs.empty() ? 0 : std::ranges::max(refs, {}, &Ref::depth).depth;
}

Ref SourceWriter::define(DType dtype, int lanes, int depth, const std::string& expression) {
  const std::string type = register_type(dtype, lanes);
  std::string key = type + ' ' + expression;
  if (const Ref* known = recall(key)) return {known->text, dtype, lanes, known->depth};
  const std::string name = new_name('v');
  write(depth, detail::text("const {} {} = {};", type, name, expression));
  return remember(std::move(key), {name, dtype, lanes, depth});
}

Ref SourceWriter::declare(DType dtype, int lanes, const std::string& initial) {
  const std::string name = new_name('a');
  line(detail::text("{} {} = {};", register_type(dtype, lanes), name, initial));
  return {name, dtype, lanes, depth()};
}

void SourceWriter::line(const std::string& statement) { write(depth(), statement); }

void SourceWriter::prepend(const std::string& statement) {
  blocks_.front().text.insert(0, "  " + statement + '\n');
}

void SourceWriter::open(const std::string& header) {
  // The header waits in the new block, so that definitions can still go ahead of it.
  blocks_.push_back({std::string(2 * blocks_.size(), ' ') + header + " {\n"});
}

void SourceWriter::close() {
  const std::string block = std::move(blocks_.back().text);
  blocks_.pop_back();
  blocks_.back().text += block;
  line("}");
}

const Ref* SourceWriter::recall(const std::string& key) const {
  for (const Block& block : blocks_) {
    if (const auto known = block.known.find(key); known != block.known.end()) return &known->second;
  }
  return nullptr;
}

const Ref& SourceWriter::remember(std::string key, Ref ref) {
  Block& block = blocks_[ref.depth];
  return block.known.emplace(std::move(key), std::move(ref)).first->second;
}

void SourceWriter::write(int depth, const std::string& statement) {
  blocks_[depth].text.append(2 * static_cast<std::size_t>(depth) + 2, ' ').append(statement).push_back('\n');
}

}  // namespace clkit::compiler
