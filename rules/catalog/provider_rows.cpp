#include "rules/catalog/provider_rows.hpp"

#include "rules/base/image.hpp"
#include "rules/catalog/field_reader.hpp"

namespace preflight::rules {
namespace {

Provider readProvider(const Field& row) {
  row.allow({"source"});
  const auto role = row["role"].choice({"plugin", "dra", "helper"});
  using enum Provider::Role;
  return {row["name"].text(),          role == "plugin" ? Plugin : (role == "dra" ? Dra : Helper),
          row["containers"].texts(),   row["images"].texts(),
          row["bringsRuntime"].flag(), row["toSelect"].textOrEmpty()};
}

NodeImage readNodeImage(const Field& row) {
  row.allow({"source"});
  return {row["osImage"].textOrEmpty(), row["label"].textOrEmpty(), row["showsGpu"].flag(),
          row["pluginOnHost"].flag(),   row["bringsPlugin"].flag(), row["fix"].text()};
}

NodeClassImage readNodeClassImage(const Field& row) {
  row.allow({"source"});
  return {row["kind"].text(), row["images"].texts(), row["osImage"].textOrEmpty(), row["handler"].textOrEmpty()};
}

std::map<std::string, std::int64_t> readCounts(const Field& counts) {
  return counts.map<std::map<std::string, std::int64_t>>(
      [](const Field& count) { return count.view().integer().value_or(0); });
}

using InstanceTypes = decltype(ProviderRows::instanceTypes);

InstanceTypes readInstanceFamily(const Field& row) {
  row.confidence();
  InstanceTypes types;
  for (const auto& [name, gpus] : readCounts(row["gpus"]))
    types[name] = {gpus, row["model"].textOrEmpty(), row["family"].textOrEmpty(), row["karpenterName"].textOrEmpty(),
                   row["cpu"].textOrEmpty()};
  return types;
}

std::map<Version, std::uint32_t> readCudaDrivers(const Field& section) {
  section.allow({"source"});
  std::map<Version, std::uint32_t> branches;
  for (const auto& [cuda, branch] : readCounts(section["branches"]))
    branches[Version::parse(cuda)] = static_cast<std::uint32_t>(branch);
  return branches;
}

}  // namespace

const Provider* ProviderRows::providerOf(View pod) const {
  for (const View container : pod.at("spec.containers").items()) {
    for (const auto& row : providers) {
      if (!matchesAnyGlob(container["name"].str(), row.containers)) continue;
      const std::string path = ImageReference::parse(container["image"].str()).path;
      if (matchesAnyGlob(path.substr(path.rfind('/') + 1), row.images)) return &row;
    }
  }
  return nullptr;
}

const InstanceType* ProviderRows::instanceType(std::string_view name) const {
  const auto found = instanceTypes.find(replaceAll(replaceAll(lowercase(name), "_promo", ""), "-nolssd", ""));
  return found != instanceTypes.end() ? &found->second : nullptr;
}

ProviderRows readProviderRows(const Field& catalog) {
  ProviderRows rows{.providers = catalog["providers"].list<Provider>(readProvider),
                    .nodeImages = catalog["nodeImages"].list<NodeImage>(readNodeImage),
                    .otherResources = catalog["otherGpuResources"].texts(),
                    .schedulerResources = catalog["schedulerResources"].texts(),
                    .poolLabels = catalog["poolLabels"].texts(),
                    .nodeClasses = catalog["nodeClasses"].list<NodeClassImage>(readNodeClassImage),
                    .gpuTypeNames = catalog["gpuTypeNames"].texts(),
                    .otherVendorTypeNames = catalog["otherVendorTypeNames"].texts(),
                    .cudaDrivers = catalog["cudaDrivers"].as(readCudaDrivers)};
  for (auto& family : catalog["instanceTypes"].list<InstanceTypes>(readInstanceFamily))
    rows.instanceTypes.merge(family);
  return rows;
}

}  // namespace preflight::rules
