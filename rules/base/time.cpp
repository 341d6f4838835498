#include "rules/base/time.hpp"

#include <array>
#include <ctime>

namespace preflight {

std::optional<Time> parseTime(std::string_view text) {
  const std::string terminated(text);
  std::tm fields{};
  const char* rest = strptime(terminated.c_str(), "%Y-%m-%d", &fields);
  if (rest != nullptr && *rest != '\0') {
    rest = strptime(rest, "T%H:%M:%S", &fields);
    if (rest == nullptr) return std::nullopt;
    while (*rest == '.' || (*rest >= '0' && *rest <= '9')) ++rest;
    rest = strptime(rest, "%z", &fields);
  }
  if (rest == nullptr || *rest != '\0') return std::nullopt;
  const auto offset = fields.tm_gmtoff;
  return Time(std::chrono::seconds(timegm(&fields) - offset));
}

std::string formatTime(Time time) {
  const std::time_t seconds = time.time_since_epoch().count();
  std::tm fields{};
  gmtime_r(&seconds, &fields);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &fields)};
}

std::string formatDate(Time time) {
  return formatTime(time).substr(0, 10);
}

}  // namespace preflight
