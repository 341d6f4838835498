#include "rules/catalog/field_reader.hpp"

namespace preflight::rules {

Field Field::operator[](std::string_view key) const {
  return {value_[key], path_.empty() ? std::string(key) : std::string(path_).append(".").append(key)};
}

void Field::only(std::initializer_list<std::string_view> keys) const {
  if (!value_.isObject()) fail("must be a map");
  for (const auto& entry : value_.entries()) {
    if (!isOneOf(entry.first, keys)) (*this)[entry.first].fail(fmt::format("is not one of {}", join(keys)));
  }
}

void Field::fail(std::string_view what) const {
  throw CatalogError(path_, fmt::format("{} {}", path_.empty() ? "a catalog" : clip(path_), what));
}

std::string Field::text() const {
  if (!value_.isString()) fail(present() ? "must be a string" : "is required");
  return std::string(value_.str());
}

std::string Field::choice(std::initializer_list<std::string_view> choices) const {
  auto chosen = textOrEmpty();
  if (!isOneOf(chosen, choices)) fail(fmt::format("must be one of '{}'", join(choices, "', '")));
  return chosen;
}

bool Field::flag() const {
  if (present() && !value_.isBoolean()) fail("must be true or false");
  return value_.flag();
}

Version Field::version() const {
  const auto parsed = Version::parse(text());
  if (!parsed.known()) fail("must be a version");
  return parsed;
}

VersionRange Field::range() const {
  auto parsed = VersionRange::parse(text());
  if (!parsed) fail("must be a range such as \">=1.17 <1.18 || =2.0.1\"");
  return std::move(*parsed);
}

std::optional<VersionRange> Field::optionalRange() const {
  return present() ? std::optional(range()) : std::nullopt;
}

Confidence Field::confidence() const {
  if ((*this)["source"].text().empty()) (*this)["source"].fail("is required");
  const auto level = (*this)["confidence"].choice({"high", "medium", "low"});
  return level == "high" ? Confidence::High : level == "medium" ? Confidence::Medium : Confidence::Low;
}

}  // namespace preflight::rules
