#include "rules/base/wrap.hpp"

#include <array>

#include "rules/base/text.hpp"

namespace preflight {
namespace {

std::size_t columnsOf(std::string_view text) {
  std::size_t columns = 0;
  bool inColourCode = false;
  for (const char c : text) {
    inColourCode = inColourCode || c == '\033';
    if (!inColourCode && (static_cast<unsigned char>(c) & 0xC0U) != 0x80U) ++columns;
    inColourCode = inColourCode && c != 'm';
  }
  return columns;
}

// A word takes in what is quoted in a command, and what a CI runner would obey at the start of a line.
std::size_t wordLength(std::string_view text, bool inCommand) {
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (inCommand && quote == 0 && contains("'\"", text.substr(at, 1))) {
      quote = text[at];
    } else if (text[at] == quote) {
      quote = 0;
    } else if (text[at] == ' ' && quote == 0 && !trim(text.substr(at)).starts_with("::")) {
      return at;
    }
  }
  return text.size();
}

// How much of the text is a command, which runs to the end of its clause; 0 if it starts with none.
std::size_t commandLength(std::string_view text) {
  if (text.starts_with('`')) return std::min(text.find('`', 1), text.size());
  const auto words = split(text.substr(0, 40), ' ');
  if (words.size() < 2 || !isOneOf(words[0], {"kubectl", "helm", "gpu-preflight"}) ||
      !isOneOf(words[1], {"annotate", "apply",   "audit", "catalog",  "create",    "delete", "describe",
                          "drain",    "explain", "get",   "install",  "label",     "logs",   "patch",
                          "rollout",  "status",  "taint", "uncordon", "uninstall", "upgrade"}))
    return 0;
  std::size_t end = wordLength(text, true);
  while (end < text.size() && !contains(",;", text.substr(end - 1, 1)) && !text.substr(end).starts_with(" ("))
    end += 1 + wordLength(text.substr(end + 1), true);
  return end;
}

}  // namespace

std::vector<Passage> passagesOf(std::string_view sentence) {
  std::vector<Passage> passages;
  const auto addProse = [&](std::string_view text) {
    text = trim(text.substr(std::min(text.find_first_not_of(",; "), text.size())));
    if (!text.empty()) passages.push_back({text});
  };
  std::size_t done = 0;
  for (std::size_t at = 0; at < sentence.size();
       at = std::min(sentence.find(' ', std::max(at, done)), sentence.size()) + 1) {
    const auto before = sentence.substr(done, at - done);
    const bool startsClause =
        trim(before).empty() || std::ranges::any_of(std::array{": ", "; ", "then ", "run ", ", or "},
                                                    [&](const char* end) { return before.ends_with(end); });
    auto command = sentence.substr(at, startsClause && sentence[at] != '`' ? commandLength(sentence.substr(at)) : 0);
    if (command.ends_with(',') || command.ends_with(';')) command.remove_suffix(1);
    // A sentence may speak of a command, too.
    if (command.empty() || matchesAnyGlob(command, {"* the *", "* lists*", "* shows*", "* and *", "*. *"})) continue;
    addProse(before);
    passages.push_back({command, true});
    done = at + command.size();
  }
  addProse(sentence.substr(done));
  return passages;
}

std::string wrapped(std::string_view line, std::size_t width, std::string_view indent) {
  if (width == 0 || columnsOf(line) <= width) return std::string(line);
  constexpr std::string_view continues = " \\";
  std::string lines;
  std::size_t column = 0;
  std::size_t commandEnd = 0;
  for (std::size_t end = 0, start = 0; (start = line.find_first_not_of(' ', end)) != std::string_view::npos;) {
    const auto gap = line.substr(end, start - end);
    const bool withinCommand = start < commandEnd;
    if (!withinCommand) commandEnd = start + commandLength(line.substr(start));
    const auto word = line.substr(start, wordLength(line.substr(start), start < commandEnd));
    end = start + word.size();

    std::size_t needed = columnsOf(word) + (end < commandEnd ? continues.size() : 0);
    if (!withinCommand && end < commandEnd) {
      const auto whole = columnsOf(line.substr(start, line.find(' ', commandEnd) - start));
      if (indent.size() + whole <= width) needed = whole;
    }
    if (column > indent.size() && column + gap.size() + needed > width) {
      lines.append(withinCommand ? continues : "").append("\n").append(indent);
      column = indent.size();
    } else {
      lines.append(gap);
      column += gap.size();
    }
    lines.append(word);
    column += columnsOf(word);
  }
  return lines;
}

}  // namespace preflight
