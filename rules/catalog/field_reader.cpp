#include "rules/catalog/field_reader.hpp"

namespace preflight::rules {

Field Field::operator[](std::string_view key) const {
  if (present() && !value_.isObject()) fail("must be a map");
  allow({key});
  return {value_[key], joinPath(path_, key)};
}

void Field::allow(std::initializer_list<std::string_view> keys) const {
  for (const auto key : keys) {
    if (!has(asked_, key)) asked_.emplace_back(key);
  }
}

void Field::refuseUnreadKeys() const {
  // Otherwise it was taken whole, as Helm values are.
  if (asked_.empty()) return;
  for (const auto& [key, value] : value_.entries()) {
    if (!has(asked_, key)) Field(value, joinPath(path_, key)).fail(fmt::format("is not one of {}", join(asked_)));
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
