#include "rules/install/install.hpp"

namespace preflight::rules {

bool isUnknown(const UnknownValues& unknown, std::string_view key) {
  return std::ranges::any_of(unknown, [&](const UnknownValue& value) {
    // A list is known enough if only something within one of its items is not.
    const bool inside = !key.empty() && isWithinPath(value.key, key) && !contains(value.key.substr(key.size()), "[");
    return (value.key.empty() || isWithinPath(key, value.key) || inside) &&
           std::ranges::none_of(value.setLater, [&](const std::string& later) { return isWithinPath(key, later); });
  });
}

void replacePlaceholders(Install& install) {
  if (install.unknown.empty()) return;
  const Chart chart(*install.chart, install.release.known() ? install.release : install.chart->releases.back());
  const Json defaults = chart.defaults();
  Json& values = install.values;
  for (const auto& unknown : install.unknown) {
    // In a list it stays as written, because a fix repeats the list.
    const Json::json_pointer pointer(unknown.pointer);
    if (pointer.empty() || contains(unknown.key, "[") || !values.contains(pointer) || !values[pointer].is_string())
      continue;
    values[pointer] = kStandIn;
    const View stock = View(defaults).at(unknown.key);
    Json& parent = values[pointer.parent_pointer()];
    if (stock.present() && (!stock.isString() || !stock.str().empty()) && parent.is_object())
      parent.erase(pointer.back());
  }
}

}  // namespace preflight::rules
