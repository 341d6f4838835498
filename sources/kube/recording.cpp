#include "sources/kube/recording.hpp"

#include "rules/base/secrets.hpp"
#include "rules/cluster/essentials.hpp"
#include "rules/cluster/withhold.hpp"

namespace preflight::kube {
namespace {

using rules::Kind;

constexpr std::string_view kLogVersion = "gpu-preflight/v1";

void keep(View from, Json& to, std::initializer_list<std::string_view> paths) {
  for (const auto path : paths) {
    if (from.at(path).present()) slotAt(to, path) = copyOf(from.at(path));
  }
}

Json recordOfPod(const rules::Catalog& catalog, View pod) {
  const bool operand = rules::standAloneProviderOf(catalog, pod) == nullptr &&
                       rules::operandRowOf(catalog.failureModel(), pod) != nullptr;
  Json record = rules::podShape(pod, operand);
  rules::withhold(catalog, record);
  if (const auto node = operand ? rules::nodeNameOf(pod) : pod.at("spec.nodeName").str(); !node.empty())
    record["spec"]["nodeName"] = node;
  keep(pod, record,
       {"metadata.name", "metadata.uid", "metadata.ownerReferences", "metadata.creationTimestamp",
        "metadata.deletionTimestamp", "status.phase", "status.reason", "status.message", "status.startTime",
        "status.conditions"});
  keep(pod, record, {"metadata.labels.pod-template-generation"});
  for (const auto* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const View status : pod["status"][list].items())
      keep(status, record["status"][list].emplace_back(), {"name", "ready", "restartCount", "state", "lastState"});
  }
  return record;
}

Json recordOf(const rules::Catalog& catalog, Kind kind, View object) {
  if (kind == Kind::Pod) return recordOfPod(catalog, object);
  Json record = rules::essentials(kind, object);
  if (kind == Kind::Event || kind == Kind::ResourceSlice || kind == Kind::NodeClaim) return record;
  if (record.is_null()) record = {{"apiVersion", rules::infoOf(kind).apiVersion}, {"kind", rules::infoOf(kind).name}};
  if (rules::standAloneProviderOf(catalog, object.at("spec.template")) != nullptr)
    record["spec"]["template"]["spec"] = rules::podShape(object.at("spec.template"), false)["spec"];
  record = withheld(catalog, std::move(record));
  keep(object, record,
       {"metadata.name", "metadata.namespace", "metadata.creationTimestamp", "metadata.deletionTimestamp"});
  if (kind == Kind::Node) {
    keep(object, record, {"spec.unschedulable", "status.capacity", "status.conditions"});
  } else {
    keep(object, record, {"status", "metadata.generation", "spec.updateStrategy.type"});
    if (const View generation = rules::annotationsOf(object)[rules::kTemplateGeneration]; generation.present())
      record["metadata"]["annotations"][rules::kTemplateGeneration] = copyOf(generation);
    for (const auto* label : {"app", "app.kubernetes.io/name", "app.kubernetes.io/managed-by"}) {
      const View value = rules::labelsOf(object.at("spec.template"))[label];
      if (value.present()) record["spec"]["template"]["metadata"]["labels"][label] = copyOf(value);
    }
  }
  return record;
}

// Messages and logs are free text, into which a program may have echoed a setting.
void hideInMessages(Json& value, const Strings& secrets) {
  if (View(value)["message"].isString()) value["message"] = hideSecrets(View(value)["message"].str(), secrets);
  if (!value.is_structured()) return;
  for (auto& part : value) hideInMessages(part, secrets);
}

}  // namespace

void Recording::add(Kind kind, View object) {
  objects_[{std::string(rules::infoOf(kind).name), std::string(rules::namespaceOf(object)),
            std::string(rules::nameOf(object))}] = dump(recordOf(catalog_, kind, object));
}

std::string Recording::finish(Survey survey, const rules::Observations& seen, const LogReader& logs, Time now) const {
  for (auto& [kind, objects] : survey.objects)
    std::erase_if(objects, [&](View object) { return objects_.contains(rules::ObjectName::of(object)); });
  survey.time = now;
  std::string more;
  for (const auto& [name, text] : objects_) {
    Json record = Json::parse(text);
    // Warnings about anything else may be listed with -A, and no diagnosis reads them.
    const View about = View(record)["involvedObject"];
    const rules::ObjectName subject{about["kind"].text(), about["namespace"].text(), about["name"].text()};
    if (name.kind == "Event" && subject.kind != "Node" && !seen.pods.contains(subject) && subject.ns != survey.ns &&
        !contains(View(record)["message"].str(), "nvidia"))
      continue;
    hideInMessages(record, seen.secrets);
    more += ",\n" + dump(record);
  }
  for (const auto& [name, text] : logs.answers()) {
    if (!text) continue;
    more += ",\n" + dump(Json{{"apiVersion", kLogVersion},
                              {"kind", "ContainerLog"},
                              {"metadata", {{"namespace", name.ns}, {"name", name.pod}}},
                              {"container", name.container},
                              {"previous", name.previous},
                              {"text", hideSecrets(rules::withoutEscapes(*text), seen.secrets)}});
  }
  std::string whole = toSnapshot(survey, catalog_, true);
  return whole.insert(whole.rfind("\n]"), more);
}

bool isContainerLog(View document) {
  return document["kind"].str() == "ContainerLog" && rules::groupOf(document["apiVersion"].str()) == "gpu-preflight";
}

void addContainerLog(View document, rules::Observations& seen) {
  if (document["apiVersion"].str() != kLogVersion) {
    throw std::runtime_error(fmt::format("is a ContainerLog of format {}, which needs a later gpu-preflight",
                                         clip(document["apiVersion"].str())));
  }
  if (rules::nameOf(document).empty() || !document["container"].isString() || !document["text"].isString() ||
      (document["previous"].present() && !document["previous"].isBoolean()))
    throw std::runtime_error(
        "a ContainerLog needs metadata.name, container and text as strings, and previous as true or false");
  seen.logs[{std::string(rules::namespaceOf(document)), std::string(rules::nameOf(document)),
             document["container"].text(), document["previous"].flag()}] = document["text"].str();
}

}  // namespace preflight::kube
