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
  return {row["osImage"].textOrEmpty(), row["label"].textOrEmpty(), row["showsGpu"].flag(), row["pluginOnHost"].flag(),
          row["fix"].text()};
}

using GpuCounts = decltype(ProviderRows::gpusByInstanceType);

GpuCounts readInstanceFamily(const Field& row) {
  row.confidence();
  return row["gpus"].map<GpuCounts>([](const Field& count) { return count.view().integer().value_or(0); });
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

std::int64_t ProviderRows::gpusOf(std::string_view instanceType) const {
  const auto found =
      gpusByInstanceType.find(replaceAll(replaceAll(lowercase(instanceType), "_promo", ""), "-nolssd", ""));
  return found != gpusByInstanceType.end() ? found->second : 0;
}

ProviderRows readProviderRows(const Field& catalog) {
  ProviderRows rows{catalog["providers"].list<Provider>(readProvider),
                    catalog["nodeImages"].list<NodeImage>(readNodeImage), catalog["otherGpuResources"].texts()};
  for (auto& family : catalog["instanceTypes"].list<GpuCounts>(readInstanceFamily))
    rows.gpusByInstanceType.merge(family);
  return rows;
}

}  // namespace preflight::rules
