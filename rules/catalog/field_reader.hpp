#pragma once

#include "rules/catalog/catalog.hpp"

namespace preflight::rules {

// Reads one value of a catalog file strictly. Every fault is a CatalogError that carries the value's path.
class Field {
 public:
  Field(View value, std::string path) : value_(value), path_(std::move(path)) {}

  Field operator[](std::string_view key) const;
  // Demands a map with no other keys: a misspelt condition would otherwise always hold.
  void only(std::initializer_list<std::string_view> keys) const;
  [[noreturn]] void fail(std::string_view what) const;

  bool present() const { return value_.present(); }
  View view() const { return value_; }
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

  template <typename Row, typename Read>
  std::vector<Row> list(const Read& read) const {
    if (present() && !value_.isArray()) fail("must be a list");
    std::vector<Row> rows;
    for (const View item : value_.items()) {
      rows.push_back(std::invoke(read, Field(item, fmt::format("{}[{}]", path_, rows.size()))));
    }
    return rows;
  }

  template <typename Map, typename Read>
  Map map(const Read& read) const {
    if (present() && !value_.isObject()) fail("must be a map");
    Map entries;
    for (const auto& entry : value_.entries()) entries.emplace(entry.first, std::invoke(read, (*this)[entry.first]));
    return entries;
  }

 private:
  View value_;
  std::string path_;
};

}  // namespace preflight::rules
