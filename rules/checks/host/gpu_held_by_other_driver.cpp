#include "rules/predict/host_driver.hpp"

namespace preflight::rules {
namespace {

std::string banishAdvice(std::string_view module) {
  return fmt::format(
      "blacklist {0} on those hosts (\"blacklist {0}\" in /etc/modprobe.d), rebuild the initramfs and reboot", module);
}

void findOpenDriversInUse(const Context& context, Findings& findings) {
  const auto& request = DriverRequest::of(context);
  if (!request) return;
  const NodeSet nodes = context.probed(installingNodes(*request), "nouveau");
  const auto manager = Version::parse(request->settings.at("manager.version").text());
  const bool certain = context.catalog().has(Trait::RemovesNouveauFirst, manager);
  const NodeSet busy = nodes.where([](const NodeProfile& node) { return node.host().fact("nouveau") == "in-use"; });
  if (!busy.empty()) {
    findings.push_back({
        .severity = errorIf(certain),
        .path = std::string(request->section),
        .subject = "nouveau",
        .message = fmt::format("nouveau is in use on {}, as by a console or a desktop; the driver pod {} to unload it, "
                               "and crash-loop before it installs anything",
                               busy.describe(), certain ? "would fail" : "may fail"),
        .advice = banishAdvice("nouveau"),
        .nodes = busy.affected(),
        .refutable = true,
    });
  }
  const NodeSet nova = nodes.where([](const NodeProfile& node) { return has(node.host().modules, "nova_core"); });
  if (nova.empty()) return;
  findings.push_back({
      .path = std::string(request->section),
      .subject = "nova",
      .message = fmt::format("nova_core is loaded on {}, and the driver pod does not unload it; it may keep the GPUs",
                             nova.describe()),
      .advice = banishAdvice("nova_core"),
      .nodes = nova.affected(),
      .refutable = true,
  });
}

// Only the operator's driver pod frees a GPU from whatever holds it.
void findGpusWithheldFromHostDriver(const Context& context, Findings& findings) {
  const auto holderOn = [](const NodeProfile& node) {
    const auto holder = node.host().fact("gpuHolder");
    return isOneOf(holder, {"nvidia", "none", "several", "unknown"}) ? std::string_view() : holder;
  };
  for (const auto& [holder, nodes] : context.probed(hostDriverNodes(context), "gpuOnBus").by(holderOn)) {
    findings.push_back({
        .severity = errorIf(!context.policy().on("driver")),
        .path = "spec.driver.enabled",
        .subject = holder,
        .message = fmt::format("every GPU of {} is held by {}, so the host's NVIDIA driver has none; the operator's "
                               "pods there would wait in Init",
                               nodes.describe(), clip(holder)),
        .advice = contains(holder, "vfio")
                      ? "bind the GPUs to nvidia, or if they are meant for virtual machines, label "
                        "those nodes nvidia.com/gpu.deploy.operands=false"
                      : banishAdvice(clip(holder)),
        .nodes = nodes.affected(),
        .refutable = true,
    });
  }
}

}  // namespace

Rule gpuHeldByOtherDriver() {
  return {
      .id = "gpu-held-by-other-driver",
      .summary = "nouveau, or another driver, keeps the GPU from NVIDIA's",
      .severity = "error from driver manager v0.12.0, and where the host's driver gets no GPU; otherwise a warning",
      .details =
          "Needs host facts. A loaded nouveau that nothing uses is no finding, since the driver pod unloads it. "
          "Earlier driver managers unbind the GPU first, which may free it.",
      .symptoms = {"failed to unload nouveau driver", "NVRM: GPU is already bound to nouveau"},
      .fix = "Blacklist nouveau, rebuild the initramfs and reboot.",
      .checks =
          {{{Subject::ClusterPolicy, Subject::NvidiaDriver}, findOpenDriversInUse, {Kind::Node}, {Kind::NvidiaDriver}},
           {{Subject::ClusterPolicy}, findGpusWithheldFromHostDriver, {Kind::Node}, {}, {Kind::NvidiaDriver}}},
      .onHostFacts = true,
  };
}

}  // namespace preflight::rules
