#include "rules/base/version.hpp"

#include <charconv>
#include <utility>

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

std::optional<VersionRange::Bound> VersionRange::parseBound(std::string_view relation, std::string_view number,
                                                            Syntax syntax) {
  const bool helm = syntax == Syntax::Helm;
  const auto wildcard = helm ? number.find_first_of("*xX") : std::string_view::npos;
  if (wildcard == 0) return Bound{.above = true};
  const auto first = Version::parse(number.substr(0, wildcard));
  if (!first.known() || (!helm && !isOneOf(relation, {"<", "<=", "=", ">=", ">"}))) return std::nullopt;

  std::size_t fixedParts = helm ? std::min<std::size_t>(first.count, 3) : first.parts.size();
  if (relation.starts_with('~')) fixedParts = std::min<std::size_t>(fixedParts, 2);
  if (relation == "^") fixedParts = 1;
  Version end = first;
  ++end.parts.at(fixedParts - 1);
  std::fill(end.parts.begin() + static_cast<std::ptrdiff_t>(fixedParts), end.parts.end(), 0);
  return Bound{first, end, isOneOf(relation, {"<", "<=", "=<", "!="}), !isOneOf(relation, {"<", ">", "!="}),
               isOneOf(relation, {">", ">=", "=>", "!="})};
}

std::optional<VersionRange> VersionRange::parse(std::string_view text, Syntax syntax) {
  VersionRange range;
  for (const auto alternative : split(text, '|')) {
    std::string terms = replaceAll(std::string(alternative), ",", " ");
    if (terms.find(" - ") != std::string::npos) terms = ">=" + replaceAll(terms, " - ", " <=");
    auto& bounds = range.alternatives_.emplace_back();
    // A blank may follow a relation.
    std::string relation;
    for (const auto term : split(terms, ' ')) {
      const auto number = std::min(term.find_first_not_of("<=>!~^"), term.size());
      relation += term.substr(0, number);
      if (number == term.size()) continue;
      const auto bound = parseBound(std::exchange(relation, ""), term.substr(number), syntax);
      if (!bound) return std::nullopt;
      bounds.push_back(*bound);
    }
    if (bounds.empty() || !relation.empty()) return std::nullopt;
  }
  if (range.alternatives_.empty()) return std::nullopt;
  return range;
}

bool VersionRange::contains(const Version& version) const {
  const auto holds = [&](const Bound& bound) {
    return version < bound.first ? bound.below : (version < bound.end ? bound.within : bound.above);
  };
  return version.known() &&
         std::ranges::any_of(alternatives_, [&](const auto& bounds) { return std::ranges::all_of(bounds, holds); });
}

}  // namespace preflight
