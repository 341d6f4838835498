#include "rules/plan/solver.hpp"
#include "rules/predict/candidates.hpp"

namespace preflight::rules {
namespace {

// The driver version of each node, by its position.
using Needs = std::map<std::size_t, std::string>;
// The version of each nodeSelector.
using Pools = std::map<Settings, std::string>;

// Nothing if some sort of node has no version at all.
std::optional<Needs> needsOf(const WhatIf& install, std::size_t document) {
  const Context context = install.contextOf(document);
  auto request = DriverRequest::of(context);
  if (!request || request->precompiled) return std::nullopt;
  NodeBits unsuited;
  for (const auto& finding : install.findingsOf(document)) {
    if (finding.isError() && finding.path == request->versionPath) unsuited |= finding.nodes.bits;
  }
  const auto sortOf = [](const NodeProfile& node) {
    return fmt::format("{} {} {} {} {}", node.os.tag(), node.gpuFamily, node.gpuProduct, join(node.host().families),
                       fmt::join(node.kernelLimits, ","));
  };
  Needs needs;
  for (const auto& [sort, nodes] : request->targets.by(sortOf)) {
    std::string version = request->version;
    const NodeBits bits = nodes.bits();
    if (bits.meets(unsuited)) {
      request->targets = nodes;
      const Candidates candidates = driverCandidates(context, *request);
      if (candidates.empty()) return std::nullopt;
      version = View(candidates.front().edits.front().value).text();
    }
    for (auto position = bits.next(); position != NodeBits::kNone; position = bits.next(position + 1))
      needs[position] = version;
  }
  return needs;
}

std::optional<Pools> poolsBy(const std::string& key, const Needs& needs, const NodeIndex& nodes) {
  Pools pools;
  for (const auto& [position, version] : needs) {
    const auto value = nodes.at(position).label(key);
    if (!value || pools.try_emplace(Settings{{key, std::string(*value)}}, version).first->second != version)
      return std::nullopt;
  }
  return pools;
}

// From the best to select a pool by, to the worst.
enum class LabelKind { PoolName, UsersOwnOnGpus, UsersOwn, InstanceType, NodeName, MayChange };

// A node whose label changes falls out of its pool, and gets another driver or none. So only labels count that survive
// an update of the kernel, the driver and the OS. NVIDIA's own do not, since they go away while a driver is down.
LabelKind kindOfLabel(std::string_view key) {
  const auto slash = key.find('/');
  const auto domain = key.substr(0, slash == std::string_view::npos ? 0 : slash);
  const std::string name = lowercase(key.substr(slash + 1));
  if (key == "kubernetes.io/hostname") return LabelKind::NodeName;
  if (matchesAnyGlob(domain, {"*nvidia.com", "feature.node.kubernetes.io"}) ||
      matchesAnyGlob(name, {"*kernel*", "*driver*", "*cuda*", "*version*", "*image*", "*hash*", "*release*", "os",
                            "os[-_.]*", "*[-_.]os", "*distr*", "ami", "ami[-_.]*", "*[-_.]ami", "*[-_.]ami[-_.]*",
                            "*build*", "*revision*", "*ubuntu*"}))
    return LabelKind::MayChange;
  if (matchesAnyGlob(name, {"*pool", "*pool-name", "*nodegroup", "*node-group", "*nodegroup-name"}))
    return LabelKind::PoolName;
  if (name == "instance-type") return LabelKind::InstanceType;
  const bool ofPlatform =
      matchesAnyGlob(domain, {"*kubernetes.io", "*k8s.io", "*google.com", "*gke.io", "*amazonaws.com", "*.aws",
                              "*azure.com", "karpenter.sh", "*cattle.io", "*talos.dev"});
  if (ofPlatform && domain != "node-role.kubernetes.io") return LabelKind::MayChange;
  return matchesAnyGlob(name, {"*gpu*", "*accelerator*"}) ? LabelKind::UsersOwnOnGpus : LabelKind::UsersOwn;
}

LabelKind kindOfLabel(const Pools& pools) {
  return kindOfLabel(pools.begin()->first.begin()->first);
}

Pools bestPools(const Needs& needs, const NodeIndex& nodes) {
  constexpr std::size_t tooMany = 12;
  const auto rank = [](const Pools& pools) {
    return std::tuple(pools.size() > tooMany, kindOfLabel(pools), pools.size());
  };
  Pools best;
  for (const auto& label : nodes.at(needs.begin()->first).labels.all()) {
    auto pools = kindOfLabel(label->key) == LabelKind::MayChange ? std::nullopt : poolsBy(label->key, needs, nodes);
    if (pools && (best.empty() || rank(*pools) < rank(best))) best = std::move(*pools);
  }
  return best;
}

std::string poolName(const Settings& selector, std::size_t number) {
  std::string name = "gpu";
  for (const auto& [key, value] : selector) name += "-" + replaceAll(replaceAll(lowercase(value), ".", "-"), "_", "-");
  // The operator adds the OS and a hash, and a label holds the whole.
  constexpr std::size_t longest = 24;
  return isDnsLabel(name) && name.size() <= longest ? name : fmt::format("gpu-pool-{}", number);
}

Json chartsDriver(const PlannedCluster& planned, const Version& release, Json values) {
  slotAt(values, kDriverResourceKey) = true;
  slotAt(values, "driver.nvidiaDriverCRD.deployDefaultCR") = true;
  values.erase("extraObjects");
  for (auto& object :
       render(Chart(planned.catalog(), release), values, planned.ns, planned.configuration->parseYaml).objects) {
    if (kindOf(object) == Kind::NvidiaDriver) return std::move(object);
  }
  return nullptr;
}

}  // namespace

Json ownDriverFrom(const PlannedCluster& planned, const Version& release, Json values) {
  const Json made = chartsDriver(planned, release, std::move(values));
  const Json stock = chartsDriver(planned, release, Json::object());
  Json driver = {{"apiVersion", infoOf(Kind::NvidiaDriver).apiVersion}, {"kind", "NVIDIADriver"}};
  driver["metadata"]["name"] = "default";
  for (const auto& [key, value] : View(made)["spec"].entries()) {
    if (isOneOf(key, {"driverType", "repository", "image", "version"}) || value != View(stock)["spec"][key])
      driver["spec"][key] = copyOf(value);
  }
  return driver;
}

bool splitIntoPools(const WhatIf& install, const PlannedCluster& planned, Solution& solution) {
  const Context policy = policyContext(install);
  const Version& release = install.environment().release;
  if (!Chart(planned.catalog(), release).reads("extraObjects")) return false;
  Needs needs;
  for (std::size_t document = 0; document < install.size() && needs.empty(); ++document) {
    const auto [object, subject] = install[document];
    if (subject != Subject::HelmValues && madeByChart(object, subject, policy.object()))
      needs = needsOf(install, document).value_or(Needs());
  }
  const Pools pools = needs.empty() ? Pools() : bestPools(needs, install.environment().cluster.nodes());
  if (pools.size() < 2) return false;

  Json driver = ownDriverFrom(planned, release, solution.values);
  Json objects = copyOf(View(solution.values)["extraObjects"]);
  for (const auto& [selector, version] : pools) {
    Json& pool = objects.emplace_back(driver);
    pool["metadata"]["name"] = poolName(selector, objects.size());
    pool["spec"]["version"] = version;
    for (const auto& [key, value] : selector) pool["spec"]["nodeSelector"][key] = value;
  }
  solution.set(std::string(kDriverResourceKey), true, "no one driver version suits all the GPU nodes");
  solution.set("driver.nvidiaDriverCRD.deployDefaultCR", false, "each pool has an NVIDIADriver of its own");
  solution.set("extraObjects", std::move(objects), "an NVIDIADriver for each pool, with a version that suits it");
  if (kindOfLabel(pools) == LabelKind::NodeName) {
    solution.notes.emplace_back(
        "no lasting label tells the pools apart, so each NVIDIADriver names one node, and a new node would get no "
        "driver; give each pool a label of your own, such as pool=NAME, and plan again");
  }
  return true;
}

}  // namespace preflight::rules
