#include "cl/source_positions.hpp"

#include <algorithm>
#include <charconv>

#include "support/format.hpp"

namespace clkit::detail {
namespace {

// Drops a number from the front of `words`.
std::size_t take_number(std::string_view& words, int base = 10) {
  std::size_t number = 0;
  words.remove_prefix(std::from_chars(words.data(), words.data() + words.size(), number, base).ptr -
                      words.data());
  return number;
}

std::string unescaped(std::string_view name) {
  std::string file;
  for (std::size_t i = 0; i < name.size(); i += name[i] == '\\' ? 4 : 1) {
    std::string_view digits = name.substr(i + 1, 3);
    file += name[i] == '\\' ? static_cast<char>(take_number(digits, 8)) : name[i];
  }
  return file;
}

// Reads line_directive's text back: "file:line" for a line of assembled code.
std::string original_position(std::string_view code, std::size_t wanted) {
  std::string_view quoted;
  std::size_t line = 1;
  for (std::size_t seen = 1; seen < wanted && !code.empty(); ++seen, ++line) {
    std::string_view words = code.substr(0, code.find('\n'));
    code.remove_prefix(std::min(words.size() + 1, code.size()));
    if (!words.starts_with("#line ")) continue;
    words = words.substr(words.find(' ') + 1);
    line = take_number(words) - 1;
    if (words.starts_with(" \"")) quoted = words.substr(2, words.rfind('"') - 2);
  }
  return text("{}:{}", unescaped(quoted), line);
}

void replace_all(std::string& words, std::string_view part, std::string_view with) {
  for (std::size_t at = words.find(part); at != std::string::npos; at = words.find(part, at + with.size())) {
    words.replace(at, part.size(), with);
  }
}

}  // namespace

std::string line_directive(std::size_t line, const std::filesystem::path& file) {
  std::string name;
  for (const char c : file.empty() ? "source" : file.string()) {
    // A question mark could start a trigraph.
    const bool is_plain = c != '"' && c != '\\' && c != '?' && static_cast<unsigned char>(c) >= ' ';
    name += is_plain ? std::string(1, c) : text("\\{:03o}", static_cast<unsigned char>(c));
  }
  return text("\n#line {} \"{}\"\n", line, name);
}

std::string restore_positions(std::string log, std::string_view code) {
  constexpr std::string_view mark = "<kernel>:";
  for (std::size_t at = log.find(mark); at != std::string::npos; at = log.find(mark, at)) {
    std::string_view rest = std::string_view{log}.substr(at + mark.size());
    const std::string position = original_position(code, take_number(rest));
    log.replace(at, log.size() - rest.size() - at, position);
    at += position.size();
  }
  for (std::size_t at = code.find("\n#line "); at != std::string::npos; at = code.find("\n#line ", at + 1)) {
    std::string_view name = code.substr(at, code.find('\n', at + 1) - at);
    name.remove_prefix(name.find('"') + 1);
    name = name.substr(0, name.find('"'));
    if (name.contains('\\')) replace_all(log, name, unescaped(name));
  }
  return log;
}

}  // namespace clkit::detail
