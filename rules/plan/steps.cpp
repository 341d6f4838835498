#include "rules/plan/steps.hpp"

#include "rules/plan/own_secrets.hpp"
#include "rules/predict/driver_assessment.hpp"
#include "rules/predict/host_driver.hpp"
#include "rules/predict/support.hpp"

namespace preflight::rules {
namespace {

// Of every driver that the operator runs, with the nodes that would install it.
std::map<std::string, NodeSet> driversOf(const WhatIf& install) {
  std::map<std::string, NodeSet> drivers;
  for (std::size_t index = 0; index < install.size(); ++index) {
    const auto [object, subject] = install[index];
    if (subject != Subject::ClusterPolicy && subject != Subject::NvidiaDriver) continue;
    const auto request = DriverRequest::of(Context(install.environment(), object, subject));
    if (request && !installingNodes(*request).empty()) drivers.emplace(request->version, installingNodes(*request));
  }
  return drivers;
}

// A tool that keeps the cluster as git has it, and so undoes a change that is made by hand.
struct GitOpsOwner {
  // The label or annotation that it puts on what it applies.
  std::string_view mark;
  std::string_view tool;
  std::string_view kind;
  // With the chart's version, and the name of the file of values.
  std::string_view change;
};

constexpr std::string_view kArgoChange = "set the chart's targetRevision to {}, and merge {} into its Helm values";
constexpr auto kGitOpsOwners = std::to_array<GitOpsOwner>({
    {"helm.toolkit.fluxcd.io/name", "Flux", "HelmRelease",
     "set the chart's version to {}, merge {} into spec.values, and set spec.upgrade.crds to CreateReplace"},
    {"argocd.argoproj.io/tracking-id", "Argo CD", "Application", kArgoChange},
    {"argocd.argoproj.io/instance", "Argo CD", "Application", kArgoChange},
    {"kustomize.toolkit.fluxcd.io/name", "Flux", "Kustomization",
     "render chart {} with its CRDs again, with {} after your own values"},
});

// Empty unless such a tool manages the policy.
std::string changeInGit(View policy, const PlanStep& step) {
  for (const auto& [mark, tool, kind, change] : kGitOpsOwners) {
    const auto owner = (labelsOf(policy)[mark].present() ? labelsOf(policy) : annotationsOf(policy))[mark].str();
    if (owner.empty()) continue;
    return fmt::format("{} manages this install, as {} {}, and would undo a change by hand. In git, {}", tool, kind,
                       clip(owner.substr(0, owner.find(':'))),
                       fmt::format(fmt::runtime(change), step.chartVersion, step.file));
  }
  return {};
}

class StepWriter {
 public:
  StepWriter(const Solved& solved, PlanStep& step)
      : solved_(solved), step_(step), context_(policyContext(solved.install)), drivers_(driversOf(solved.install)) {}

  void writeStep() {
    kept_ = leaveOutSecrets(solved_.given, changeInGit(solved_.storedPolicy, step_).empty(), step_);
    step_.keepsOwnValues = !kept_.keys.empty();
    if (step_.keepsOwnValues) {
      step_.notes.push_back(fmt::format(
          "these may hold secrets, so they are left out here and Helm takes them from your own values: {}{}",
          clip(join(kept_.keys), 300),
          solved_.wish.setByFlags ? ". Add your own --set flags for them to the command" : ""));
    }
    step_.file = solved_.from.known() ? fmt::format("step-{}.yaml", solved_.number) : "values.yaml";
    if (!solved_.from.known() && has(solved_.wish.valuesFiles, step_.file)) step_.file = "planned-values.yaml";
    Strings files = kept_.keys.empty() ? Strings() : solved_.wish.valuesFiles;
    files.push_back(step_.file);
    changeInGit_ = changeInGit(solved_.storedPolicy, step_);
    const bool sameRelease = solved_.from == context_.release().stated;
    if (!sameRelease) notePrerequisites();
    if (sameRelease && step_.reasons.empty() && step_.commands.empty() && View(solved_.wish.values).empty()) {
      if (!step_.fails)
        step_.notes.emplace_back("this release runs with these values already, so there is nothing to do");
    } else if (solved_.from.known()) {
      changeInGit_.empty() ? writeUpgrade(files) : step_.notes.push_back(changeInGit_);
      step_.commands.emplace_back("gpu-preflight audit --wait 2h");
      noteDriverRestarts();
    } else {
      writeInstall(files);
    }
    if (step_.fails) step_.commands.clear();
  }

