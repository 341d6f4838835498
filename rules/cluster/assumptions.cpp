#include "rules/cluster/assumptions.hpp"

namespace preflight::rules {
namespace {

constexpr auto kAssumableFacts =
    std::to_array<std::string_view>({"host-driver", "os", "kernel", "containerd", "kubernetes", "gpu"});

// What the value should have been, if it is wrong.
std::string expectedOf(std::string_view fact, std::string_view value, const Catalog& catalog) {
  if (fact == "host-driver") return isOneOf(value, {"yes", "no"}) ? "" : "yes or no";
  if (fact == "os") {
    const auto os = OperatingSystem::fromTag(value);
    return os && !os->version.empty() ? "" : "a system such as ubuntu24.04 or rhel9.6";
  }
  if (fact != "gpu") return Version::parse(value).count >= 2 ? "" : "a version with a dot in it";
  Strings families;
  for (const auto& [family, models] : catalog.upgrades.gpuModels) families.push_back(family);
  return architectureOf(value, catalog).empty() ? "a model such as V100, or one of " + join(families) : "";
}

// KEY=VALUE, KEY!=VALUE, and a node's name or a label's key, with commas between.
bool isSelected(std::string_view selector, View node) {
  return std::ranges::all_of(split(selector, ','), [&](std::string_view term) {
    const auto sign = term.find_first_of("!=");
    const View label = labelsOf(node)[term.substr(0, sign)];
    if (sign == std::string_view::npos) return label.present() || nameOf(node) == term;
    return (label.present() && label.text() == term.substr(term.rfind('=') + 1)) == (term[sign] == '=');
  });
}

// What a node has done as it is says nothing of how it would fare.
void forgetThatItWorks(Json& node) {
  Json& labels = node["metadata"]["labels"];
  if (labels.is_object()) {
    std::erase_if(labels.get_ref<Json::object_t&>(),
                  [](const auto& label) { return label.first.starts_with("nvidia.com/cuda."); });
  }
  for (auto& amount : node["status"]["allocatable"]) amount = "0";
}

void forgetGpus(Host& host) {
  host.families.clear();
  host.facts.erase("gpuOnBus");
}

void takeDriver(Host& host) {
  host.probed = true;
  host.facts["hostDriver"] = "none";
  host.facts.erase("module");
  host.smi.clear();
  host.libraries.clear();
  host.moduleVersion.clear();
}

void giveDriver(Host& host) {
  takeDriver(host);
  host.facts["hostDriver"] = "working";
  host.facts["module"] = "host";
  host.smi["/usr/bin"] = "program";
}

}  // namespace

Assumptions::Assumptions(const Strings& texts, const Catalog& catalog) : catalog_(&catalog) {
  for (const auto& text : texts) {
    const auto colon = text.find(':');
    const auto pair = std::string_view(text).substr(colon + 1);
    const auto sign = std::min(pair.find('='), pair.size());
    Assumption assumption{text, colon == std::string::npos ? "" : text.substr(0, colon),
                          std::string(pair.substr(0, sign)), std::string(pair.substr(std::min(sign + 1, pair.size())))};
    if (!has(kAssumableFacts, assumption.fact)) {
      throw std::invalid_argument(fmt::format("knows no fact \"{}\"; it takes [SELECTOR:]FACT=VALUE, for {}",
                                              clip(assumption.fact), join(kAssumableFacts)));
    }
    if (const auto expected = expectedOf(assumption.fact, assumption.value, catalog); !expected.empty())
      throw std::invalid_argument(
          fmt::format("{} takes {}, not \"{}\"", assumption.fact, expected, clip(assumption.value)));
    all_.push_back(std::move(assumption));
  }
}

void Assumptions::change(const Assumption& assumption, Json& node) const {
  const auto& [text, selector, fact, value, matched] = assumption;
  const bool scanned = NodeProfile::of(node, *catalog_).scannedByNfd;
  Json& labels = node["metadata"]["labels"];
  Json& info = node["status"]["nodeInfo"];
  const auto setFeature = [&](const std::string& name, const std::string& to) {
    if (scanned) labels["feature.node.kubernetes.io/" + name] = to;
  };
  if (fact == "os") {
    const OperatingSystem os = OperatingSystem::fromTag(value).value_or(OperatingSystem());
    info["osImage"] = os.image();
    setFeature("system-os_release.ID", os.id);
    setFeature("system-os_release.VERSION_ID", os.version);
    setFeature("system-os_release.VERSION_ID.major", os.major());
  } else if (fact == "kernel") {
    info["kernelVersion"] = value;
    setFeature("kernel-version.full", value);
  } else if (fact == "gpu") {
    labels["nvidia.com/gpu.family"] = architectureOf(value, *catalog_);
    labels["nvidia.com/gpu.product"] = value;
    labels["nvidia.com/gpu.present"] = "true";
    labels.erase("nvidia.com/gpu.compute.major");
    setFeature("pci-10de.present", "true");
  } else if (fact != "host-driver") {
    // What follows the numbers tells the distribution.
    Json& field = info[fact == "kubernetes" ? "kubeletVersion" : "containerRuntimeVersion"];
    const std::string was = View(field).text();
    field = fmt::format("{}{}{}", fact == "kubernetes" ? "v" : "containerd://", Version::parse(value).str(),
                        was.substr(std::min(was.find_first_of("+-", was.find('.')), was.size())));
  }
}

void Assumptions::put(View node, StateBuilder& builder) {
  Json assumed = copyOf(node);
  const auto isMap = [&](const char* path) { return node.at(path).isObject() || !node.at(path).present(); };
  const bool wellFormed =
      std::ranges::all_of(std::array{"metadata", "metadata.labels", "status", "status.nodeInfo"}, isMap);
  for (auto& assumption : all_) {
    if (!wellFormed || !isSelected(assumption.selector, node)) continue;
    // Nobody means to put a GPU into every node that is known to have none.
    if (assumption.fact == "gpu" && assumption.selector.empty()) {
      const auto profile = NodeProfile::of(node, *catalog_);
      if (!profile.gpu && (profile.scannedByNfd || profile.taintedControlPlane)) continue;
    }
    assumption.matched = true;
    if (assumption.fact == "os") {
      const auto present = NodeProfile::of(node, *catalog_);
      Json& former = slotAt(assumed, "metadata.annotations");
      if (!former.is_object()) former = Json::object();
      former.update({{kFormerOsAnnotation, present.os.tag()}, {kFormerDriverAnnotation, present.driverVersion}});
    }
    change(assumption, assumed);
    if (assumption.fact != "kubernetes") forgetThatItWorks(assumed);
    if (assumption.fact == "gpu") builder.assumeOfHost(nameOf(node), forgetGpus);
    if (assumption.fact != "host-driver") continue;
    builder.markKnown(Kind::HostFacts);
    builder.assumeOfHost(nameOf(node), assumption.value == "yes" ? giveDriver : takeDriver);
  }
  builder.put(Kind::Node, assumed);
}

void Assumptions::putAll(const std::vector<Json>& nodes, StateBuilder& builder) {
  for (const auto& node : nodes) builder.put(Kind::Node, node);
  const auto cluster = builder.snapshot();
  const auto isOfPool = [](const Assumption& some) { return some.fact == "gpu" && some.selector.empty(); };
  if (cluster->autoscales() && !cluster->nodes().anyGpuNode() && std::ranges::any_of(all_, isOfPool)) {
    Json standIn = Pool{.name = "assumed"}.standIn({}, *catalog_);
    put(standIn, builder);
    return;
  }
  for (const auto& node : nodes) put(node, builder);
}

std::string Assumptions::unmatched() const {
  const auto found = std::ranges::find(all_, false, &Assumption::matched);
  return found != all_.end() ? found->text : "";
}

}  // namespace preflight::rules
