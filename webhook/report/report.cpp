#include "webhook/report/report.hpp"

namespace preflight::report {

std::size_t Report::count(rules::Severity severity) const {
  return static_cast<std::size_t>(
      std::ranges::count(entries, severity, [](const Entry& entry) { return entry.finding.severity; }));
}

bool Report::failed() const {
  return std::ranges::any_of(entries, [&](const Entry& entry) { return fails(entry.finding); });
}

std::string inert(std::string_view text) {
  return replaceAll(replaceAll(printable(text), "##[", "#\\u0023["), "##vso[", "#\\u0023vso[");
}

std::string prettyJson(const Json& json) {
  // A # can stand only within a string, where its escape means the same.
  return replaceAll(json.dump(2, ' ', true, Json::error_handler_t::replace), "##", "#\\u0023") + "\n";
}

std::string summaryOf(const rules::Finding& finding) {
  return inert(fmt::format("{}: {}. Fix: {}", finding.object.describe(), finding.message, finding.fix));
}

}  // namespace preflight::report