  void writeAssumptions(Strings& assumptions) const {
    const NodeSet& nodes = context_.targets(kValidator);
    addOnce(assumptions, "Helm knows NVIDIA's chart repository as nvidia, as in NVIDIA's guide");
    if (nodes.guessed())
      addOnce(assumptions, fmt::format("no node is known to have a GPU yet, so this is for {}", nodes.describe()));
    const auto unseen = [](const NodeProfile& node) {
      return !node.host().knows("hostDriver") && !node.works() && !node.showsHostStack();
    };
    if (const NodeSet hosts = hostDriverNodes(context_).where(unseen); !hosts.empty())
      addOnce(assumptions,
              fmt::format("the host has a working driver on {}; --probe would show that", hosts.describe()));
    for (const auto& [version, installing] : drivers_) {
      if (const NodeSet hosts = installing.where(unseen); !hosts.empty()) {
        addOnce(assumptions,
                fmt::format("the host has no NVIDIA driver on {}; else add --probe, or --assume host-driver=yes",
                            hosts.describe()));
      }
      const NodeSet unnamed = installing.where(
          [](const NodeProfile& node) { return node.gpuFamily.empty() && node.host().families.empty(); });
      if (!unnamed.empty() && !solved_.from.known()) {
        addOnce(assumptions, fmt::format("driver {} supports the GPUs of {}; else add --probe, or --assume gpu=MODEL",
                                         clip(version), unnamed.describe()));
      }
    }
    if (solved_.from.known() && solved_.wish.valuesFiles.empty()) {
      addOnce(assumptions,
              fmt::format("your values are what the policy shows; one that pins a default looks like none, so "
                          "to be sure, plan again with {}",
                          changeInGit_.empty() ? "--values installed.yaml" : "the values from git as --values"));
    }
  }

 private:
  void addCommand(Strings arguments, const std::string& valuesFlag, const Strings& files,
                  std::string_view prefix = "") {
    for (const auto& file : files) arguments.insert(arguments.end(), {valuesFlag, file});
    arguments.insert(arguments.end(), kept_.flags.begin(), kept_.flags.end());
    step_.commands.push_back(fmt::format("{}{}", prefix, shellCommand(arguments)));
  }

  void notePrerequisites() {
    const NodeSet& nodes = context_.targets(kValidator);
    const auto before = unsupportedAmong(nodes, context_.catalog(), solved_.from);
    for (const auto& gap : unsupportedAmong(nodes, context_.catalog(), context_.release().version)) {
      const bool told =
          solved_.number > 1 && std::ranges::any_of(before, [&](const Unsupported& earlier) {
            return earlier.outdated && earlier.found == gap.found && (gap.system || earlier.wanted == gap.wanted);
          });
      if (!gap.outdated || told) continue;
      step_.notes.insert(step_.notes.begin(),
                         fmt::format("before {}, move {} off {}: NVIDIA supports it on {}", step_.chartVersion,
                                     gap.nodes.describe(), gap.found, gap.wanted));
    }
  }

