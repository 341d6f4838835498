#include "rules/plan/steps.hpp"

#include "rules/base/secrets.hpp"
#include "rules/predict/driver_assessment.hpp"
#include "rules/predict/host_driver.hpp"
#include "rules/predict/support.hpp"

namespace preflight::rules {
namespace {

// Helm takes those from the user's own file.
void leaveOutSecrets(View part, const std::string& prefix, Json& values, Strings& keys) {
  for (const auto& [name, value] : part.entries()) {
    const bool secret = holdsSecret(value) || contains(dump(value), fmt::format("\"{}\"", kWithheld));
    if (!secret) continue;
    // A label's key may hold dots, and its map then goes whole.
    const auto dotted = [](const View::Member& entry) { return contains(entry.first, "."); };
    if (value.isObject() && std::ranges::none_of(value.entries(), dotted)) {
      leaveOutSecrets(value, prefix + name + ".", values, keys);
    } else {
      eraseKey(values, keys.emplace_back(prefix + name));
    }
  }
}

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

class StepWriter {
 public:
  StepWriter(const Solved& solved, PlanStep& step)
      : solved_(solved), step_(step), context_(policyContext(solved.install)), drivers_(driversOf(solved.install)) {}

  void writeStep() {
    Strings secret;
    leaveOutSecrets(Json(step_.values), "", step_.values, secret);
    if (!secret.empty())
      step_.notes.push_back(fmt::format("left out, as it may hold a secret, and taken from your own values: {}",
                                        clip(join(secret), 300)));
    step_.file = solved_.from.known() ? fmt::format("step-{}.yaml", solved_.number) : "values.yaml";
    if (!solved_.from.known() && has(solved_.wish.valuesFiles, step_.file)) step_.file = "planned-values.yaml";
    Strings files = secret.empty() ? Strings() : solved_.wish.valuesFiles;
    files.push_back(step_.file);
    const bool sameRelease = solved_.from == context_.release().version;
    if (!sameRelease) notePrerequisites();
    if (sameRelease && step_.reasons.empty() && step_.commands.empty() && View(solved_.wish.values).empty()) {
      if (!step_.fails)
        step_.notes.emplace_back("this release runs with these values already, so there is nothing to do");
    } else if (solved_.from.known()) {
      writeUpgrade(files);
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
              "your values are what the policy shows; one that pins a default looks like none, so "
              "to be sure, plan again with --values installed.yaml");
    }
  }

 private:
  static std::string withFlag(std::string_view flag, const Strings& files) {
    std::string words;
    for (const auto& file : files) words += fmt::format(" {} {}", flag, shellWord(file));
    return words;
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
    step_.commands.push_back(
        fmt::format("helm install gpu-operator nvidia/gpu-operator --version {} -n {} --create-namespace{}",
                    step_.chartVersion, shellWord(solved_.ns), withFlag("-f", files)));
    const NodeSet nodes = context_.gpuNodes();
    if (!nodes.all([](const NodeProfile& node) { return node.distribution == "microk8s"; })) return;
    // The add-on took its present name and flags in 1.29.
    const bool old = nodes.first().kubernetes < Version(1, 29);
    const std::string flag = old ? "--" : "--gpu-operator-";
    step_.commands.push_back(fmt::format(
        "# or instead: microk8s enable {} {}version {} {}driver {}{}", old ? "gpu" : "nvidia", flag, step_.chartVersion,
        flag, context_.policy().on("driver") ? "operator" : "host", withFlag(flag + "values", files)));
  }

  void writeUpgrade(const Strings& files) {
    const auto release = fmt::format("{} -n {}", shellWord(solved_.helmRelease), shellWord(solved_.ns));
    const std::string& version = step_.chartVersion;
    if (solved_.number == 1)
      step_.commands.push_back(fmt::format("helm get values {} -o yaml > installed.yaml", release));
    if (solved_.from != context_.release().version) {
      step_.commands.push_back(
          fmt::format("helm pull nvidia/gpu-operator --version {0} --untar --untardir chart-{0}", version));
      step_.commands.push_back(
          fmt::format("kubectl apply --server-side --force-conflicts -f chart-{}/gpu-operator/crds", version));
      step_.notes.emplace_back(
          "Helm never updates CRDs, so they go first. Never pass --reuse-values, which keeps the old chart's images");
    }
    step_.commands.push_back(
        fmt::format("helm upgrade {} nvidia/gpu-operator --version {} --reset-values -f installed.yaml{}", release,
                    version, withFlag("-f", files)));
    step_.commands.emplace_back("gpu-preflight audit --wait 2h");
    noteDriverRestarts();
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
    step_.restartsDrivers = !drivers_.empty() && (solved_.from != context_.release().version || migrates ||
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
};

}  // namespace

void renderStep(const Solved& solved, PlanStep& step, Strings& assumptions) {
  StepWriter writer(solved, step);
  writer.writeStep();
  writer.writeAssumptions(assumptions);
}

}  // namespace preflight::rules
