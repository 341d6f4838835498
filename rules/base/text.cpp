#include "rules/base/text.hpp"

#include <fnmatch.h>

#include <numeric>

#include "rules/base/secrets.hpp"

namespace preflight {
namespace {

bool isLowerAlphanumeric(char c) {
  return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
}

// Edits needed to turn one word into the other, a swap of neighbours counting as one.
std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(older, previous);
    std::swap(previous, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

char32_t codePoint(std::string_view character) {
  const auto lead = static_cast<unsigned char>(character[0]);
  char32_t value = character.size() == 1 ? lead : lead & (0x7FU >> character.size());
  for (const char c : character.substr(1)) value = (value << 6U) | (static_cast<unsigned char>(c) & 0x3FU);
  return value;
}

bool isInvisible(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069) ||
         c == 0xFFFE || c == 0xFFFF;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const auto end = std::min(text.find(separator), text.size());
    if (const auto piece = trim(text.substr(0, end)); !piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string capitalised(std::string text) {
  const auto word = std::string_view(text).substr(0, text.find_first_of(" ,:;'"));
  const bool isName =
      isOneOf(word, {"kubectl", "helm", "containerd", "runc", "crun", "nvidia", "nouveau", "apt", "ldconfig",
                     "minikube", "helmfile", "terraform", "dcgm", "gfd", "gds", "gdrcopy", "cdi", "nfd"});
  if (!word.empty() && !isName && std::ranges::all_of(word, [](char c) { return c >= 'a' && c <= 'z'; }))
    text.front() = static_cast<char>(text.front() - 'a' + 'A');
  return text;
}

std::string replaceAll(std::string text, std::string_view from, std::string_view to) {
  if (from.empty()) return text;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

bool isDigits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

bool isDnsLabel(std::string_view text) {
  return text.size() <= 63 && !contains(text, ".") && isDnsName(text);
}

bool isDnsName(std::string_view text) {
  return !text.empty() && text.size() <= 253 && isLowerAlphanumeric(text.front()) && isLowerAlphanumeric(text.back()) &&
         std::ranges::all_of(text, [](char c) { return isLowerAlphanumeric(c) || c == '-' || c == '.'; });
}

bool matchesGlob(std::string_view text, const std::string& pattern) {
  // Most patterns are plain words, or look for one in a whole log.
  const auto isPlain = [](std::string_view part) { return part.find_first_of("*?[\\") == std::string_view::npos; };
  if (isPlain(pattern)) return text == pattern;
  const auto inner = std::string_view(pattern).substr(1, pattern.size() - 2);
  if (pattern.size() > 2 && pattern.front() == '*' && pattern.back() == '*' && isPlain(inner))
    return contains(text, inner);
  return fnmatch(pattern.c_str(), std::string(text).c_str(), 0) == 0;
}

bool matchesAnyGlob(std::string_view text, const Strings& patterns) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matchesGlob(text, pattern); });
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string stableHash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

std::optional<std::string> nearMiss(std::string_view word, const Strings& known) {
  if (has(known, word)) return std::nullopt;
  const std::string lower = lowercase(word);
  std::optional<std::string> best;
  // Short words differ from their honest neighbours by two letters, so they get only one.
  std::size_t limit = word.size() < 6 ? 1 : 2;
  for (const auto& candidate : known) {
    if (std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size()) > limit) continue;
    const auto distance = editDistance(lower, lowercase(candidate));
    if (distance < limit || (distance == limit && !best)) {
      best = candidate;
      limit = distance;
    }
  }
  return best;
}

std::size_t utf8Length(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;
  const auto continues = [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80; };
  if (!std::ranges::all_of(text.substr(1, length - 1), continues)) return 0;
  const char32_t c = codePoint(text.substr(0, length));
  const bool overlong = (length == 3 && c < 0x800) || (length == 4 && c < 0x10000);
  return overlong || (c >= 0xD800 && c <= 0xDFFF) || c > 0x10FFFF ? 0 : length;
}

std::string clip(std::string_view whole, std::size_t limit) {
  if (whole.size() <= limit) return std::string(whole);
  // A cut could take away the very sign by which a secret is known.
  std::string text = hideSecrets(whole);
  if (text.size() <= limit) return text;
  std::size_t end = limit - 3;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80) --end;
  return text.substr(0, end).append("...");
}

std::string printable(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  while (!text.empty()) {
    const auto plain = std::ranges::find_if(text, [](char c) { return c < ' ' || c > '~'; }) - text.begin();
    safe.append(text.substr(0, static_cast<std::size_t>(plain)));
    text.remove_prefix(static_cast<std::size_t>(plain));
    if (text.empty()) break;

    const std::size_t length = utf8Length(text);
    const char32_t c = length == 0 ? 0xFFFD : codePoint(text.substr(0, length));
    if (c == '\n') {
      safe += "\\n";
    } else if (length == 0 || isInvisible(c)) {
      safe += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(c));
    } else {
      safe.append(text.substr(0, length));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return safe;
}

std::string shellCommand(const Strings& arguments) {
  const auto harmless = [](char c) { return isAlphanumeric(c) || contains("@%+=:,./_-", {&c, 1}); };
  Strings words;
  for (const auto& text : arguments)
    words.push_back(!text.empty() && std::ranges::all_of(text, harmless)
                        ? text
                        : fmt::format("'{}'", replaceAll(text, "'", R"('\'')")));
  return join(words, " ");
}

}  // namespace preflight