  void writeInstall(const Strings& files) {
    addCommand({"helm", "install", "gpu-operator", "nvidia/gpu-operator", "--version", step_.chartVersion, "-n",
                solved_.ns, "--create-namespace"},
               "-f", files);
    const NodeSet nodes = context_.gpuNodes();
    if (!kept_.flags.empty() || nodes.empty() || !nodes.all([](const NodeProfile& node) {
          return node.distribution == "microk8s" && node.architecture == "amd64";
        }))
      return;
    // The add-on exists only for amd64, and took its present name and flags in 1.29.
    const bool old = nodes.first().kubernetes < Version(1, 29);
    const std::string flag = old ? "--" : "--gpu-operator-";
    addCommand({"microk8s", "enable", old ? "gpu" : "nvidia", flag + "version", step_.chartVersion, flag + "driver",
                context_.policy().on("driver") ? "operator" : "host"},
               flag + "values", files, "# or instead: ");
  }

  void writeUpgrade(const Strings& files) {
    const std::string& version = step_.chartVersion;
    if (solved_.number == 1)
      step_.commands.push_back(
          shellCommand({"helm", "get", "values", solved_.helmRelease, "-n", solved_.ns, "-o", "yaml"}) +
          " > installed.yaml");
    if (solved_.from != context_.release().stated) {
      const std::string folder = "chart-" + version;
      step_.commands.push_back(
          shellCommand({"helm", "pull", "nvidia/gpu-operator", "--version", version, "--untar", "--untardir", folder}));
      step_.commands.push_back(shellCommand(
          {"kubectl", "apply", "--server-side", "--force-conflicts", "-f", folder + "/gpu-operator/crds"}));
      step_.notes.emplace_back(
          "Helm never updates CRDs, so they go first. Never pass --reuse-values, which keeps the old chart's images");
    }
    addCommand({"helm", "upgrade", solved_.helmRelease, "-n", solved_.ns, "nvidia/gpu-operator", "--version", version,
                "--reset-values", "-f", "installed.yaml"},
               "-f", files);
  }

  void noteDriverRestarts() {
    const Policy& policy = context_.policy();
    const View before = context_.runningObject()["spec"];
    const bool migrates = policy.usesDriverResource() && !before.at("driver.useNvidiaDriverCRD").flag();
    const auto changes = [&](View object) {
      const View stored = context_.environment().cluster.running(object);
      const auto differs = [&](const char* path) { return object.at(path).text() != stored.at(path).text(); };
      return kindOf(object) == Kind::NvidiaDriver
                 ? differs("spec.version")
                 : kindOf(object) == Kind::ClusterPolicy && differs("spec.driver.version");
    };
    step_.restartsDrivers = !drivers_.empty() && (solved_.from != context_.release().stated || migrates ||
                                                  std::ranges::any_of(solved_.install.renderedObjects(), changes));
    if (migrates) {
      step_.notes.emplace_back(
          "this moves the drivers to NVIDIADrivers, and must be an upgrade of its own, under GitOps a "
          "commit of its own, once the one before it is ready");
    }
    Strings versions;
    for (const auto& [version, nodes] : drivers_) versions.push_back(clip(version));
    if (!step_.restartsDrivers) {
      step_.notes.emplace_back("no driver restarts");
    } else if (policy.at("driver.upgradePolicy.autoUpgrade").flag(true) && !policy.on("sandboxWorkloads")) {
      step_.notes.push_back(
          fmt::format("drivers restart as {}, node by node, which evicts GPU pods", join(versions, " and ")));
    } else {
      step_.notes.push_back(fmt::format(
          "drivers restart as {} when you delete their pods, as automatic upgrades are off", join(versions, " and ")));
    }
  }

  const Solved& solved_;
  PlanStep& step_;
  Context context_;
  std::map<std::string, NodeSet> drivers_;
  KeptValues kept_;
  std::string changeInGit_;
};

}  // namespace

void renderStep(const Solved& solved, PlanStep& step, Strings& assumptions) {
  StepWriter writer(solved, step);
  writer.writeStep();
  writer.writeAssumptions(assumptions);
}

}  // namespace preflight::rules
