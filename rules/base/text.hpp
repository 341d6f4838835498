#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace preflight {

using Strings = std::vector<std::string>;

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool isAlphanumeric(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

inline bool isOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

template <typename Range, typename Value>
bool has(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

template <typename Range>
std::string join(const Range& parts, std::string_view separator = ", ") {
  std::string joined;
  std::string_view before;
  for (const auto& part : parts) {
    joined.append(before).append(part);
    before = separator;
  }
  return joined;
}

// Leaves out an empty text too.
inline void addOnce(Strings& list, std::string text) {
  if (!text.empty() && !has(list, text)) list.push_back(std::move(text));
}

// Whether "a.b[1].c" is "a.b", or a part of it.
inline bool isWithinPath(std::string_view path, std::string_view parent) {
  return path.starts_with(parent) && (path.size() == parent.size() || contains(".[", path.substr(parent.size(), 1)));
}

std::string_view trim(std::string_view text);
// The trimmed, non-empty pieces between separators.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string lowercase(std::string_view text);
// For the start of a sentence. A first word that is a name, such as nvidia-smi or driver.version, stays as it is.
std::string capitalised(std::string text);
std::string replaceAll(std::string text, std::string_view from, std::string_view to);
bool isDigits(std::string_view text);
bool isDnsLabel(std::string_view text);
bool isDnsName(std::string_view text);
bool matchesGlob(std::string_view text, const std::string& pattern);
bool matchesAnyGlob(std::string_view text, const Strings& patterns);
// "1 error", "2 errors".
std::string counted(std::size_t count, std::string_view noun);

// FNV-1a in hex. Snapshots and Event names hold it, so it must never change.
std::string stableHash(std::string_view text);

// The known word that `word` is most likely a slip for, if it is not known itself.
std::optional<std::string> nearMiss(std::string_view word, const Strings& known);

// The length of the well-formed UTF-8 character at the start of `text`, else 0.
std::size_t utf8Length(std::string_view text);
// Cuts to `limit` bytes on a character boundary, ending in "..." when something was lost.
std::string clip(std::string_view whole, std::size_t limit = 200);
// One line of valid UTF-8 with control and direction characters spelt out, safe on a terminal and in XML.
std::string printable(std::string_view text);
// The arguments of a command, or some of them, quoted for a POSIX shell. Every printed command gets its arguments here.
std::string shellCommand(const Strings& arguments);

}  // namespace preflight
