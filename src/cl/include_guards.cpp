#include "cl/include_guards.hpp"

#include <algorithm>

namespace clkit::detail {
namespace {

struct Guard {
  std::string_view macro;
  std::span<const SourceLine> inside;
};

bool tests_for_absence(const SourceLine& line, std::string_view macro) {
  std::string test{line.operand};
  std::erase_if(test, [](char c) { return c == ' ' || c == '(' || c == ')'; });
  return line.directive == "ifndef" ? test == macro
                                    : line.directive == "if" && test == "!defined" + std::string{macro};
}

/// `#ifndef X` and `#define X` around all the rest. Its macro is empty if the file has none.
Guard guard_of(std::span<const SourceLine> lines) {
  const auto next_after = [&](auto line) {
    return std::find_if(line, lines.end(),
                        [](const SourceLine& each) { return !each.is_blank() && !each.is_pragma_once(); });
  };
  const auto test = next_after(lines.begin());
  const auto definition = test == lines.end() ? test : next_after(test + 1);
  if (definition == lines.end() || definition->directive != "define") return {};
  const std::string_view macro = first_word(definition->operand);
  // With another value it is a fallback for a macro such as M_PI, which the compiler itself may define.
  const std::string_view value = definition->operand.substr(macro.size());
  if (!tests_for_absence(*test, macro) || value.find_first_not_of(" \t1") != std::string_view::npos)
    return {};

  int depth = 1;
  const auto end = std::find_if(definition, lines.end(), [&](const SourceLine& line) {
    depth += line.opens_condition() ? 1 : line.directive == "endif" ? -1 : 0;
    return depth == 0 || (depth == 1 && line.switches_branch());
  });
  return depth == 0 && next_after(end + 1) == lines.end() ? Guard{macro, {definition + 1, end}} : Guard{};
}

bool is_once(std::span<const SourceLine> lines) {
  const auto first = std::ranges::find_if_not(lines, &SourceLine::is_blank);
  return first != lines.end() && first->is_pragma_once();
}

}  // namespace

bool IncludeGuards::rule_out(const std::filesystem::path& file) const {
  const auto [first, last] = copies_.equal_range(file);
  return std::any_of(first, last, [&](const auto& entry) {
    const auto& [guard, branches] = entry.second;
    return (guard.empty() || macros_.at(guard) == file) &&
           std::ranges::mismatch(branches, branches_).in1 == branches.end();
  });
}

std::span<const SourceLine> IncludeGuards::enter(const std::filesystem::path& file,
                                                 std::span<const SourceLine> lines) {
  if (is_once(lines)) copies_.emplace(file, Copy{{}, branches_});
  const auto [macro, inside] = guard_of(lines);
  if (macro.empty() || options_.contains(macro) ||
      macros_.try_emplace(std::string{macro}, file).first->second != file)
    return lines;
  copies_.emplace(file, Copy{std::string{macro}, branches_});
  return inside;
}

void IncludeGuards::follow(const SourceLine& line) {
  if (line.directive == "define" || line.directive == "undef")
    macros_[std::string{first_word(line.operand)}].clear();
  if ((line.directive == "endif" || line.switches_branch()) && !branches_.empty()) branches_.pop_back();
  if (line.opens_condition() || line.switches_branch()) branches_.push_back(++branch_count_);
}

}  // namespace clkit::detail
