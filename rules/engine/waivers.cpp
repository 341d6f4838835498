#include "rules/engine/waivers.hpp"

namespace preflight::rules {

RuleIds waiversIn(View annotations) {
  RuleIds rules;
  for (const auto rule : split(annotations[kIgnoreAnnotation].str(), ',')) rules.emplace(rule);
  return rules;
}

RuleIds waiversOf(View object) {
  RuleIds rules = waiversIn(annotationsOf(object));
  const auto kind = kindOf(object);
  if (kind == Kind::ClusterPolicy || kind == Kind::GpuCluster)
    rules.merge(waiversIn(object.at("spec.daemonsets.annotations")));
  if (kind == Kind::NvidiaDriver) rules.merge(waiversIn(object.at("spec.annotations")));
  rules.merge(waiversIn(annotationsOf(podTemplateOf(object).pod)));
  return rules;
}

RuleIds effectiveWaivers(const Context& context) {
  RuleIds rules = context.configuration().ignored;
  rules.merge(waiversOf(context.object()));
  // An update may drop the annotation that was set for it.
  rules.merge(waiversIn(annotationsOf(context.runningObject())));

  if (!has(std::array{Subject::OperatorPod, Subject::Stack, Subject::HelmValues}, context.subject())) return rules;

  rules.merge(waiversOf(context.policy().object()));
  const View labels = labelsOf(context.object());
  if (!labels["nvidia.com/node.os-version"].present()) return rules;
  // An NVIDIADriver's pod names its owner only from v26.7.0. Before that, any of them may be it.
  const auto owner = context.object().at("spec.nodeSelector")["nvidia.com/gpu-operator.driver.owner"].str();
  for (const auto& [key, driver] : context.objects(Kind::NvidiaDriver)) {
    if (owner.empty() || owner == nameOf(driver.view())) rules.merge(waiversOf(driver.view()));
  }
  return rules;
}

}  // namespace preflight::rules
