#include "rules/base/version.hpp"

#include <charconv>

#include "rules/base/text.hpp"

namespace preflight {

Version Version::parse(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  Version version;
  while (version.count < version.parts.size() && !text.empty()) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), version.parts[version.count]);
    if (error != std::errc()) break;
    ++version.count;
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    if (!text.starts_with('.')) break;
    text.remove_prefix(1);
  }
  // A commit hash that happens to start with a digit is no version.
  const bool runsOn = version.count == 1 && !text.empty() && text.front() != '-';
  return runsOn ? Version() : version;
}

std::string Version::str() const {
  Strings numbers;
  for (std::size_t i = 0; i < count; ++i) numbers.push_back(std::to_string(parts[i]));
  return join(numbers, ".");
}

std::optional<VersionRange> VersionRange::parse(std::string_view text) {
  VersionRange range;
  for (const auto alternative : split(text, '|')) {
    auto& bounds = range.alternatives_.emplace_back();
    for (const auto term : split(alternative, ' ')) {
      const auto relation = term.substr(0, term.find_first_not_of("<=>"));
      const auto version = Version::parse(term.substr(relation.size()));
      if (!version.known() || !isOneOf(relation, {"<", "<=", "=", ">=", ">"})) return std::nullopt;
      bounds.push_back({version, relation.starts_with('<'), relation.ends_with('='), relation.starts_with('>')});
    }
  }
  if (range.alternatives_.empty()) return std::nullopt;
  return range;
}

bool VersionRange::contains(const Version& version) const {
  const auto holds = [&](const Bound& bound) {
    return version < bound.version ? bound.below : version == bound.version ? bound.equal : bound.above;
  };
  return version.known() &&
         std::ranges::any_of(alternatives_, [&](const auto& bounds) { return std::ranges::all_of(bounds, holds); });
}

}  // namespace preflight
