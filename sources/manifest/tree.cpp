#include "sources/manifest/tree.hpp"

#include <charconv>

#include "rules/base/text.hpp"

namespace preflight::manifest {
namespace {

// Keys may contain dots, so the longest one that fits wins; of repeated keys, the last.
const PositionTree* memberAt(const PositionTree& parent, std::string_view path) {
  const PositionTree* best = nullptr;
  for (const auto& part : parent.parts) {
    if (part.key.empty() || !path.starts_with(part.key)) continue;
    const auto rest = path.substr(part.key.size());
    if ((rest.empty() || rest[0] == '.' || rest[0] == '[') && (best == nullptr || part.key.size() >= best->key.size()))
      best = &part;
  }
  return best;
}

}  // namespace

SyntaxError SyntaxError::tooDeep(std::size_t line) {
  return {line, fmt::format("is nested more than {} levels deep", kDeepestNesting)};
}

std::pair<const PositionTree*, std::size_t> PositionTree::nearest(std::string_view path) const {
  const PositionTree* place = this;
  std::string_view rest = path;
  while (!rest.empty()) {
    if (rest.starts_with('[')) {
      std::size_t index = 0;
      const auto close = rest.find(']');
      const bool numeric = std::from_chars(rest.data() + 1, rest.data() + rest.size(), index).ec == std::errc();
      if (!numeric || close == std::string_view::npos || index >= place->parts.size()) break;
      place = &place->parts[index];
      rest.remove_prefix(close + 1);
    } else {
      const auto name = rest.substr(rest.starts_with('.') ? 1 : 0);
      const PositionTree* member = memberAt(*place, name);
      if (member == nullptr) break;
      place = member;
      rest = name.substr(member->key.size());
    }
  }
  return {place, path.size() - rest.size()};
}

}  // namespace preflight::manifest
