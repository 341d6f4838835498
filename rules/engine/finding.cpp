#include "rules/engine/finding.hpp"

#include "rules/objects/kind.hpp"

namespace preflight::rules {

ObjectName ObjectName::of(View object) {
  // A controller's pod has only a generateName when it is created.
  const auto name = nameOf(object).empty() ? object["metadata"]["generateName"].str() : nameOf(object);
  const auto kind = kindOf(object);
  const bool namespaced = !kind || infoOf(*kind).namespaced;
  return {std::string(object["kind"].str()), namespaced ? clip(namespaceOf(object), 253) : "", clip(name, 253)};
}

std::string ObjectName::describe() const {
  return fmt::format("{} {}{}{}", kind, ns, ns.empty() ? "" : "/", name);
}

void Finding::demote(std::string_view why) {
  severity = Severity::Warning;
  onlyAdvise();
  message += fmt::format(". Only a warning, because {}", why);
}

void Finding::onlyAdvise() {
  for (auto& candidate : candidates) candidate.unasked = false;
}

void sortErrorsFirst(Findings& findings) {
  if (!std::ranges::is_partitioned(findings, &Finding::isError))
    std::ranges::stable_partition(findings, &Finding::isError);
}

Json combinedPatch(const Findings& findings) {
  Json patch = Json::array();
  for (const auto& finding : findings) {
    for (const auto& operation : finding.patch) patch.push_back(operation);
  }
  return patch;
}

}  // namespace preflight::rules
