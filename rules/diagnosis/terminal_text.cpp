#include "rules/diagnosis/terminal_text.hpp"

#include <array>
#include <utility>

namespace preflight::rules {
namespace {

// No terminal or editor wraps sooner.
constexpr std::size_t kNarrowestScreen = 60;

// What goes between a line and the next if they are one: nothing where a screen cut it, else a blank.
std::optional<std::string_view> jointOf(std::string_view line, std::string_view next, std::size_t screenWidth) {
  const auto start = trim(next);
  if (start.empty() || start.starts_with("time=") || start.starts_with("level=") || start.starts_with("```"))
    return std::nullopt;
  if (line.size() == screenWidth) return "";
  const bool midSentence =
      line.size() >= kNarrowestScreen && start.front() >= 'a' && start.front() <= 'z' && !contains(start, "  ");
  // Python prints the value of an expression on the line below it.
  if (midSentence || trim(line).ends_with(':') || start == "False") return " ";
  return std::nullopt;
}

}  // namespace

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t start = 0; start < text.size(); start += lines.back().size() + 1)
    lines.push_back(text.substr(start, text.find('\n', start) - start));
  return lines;
}

std::string withoutEscapes(std::string_view text) {
  std::string plain;
  for (auto at = text.find("\033["); at != std::string_view::npos; at = text.find("\033[")) {
    plain += text.substr(0, at);
    text.remove_prefix(std::min(text.find_first_not_of("0123456789;?", at + 2), text.size() - 1) + 1);
  }
  return replaceAll(std::move(plain.append(text)), "\u00a0", " ");
}

std::string_view withoutFrame(std::string_view line) {
  if (line.starts_with("> ")) return line.substr(2);
  for (const std::string_view edge : std::array{"\u2502", "\u2503", "\u2551"}) {
    auto inner = trim(line);
    if (!inner.starts_with(edge)) continue;
    inner.remove_prefix(edge.size());
    if (inner.ends_with(edge)) inner.remove_suffix(edge.size());
    if (inner.starts_with(' ')) inner.remove_prefix(1);
    return inner.substr(0, inner.find_last_not_of(' ') + 1);
  }
  return line;
}

std::string unwrapped(std::string_view text) {
  const auto lines = linesOf(text);
  std::size_t widest = kNarrowestScreen;
  for (const auto line : lines) widest = std::max(widest, line.size());
  std::string joined;
  std::size_t movedUp = 0;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const auto joint = index + 1 < lines.size() ? jointOf(lines[index], lines[index + 1], widest) : std::nullopt;
    joined += lines[index];
    if (joint) {
      joined += *joint;
      ++movedUp;
    } else {
      joined.append(std::exchange(movedUp, 0) + 1, '\n');
    }
  }
  return joined;
}

}  // namespace preflight::rules
