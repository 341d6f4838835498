#include "rules/base/secrets.hpp"
#include "webhook/kube/survey.hpp"
#include "webhook/manifest/yaml.hpp"

namespace preflight::kube {
namespace {

constexpr std::string_view kSnapshotVersion = "gpu-preflight/v1";

Json snapshotHeader(const Survey& survey) {
  Json header = {{"apiVersion", kSnapshotVersion},
                 {"kind", "Snapshot"},
                 {"operatorNamespace", survey.space},
                 {"otherConfigMaps", survey.otherConfigMaps}};
  for (const auto& [kind, why] : survey.unreadable) header["unreadable"][std::string(rules::infoOf(kind).name)] = why;
  return header;
}

// A policy's variables may hold a proxy's password or a licence token. No rule reads those, and this file is committed.
void withholdSecrets(Json& value) {
  const auto name = View(value)["name"].str();
  const View given = View(value)["value"];
  if (given.present() && (isSecretName(name) || contains(lowercase(name), "proxy") || holdsSecret(given))) {
    value["value"] = kWithheld;
  }
  if (!value.is_structured()) return;
  for (auto& part : value) withholdSecrets(part);
}

}  // namespace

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

std::string toSnapshot(const Survey& survey) {
  std::string text = "# Cluster facts for gpu-preflight check --cluster. Renew them with gpu-preflight snapshot.\n";
  text += manifest::toYaml(snapshotHeader(survey));
  for (const auto& [kind, objects] : survey.objects) {
    const auto& info = rules::infoOf(kind);
    // A typed list says that its kind is known, even when it is empty.
    text += fmt::format("---\napiVersion: {}\nkind: {}List\nitems:{}\n", info.apiVersion, info.name,
                        objects.empty() ? " []" : "");
    for (const auto& object : objects) {
      Json item = Json::array({object});
      if (rules::groupOf(info.apiVersion) == "nvidia.com") withholdSecrets(item);
      text += manifest::toYaml(item);
    }
  }
  return text;
}

}  // namespace preflight::kube
