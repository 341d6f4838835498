#include "sources/manifest/yaml_scalar.hpp"
#include "rules/base/json.hpp"

#include <charconv>
#include <cmath>

#include "rules/base/text.hpp"

namespace preflight::manifest {
namespace {

// Null if it is none.
Json integerOf(std::string_view digits, bool negative) {
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    const auto marker = lowercase(digits.substr(1, 1));
    base = marker == "x" ? 16 : (marker == "b" ? 2 : 8);
    digits.remove_prefix(isOneOf(marker, {"x", "b", "o"}) ? 2 : 1);
  }
  std::uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), magnitude, base);
  if (error != std::errc() || end != digits.data() + digits.size()) return nullptr;
  constexpr auto largest = static_cast<std::uint64_t>(std::numeric_limits<std::int64_t>::max());
  if (magnitude > largest) return negative ? Json() : Json(magnitude);
  return negative ? -static_cast<std::int64_t>(magnitude) : static_cast<std::int64_t>(magnitude);
}

Json floatOf(std::string_view digits, bool negative) {
  if (digits.empty() || (digits[0] != '.' && !isDigits(digits.substr(0, 1)))) return nullptr;
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size()) return nullptr;
  if (negative) value = -value;
  // kubectl goes through JSON text, where 535.0 becomes the integer 535.
  if (std::abs(value) < 9e18 && value == std::floor(value)) return static_cast<std::int64_t>(value);
  return value;
}

}  // namespace

Json resolvePlainScalar(std::string_view text) {
  if (text.size() <= 5) {
    if (isOneOf(text, {"", "~", "null", "Null", "NULL"})) return nullptr;
    if (isOneOf(text, {"y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"})) return true;
    if (isOneOf(text, {"n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"})) return false;
    if (isOneOf(text, {".nan", ".NaN", ".NAN"})) return std::numeric_limits<double>::quiet_NaN();
  }
  if (!contains("0123456789+-.", text.substr(0, 1))) return text;

  const bool negative = text[0] == '-';
  std::string digits(text.substr(negative || text[0] == '+' ? 1 : 0));
  if (isOneOf(digits, {".inf", ".Inf", ".INF"})) return std::numeric_limits<double>::infinity();
  if (text[0] != '.') std::erase(digits, '_');
  Json number = integerOf(digits, negative);
  if (number.is_null()) number = floatOf(digits, negative);
  return number.is_null() ? Json(text) : number;
}

}  // namespace preflight::manifest
