#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace preflight {

// Up to four dotted numbers. Not semver: drivers are named like 550.90.07.
struct Version {
  std::array<std::uint32_t, 4> parts{};
  // How many were written; 0 means unknown.
  std::size_t count = 0;

  constexpr Version() = default;
  constexpr Version(std::uint32_t major, std::uint32_t minor, std::uint32_t patch = 0)
      : parts{major, minor, patch, 0}, count(3) {}

  // Reads the leading numbers of "v1.17.8-ubuntu20.04"; anything else gives an unknown version.
  static Version parse(std::string_view text);

  bool known() const { return count > 0; }
  std::uint32_t branch() const { return parts[0]; }
  std::string str() const;

  bool operator==(const Version& other) const { return parts == other.parts; }
  std::strong_ordering operator<=>(const Version& other) const { return parts <=> other.parts; }
};

// Bounds such as ">=1.17 <1.18 || =2.0.1". An unknown version is in no range.
class VersionRange {
 public:
  // In the catalog each bound has a relation, and 1.17 means 1.17.0. In Helm's constraints, such as "~25.3" and
  // "23.3 - 23.6", a number that is left out matches any.
  enum class Syntax { Catalog, Helm };

  static std::optional<VersionRange> parse(std::string_view text, Syntax syntax = Syntax::Catalog);
  bool contains(const Version& version) const;

 private:
  // The versions from `first` up to, but without, `end`; and on which sides of those the bound holds.
  struct Bound {
    Version first;
    Version end;
    bool below = false;
    bool within = false;
    bool above = false;
  };
  static std::optional<Bound> parseBound(std::string_view relation, std::string_view number, Syntax syntax);

  std::vector<std::vector<Bound>> alternatives_;
};

}  // namespace preflight
