#pragma once

#include "rules/base/path.hpp"
#include "rules/catalog/catalog.hpp"

namespace preflight::rules {

// Reads one value of a catalog file strictly. Every fault is a CatalogError that carries the value's path.
class Field {
 public:
  Field(View value, std::string path) : value_(value), path_(std::move(path)) {}

  Field operator[](std::string_view key) const;
  // Accepts keys that are only there for people, such as a row's source.
  void allow(std::initializer_list<std::string_view> keys) const;
  [[noreturn]] void fail(std::string_view what) const;

  bool present() const { return value_.present(); }
  View view() const { return value_; }
  const std::string& path() const { return path_; }
  std::string text() const;
  std::string textOrEmpty() const { return present() ? text() : std::string(); }
  std::string choice(std::initializer_list<std::string_view> choices) const;
  bool flag() const;
  Version version() const;
  VersionRange range() const;
  std::optional<VersionRange> optionalRange() const;
  Strings texts() const { return list<std::string>(&Field::text); }
  // Also demands the row's source.
  Confidence confidence() const;

  // Runs `read`, then refuses each key that it did not ask for: a misspelt condition would otherwise always hold.
  template <typename Read>
  auto as(const Read& read) const {
    auto row = std::invoke(read, *this);
    refuseUnreadKeys();
    return row;
  }

  template <typename Row, typename Read>
  std::vector<Row> list(const Read& read) const {
    if (present() && !value_.isArray()) fail("must be a list");
    std::vector<Row> rows;
    for (const View item : value_.items()) {
      rows.push_back(Field(item, fmt::format("{}[{}]", path_, rows.size())).as(read));
    }
    return rows;
  }

  template <typename Map, typename Read>
  Map map(const Read& read) const {
    if (present() && !value_.isObject()) fail("must be a map");
    Map entries;
    for (const auto& entry : value_.entries())
      entries.emplace(entry.first, Field(entry.second, joinPath(path_, entry.first)).as(read));
    return entries;
  }

 private:
  void refuseUnreadKeys() const;

  View value_;
  std::string path_;
  mutable Strings asked_;
};

}  // namespace preflight::rules
