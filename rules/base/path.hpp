#pragma once

#include <charconv>
#include <functional>
#include <optional>

#include "rules/base/text.hpp"

namespace preflight {

// One step of a finding's path, such as "spec.toolkit.env[1].value": a key, or else an index.
struct PathStep {
  std::string_view key;
  std::optional<std::size_t> index;
};

// Takes the first step off a path. Keys may contain dots, so of those that the map has, the longest that fits wins.
template <typename Members, typename KeyOf>
PathStep takeStep(std::string_view& path, const Members& members, KeyOf keyOf) {
  if (path.starts_with('[')) {
    std::size_t index = 0;
    std::from_chars(path.data() + 1, path.data() + path.size(), index);
    path.remove_prefix(std::min(path.find(']'), path.size() - 1) + 1);
    return {.index = index};
  }
  if (path.starts_with('.')) path.remove_prefix(1);
  auto length = std::min(path.find_first_of(".[", 1), path.size());
  for (const auto& member : members) {
    const std::string_view key = std::invoke(keyOf, member);
    if (key.size() > length && isWithinPath(path, key)) length = key.size();
  }
  const auto key = path.substr(0, length);
  path.remove_prefix(length);
  return {key};
}

// "a.b" of "a" and "b", and "b" of "" and "b".
inline std::string joinPath(std::string_view path, std::string_view key) {
  return std::string(path).append(path.empty() ? "" : ".").append(key);
}

}  // namespace preflight
