#include "rules/base/secrets.hpp"
#include "rules/cluster/withhold.hpp"
#include "rules/predict/config_maps.hpp"
#include "sources/kube/survey.hpp"
#include "sources/manifest/yaml.hpp"

namespace preflight::kube {
namespace {

constexpr std::string_view kSnapshotVersion = "gpu-preflight/v1";

// The settings that rules parse. A ConfigMap may have other entries beside them.
void withholdOtherEntries(Json& map) {
  if (!View(map)["data"].isObject()) return;
  for (auto& entry : map["data"]) {
    const auto text = View(entry).str();
    if (!rules::isGpuSetting(text) && !text.empty()) entry = kWithheld;
  }
}

}  // namespace

Json snapshotHeader(const Survey& survey) {
  Json header = {{"apiVersion", kSnapshotVersion},
                 {"kind", "Snapshot"},
                 {"operatorNamespace", survey.ns},
                 {"otherConfigMaps", survey.otherConfigMaps}};
  for (const auto& [kind, why] : survey.unreadable) header["unreadable"][std::string(rules::infoOf(kind).name)] = why;
  if (survey.autoscaled) header["autoscaled"] = true;
  if (survey.time) header["time"] = formatTime(*survey.time);
  if (survey.time) header["allPods"] = survey.allPods;
  return header;
}

Json withheld(const rules::Catalog& catalog, Json object) {
  // The other kinds are cut down to fields that hold no free text.
  if (rules::groupOf(View(object)["apiVersion"].str()) == "nvidia.com") rules::withhold(catalog, object);
  if (rules::kindOf(object) == rules::Kind::ConfigMap) withholdOtherEntries(object);
  return object;
}

bool isSnapshotHeader(View document) {
  return document["kind"].str() == "Snapshot" && rules::groupOf(document["apiVersion"].str()) == "gpu-preflight";
}

void applySnapshotHeader(View header, rules::StateBuilder& builder) {
  if (header["apiVersion"].str() != kSnapshotVersion) {
    throw std::runtime_error(
        fmt::format("is a snapshot of format {}, which needs a later gpu-preflight", clip(header["apiVersion"].str())));
  }
  builder.limitTo(header["operatorNamespace"].text());
  for (const View hash : header["otherConfigMaps"].items()) {
    builder.put(rules::Kind::ConfigMap,
                Json{{"metadata", {{"name", hash.text()}, {"namespace", header["operatorNamespace"].text()}}}});
  }
  if (header["autoscaled"].flag())
    builder.put(rules::Kind::ConfigMap,
                Json{{"metadata", {{"name", rules::kAutoscalerStatus}, {"namespace", "kube-system"}}}});
  for (const auto& info : rules::kKinds) {
    if (const View why = header["unreadable"][info.name]; why.present()) builder.markUnknown(info.id, clip(why.str()));
  }
}

rules::StateBuilder Survey::toState(const rules::Catalog& catalog) const {
  rules::StateBuilder builder(catalog, "were not read from the cluster");
  applySnapshotHeader(snapshotHeader(*this), builder);
  for (const auto& [kind, list] : objects) {
    builder.markKnown(kind);
    for (const auto& object : list) builder.put(kind, object);
  }
  return builder;
}

std::string toSnapshot(const Survey& survey, const rules::Catalog& catalog, bool asJson) {
  const Json header = snapshotHeader(survey);
  std::string text =
      asJson ? "{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [\n" + dump(header)
             : "# Cluster facts for gpu-preflight check --cluster. Renew them with gpu-preflight snapshot.\n" +
                   manifest::toYaml(header);
  for (const auto& [kind, objects] : survey.objects) {
    const auto& info = rules::infoOf(kind);
    // A typed list says that its kind is known, even when it is empty.
    text += asJson ? fmt::format(",\n{{\"apiVersion\": \"{}\", \"kind\": \"{}List\", \"items\": []}}", info.apiVersion,
                                 info.name)
                   : fmt::format("---\napiVersion: {}\nkind: {}List\nitems:{}\n", info.apiVersion, info.name,
                                 objects.empty() ? " []" : "");
    for (const auto& object : objects) {
      const Json shown = withheld(catalog, object);
      text += asJson ? ",\n" + dump(shown) : manifest::toYaml(Json::array({shown}));
    }
  }
  return asJson ? text + "\n]}\n" : text;
}

}  // namespace preflight::kube
