#include "rules/install/judge.hpp"

#include "rules/install/unknowns.hpp"

namespace preflight::rules {

std::shared_ptr<const WhatIf> judgeInstall(std::optional<Install> install, const Manifests& manifests,
                                           const Environment& environment, const Scope& scope) {
  FindingFilter filter = filterOfUnknowns(install, manifests, environment, scope);
  auto judged =
      std::make_shared<const WhatIf>(environment, scope, manifests.documents, std::move(install), std::move(filter));
  if (judged->install() == nullptr || scope.skipped == nullptr) return judged;

  for (const auto& key : judged->install()->unrenderedKeys) {
    scope.skipped->insert({.reason = key + " holds template code or several documents, which only Helm can render",
                           .gap = Skipped::Gap::Part,
                           .fix = "give the chart with --chart"});
  }
  if (!judged->install()->hasObjects && judged->install()->source != Install::Source::Manifests)
    scope.skipped->insert(
        {.reason = "the chart does not render, so it has no objects to judge", .gap = Skipped::Gap::Part});
  return judged;
}

}  // namespace preflight::rules
