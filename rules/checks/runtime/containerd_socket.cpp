#include "rules/checks/runtime/toolkit_repair.hpp"
#include "rules/engine/context.hpp"
#include "rules/predict/candidates.hpp"

namespace preflight::rules {
namespace {

constexpr std::string_view kLeaveUnset =
    "leave CONTAINERD_SOCKET and CONTAINERD_CONFIG unset in toolkit.env: the webhook then repairs each toolkit pod on "
    "k3s and RKE2 for its own node";

std::string wrongSocketMessage(const NodeSet& nodes, const Layout& layout, std::string_view socket) {
  const auto hasState = [&](std::string_view state) {
    return nodes.all([&](const NodeProfile& node) {
      return node.host().knows("socket") && node.host().socketState(socket) == state;
    });
  };
  if (hasState("socket")) {
    return fmt::format(
        "the kubelet of {} uses the containerd on {}, but the toolkit would connect to {}, which is not that "
        "one; the kubelet's containerd would not be restarted, and so would not get the nvidia runtime",
        nodes.describe(), layout.socket, clip(socket));
  }
  if (isOneOf(layout.id, {"stock", "probed"}) && (hasState("missing") || hasState(""))) {
    return fmt::format("the kubelet of {} uses the containerd on {}; the toolkit would connect to {}, {} crash-loop",
                       nodes.describe(), layout.socket, clip(socket),
                       hasState("") ? "and unless that leads to the same socket," : "which does not exist, and");
  }
  const auto verb = nodes.count() == 1 ? "runs" : "run";
  if (layout.id == "stock") {
    return fmt::format(
        "{} {} a stock containerd, but the toolkit would connect to {}, another distribution's socket, and crash-loop",
        nodes.describe(), verb, clip(socket));
  }
  return fmt::format("{} {} {}, whose containerd listens on {}; the toolkit would connect to {} and crash-loop",
                     nodes.describe(), verb, layout.name, layout.socket, clip(socket));
}

void spareUndialled(Finding& finding) {
  finding.severity = Severity::Warning;
  finding.onlyAdvise();
  finding.message +=
      ". Only a warning, because with its present restart mode the toolkit does not connect to containerd";
}

void findWrongSocket(const Context& context, Findings& findings) {
  const Catalog& catalog = context.catalog();
  const NodeSet targets = containerdTargets(context);
  const std::string socket = socketOf(context);
  const NodeSet wrong = targets.where([&](const NodeProfile& node) { return socketIsWrong(catalog, node, socket); });
  const auto neededBy = [&](const NodeProfile& node) { return layoutOf(catalog, node).socket; };

  for (const auto& [needed, nodes] : wrong.by(neededBy)) {
    const Layout& layout = layoutOf(catalog, nodes.first());
    const bool mixed = targets.by(neededBy).size() > 1;
    const bool served = mixed && nodes.all([&](const NodeProfile& node) { return podRepairServes(context, node); });
    if (served &&
        (context.configuration().repairsPods || nodes.all([](const NodeProfile& node) { return node.works(); })))
      continue;
    Finding& finding = findings.emplace_back(Finding{
        .severity = errorIf(socketFaultIsCertain(catalog, targets, nodes, socket)),
        .path = "spec.toolkit.env",
        .subject = socket,
        .message = wrongSocketMessage(nodes, layout, socket),
        .nodes = nodes.affected(),
        .refutable = true,
    });
    if (mixed) {
      if (served)
        finding.message =
            fmt::format("the toolkit on {} needs the socket {}, which only the webhook's repair of each pod gives it",
                        nodes.describe(), layout.socket);
      finding.message += ". Other nodes need another socket, and one toolkit.env cannot serve both";
      finding.candidates = {{.edits = {setValue("cdi.nriPluginEnabled", true)}, .note = "NRI needs no socket"}};
      if (!context.policy().on("cdi")) finding.candidates[0].edits.push_back(setValue("cdi.enabled", true));
      finding.advice = kLeaveUnset;
    } else if (nodes.all([](const NodeProfile& node) { return node.inContainer; })) {
      finding.candidates = {turnOff(context, {"toolkit"}, "on k3d, use a node image with the toolkit built in")};
      finding.candidates[0].note =
          "with the right socket the toolkit would restart k3s, which ends the node's container";
    } else {
      finding.candidates = {pathsCandidate(context, layout)};
      finding.candidates[0].unasked = findings.size() == 1 && !safeAdditions(context).empty();
    }
    if (finding.isError() && nodes.all(hasOwnWorkingRuntime)) {
      finding.demote("GPUs are on offer there already, through the host's own runtime");
      finding.candidates.insert(finding.candidates.begin(), turnOff(context, {"toolkit"}));
      finding.advice =
          "if the host's runtime is all you need, label those nodes nvidia.com/gpu.deploy.container-toolkit=false";
    }
    if (!dialsSocket(context.catalog(), context.policy().at("toolkit.env"), context.toolkitVersion()))
      spareUndialled(finding);
  }
}

void findDroppedSocket(const Context& context, Findings& findings) {
  findDroppedRepair(context, kSocketRule, findings);
}

// One value serves every node, so where they need different sockets the policy must have none.
std::string podAdvice(const Context& context, const Layout& layout) {
  const auto agrees = [&](const NodeProfile& node) {
    return node.runtime != "containerd" || layoutOf(context.catalog(), node).socket == layout.socket;
  };
  if (context.targets(kToolkit).all(agrees))
    return fmt::format("set {}={} in the policy's toolkit.env", kSocketVariable, layout.socket);
  return std::string(kLeaveUnset) + "; or use NRI, which needs no socket";
}

void findWrongPodSocket(const Context& context, Findings& findings) {
  const auto mounts = ToolkitMounts::of(context.object());
  if (!mounts) return;
  const NodeSet node = context.ownNode();
  if (node.empty() || node.first().runtime != "containerd" ||
      !socketIsWrong(context.catalog(), node.first(), mounts->socket))
    return;
  const Layout& layout = layoutOf(context.catalog(), node.first());
  const Json patch = safePodPatch(context, *mounts, node.first());
  findings.push_back({
      .severity = errorIf(socketFaultIsCertain(context.catalog(), node, node, mounts->socket)),
      .path = mounts->socketPath,
      .subject = mounts->socket,
      .message = wrongSocketMessage(node, layout, mounts->socket),
      .candidates = {{.step = podAdvice(context, layout),
                      .podPatch = patch,
                      .effect = std::string(kRestartsToolkit),
                      .unasked = !patch.is_null()}},
      .nodes = node.affected(),
  });
  const View container = context.object().at("spec.containers").named(kToolkitContainer);
  const auto toolkit = Version::parse(ImageReference::parse(container["image"].str()).tag);
  if (leavesRuntime(context.catalog(), container["env"], toolkit)) return findings.pop_back();
  if (findings.back().isError() && hasOwnWorkingRuntime(node.first()))
    findings.back().demote("GPUs are on offer there already, through the host's own runtime");
  if (!dialsSocket(context.catalog(), container["env"], toolkit)) spareUndialled(findings.back());
}

}  // namespace

Rule containerdSocket() {
  return {
      .id = std::string(kSocketRule),
      .summary = "The toolkit would connect to a socket that is not the node's containerd",
      .severity =
          "error; a warning on k0s and k3d, when nodes need different sockets, and under a restart mode that does not "
          "dial",
      .details =
          "The operator does not detect k3s, RKE2, MicroK8s or k0s, so it mounts the stock socket unless "
          "CONTAINERD_SOCKET says otherwise. The rule also finds one of their sockets on a node that is none of them. "
          "With host facts it goes by the socket that the kubelet really uses, and only warns of one that is another "
          "daemon's.",
      .symptoms = {"unable to dial: dial unix /runtime/sock-dir/containerd.sock: connect: no such file or directory",
                   "nvidia-container-toolkit-daemonset CrashLoopBackOff"},
      .fix =
          "Set CONTAINERD_SOCKET in toolkit.env. An absent value is added where that is safe; a wrong one is never "
          "overwritten.",
      .checks = {{{Subject::ClusterPolicy}, findWrongSocket, {Kind::Node}},
                 {{Subject::ClusterPolicy}, findDroppedSocket, {}, {Kind::Node}},
                 {{Subject::OperatorPod}, findWrongPodSocket, {Kind::Node}, {Kind::ClusterPolicy}}},
      .repairs = true,
  };
}

}  // namespace preflight::rules
