#include "sources/manifest/tree.hpp"

#include "rules/base/path.hpp"

namespace preflight::manifest {

SyntaxError SyntaxError::tooDeep(std::size_t line) {
  return {line, fmt::format("is nested more than {} levels deep", kDeepestNesting), Kind::TooDeep};
}

const PositionTree* PositionTree::member(std::string_view name) const {
  const auto found = std::ranges::find(parts.rbegin(), parts.rend(), name, &PositionTree::key);
  return found != parts.rend() ? &*found : nullptr;
}

const PositionTree& PositionTree::nearest(std::string_view path) const {
  if (path.empty()) return *this;
  const PathStep step = takeStep(path, parts, &PositionTree::key);
  const PositionTree* part = step.index ? item(*step.index) : member(step.key);
  return part != nullptr ? part->nearest(path) : *this;
}

}  // namespace preflight::manifest
