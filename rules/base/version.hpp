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
  static std::optional<VersionRange> parse(std::string_view text);
  bool contains(const Version& version) const;

 private:
  struct Bound {
    Version version;
    bool below = false;
    bool equal = false;
    bool above = false;
  };
  std::vector<std::vector<Bound>> alternatives_;
};

}  // namespace preflight
