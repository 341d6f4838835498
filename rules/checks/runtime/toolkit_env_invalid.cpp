#include "rules/checks/runtime/toolkit_repair.hpp"

namespace preflight::rules {
namespace {

bool isPathVariable(std::string_view name) {
  return isOneOf(name, {"CONTAINERD_SOCKET", "CONTAINERD_CONFIG", "RUNTIME_CONFIG", "RUNTIME_DROP_IN_CONFIG",
                        "DOCKER_SOCKET", "DOCKER_CONFIG", "CRIO_CONFIG", "NRI_SOCKET"});
}

const Strings& toolkitVariables() {
  static const Strings names{"CONTAINERD_SOCKET",
                             "CONTAINERD_CONFIG",
                             "CONTAINERD_RUNTIME_CLASS",
                             "CONTAINERD_SET_AS_DEFAULT",
                             "CONTAINERD_RESTART_MODE",
                             "CONTAINERD_USE_LEGACY_CONFIG",
                             "RUNTIME_CONFIG",
                             "RUNTIME_SOCKET",
                             "RUNTIME_CONFIG_SOURCE",
                             "RUNTIME_CONFIG_SOURCES",
                             "RUNTIME_DROP_IN_CONFIG",
                             "RUNTIME_RESTART_MODE",
                             "RUNTIME_EXECUTABLE_PATH",
                             "DOCKER_SOCKET",
                             "DOCKER_CONFIG",
                             "CRIO_CONFIG",
                             "NRI_SOCKET"};
  return names;
}

std::string_view pathFault(const Catalog& catalog, std::string_view value) {
  if (contains(value, "://") || value.starts_with("unix:")) return "a URL";
  if (trim(value) != value) return "a name with white space at an end";
  if (!value.starts_with('/')) return "a relative path";
  const std::string inside = normalPath(value) + "/";
  const auto holds = [&](const std::string& file) { return file.starts_with(inside); };
  const bool directory = value.ends_with('/') || value.ends_with(".d") || value.ends_with("/etc/containerd") ||
                         std::ranges::any_of(catalog.layouts, [&](const Layout& layout) {
                           return holds(layout.socket) || holds(layout.config);
                         });
  return directory ? "a directory" : "";
}

// The operator reads only the variables of the runtime that it finds, and under NRI none of them. Containerd's
// count even where no node shows it, since that is the runtime which the operator falls back on.
bool isInUse(const Context& context, std::string_view name) {
  if (context.runsNowhere(kToolkit) || context.mayRunNowhere(kToolkit)) return false;
  if (name == "NRI_SOCKET" || context.policy().nri()) return name == "NRI_SOCKET" && context.policy().nri();
  if (name.starts_with("RUNTIME_")) return context.release().has(Trait::RuntimeVariables);
  const std::string_view runtime =
      name.starts_with("DOCKER_") ? "docker" : (name.starts_with("CRIO_") ? "cri-o" : "containerd");
  return runtime == "containerd" ||
         context.targets(kToolkit).any([&](const NodeProfile& node) { return node.runtime == runtime; });
}

std::optional<Finding> invalidPath(const Context& context, const std::string& name, const std::string& value) {
  const auto fault = pathFault(context.catalog(), value);
  if (fault.empty()) return std::nullopt;
  const bool used = isInUse(context, name);
  Finding finding{
      .severity = errorIf(used),
      .subject = fmt::format("{}={}", name, value),
      .message =
          fmt::format("{}={} is {}, but the operator takes it as the host path of a file; {}", name, clip(value), fault,
                      used ? "it would mount the wrong directory, and the toolkit pod would fail"
                           : "nothing reads it with these settings, but it would fail if they changed"),
      .advice = fmt::format("set {} to the file's absolute path on the host", name),
  };
  const std::string bare = std::string(trim(value.starts_with("unix://") ? value.substr(7) : value));
  if (!bare.empty() && pathFault(context.catalog(), bare).empty())
    finding.candidates.push_back({.edits = {setVariable("toolkit", name, bare)}, .family = "path"});
  if (const NodeSet targets = containerdTargets(context);
      !targets.empty() && isOneOf(name, {kSocketVariable, kConfigVariable})) {
    Candidate paths = pathsCandidate(context, layoutOf(context.catalog(), targets.first()));
    paths.family = "path";
    if (std::ranges::find(paths.edits, name, &Edit::name) != paths.edits.end())
      finding.candidates.push_back(std::move(paths));
  }
  // Without it, the stock path counts.
  finding.candidates.push_back({.edits = {removeVariable("toolkit", name)}, .family = "path"});
  return finding;
}

Candidates renamed(const Context& context, std::string_view from, std::string_view to, const std::string& value) {
  Candidate candidate{.edits = {removeVariable("toolkit", from)}};
  if (value.empty()) return {};
  if (!context.policy().variable("toolkit", to).present()) candidate.edits.push_back(setVariable("toolkit", to, value));
  return {candidate};
}

std::optional<Finding> variableFault(const Context& context, const std::string& name, View entry) {
  const std::string value = entry["value"].text();
  if (isPathVariable(name) && !value.empty()) return invalidPath(context, name, value);
  if (name == "RUNTIME_SOCKET") {
    return Finding{.message =
                       "RUNTIME_SOCKET does not move the socket mount, and the operator may overwrite it; the toolkit "
                       "would still miss a socket that is not the stock one",
                   .candidates = renamed(context, name, kSocketVariable, value),
                   .advice = "rename it to CONTAINERD_SOCKET"};
  }
  if (const auto meant = nearMiss(name, toolkitVariables())) {
    return Finding{
        .message = fmt::format("nothing reads {}, so the toolkit would run without this setting", clip(name)),
        .candidates = renamed(context, name, *meant, value),
        .advice = fmt::format("rename it to {}", *meant)};
  }
  if (value.empty() && !entry["valueFrom"].present() && has(toolkitVariables(), name)) {
    return Finding{.message = fmt::format(
                       "{} has no value, which counts as unset; a misspelt \"value\" key is dropped like this", name),
                   .advice = fmt::format("give {} a value, or remove it", name)};
  }
  return std::nullopt;
}

void findInvalidVariables(const Context& context, Findings& findings) {
  if (!context.policy().on("toolkit")) return;
  const auto entries = context.policy().at("toolkit.env").items();
  std::set<std::string_view> later;
  // Backwards, because the last entry of a name is the one that counts.
  for (std::size_t index = entries.size(); index-- > 0;) {
    const View entry = entries[index];
    const std::string name(entry["name"].str());
    if (name.empty()) continue;
    std::optional<Finding> finding;
    if (later.insert(entry["name"].str()).second) {
      finding = variableFault(context, name, entry);
    } else {
      finding =
          Finding{.message = fmt::format("{} is given again further down, and only the last value counts", clip(name)),
                  .advice = fmt::format("keep one entry for {}", clip(name))};
    }
    if (!finding) continue;
    finding->path = fmt::format("spec.toolkit.env[{}]", index);
    if (finding->subject.empty()) finding->subject = name;
    findings.push_back(std::move(*finding));
  }
  std::ranges::reverse(findings);
}

bool accepts(const ToolkitVariable& row, std::string_view value) {
  if (row.allowed.empty()) return isTrue(trim(value)) || isFalse(trim(value));
  const auto allowed = [&](std::string_view part) { return matchesAnyGlob(part, row.allowed); };
  return row.list ? std::ranges::all_of(split(value, ','), allowed) : allowed(value);
}

// A policy's variables reach the pod as they are, so both are judged alike.
void findRefusedValues(const Context& context, Findings& findings) {
  const bool pod = context.subject() == Subject::OperatorPod;
  const View container = context.object().at("spec.containers").named(kToolkitContainer);
  if (pod ? !container.present() : !context.policy().on("toolkit") || context.runsNowhere(kToolkit)) return;
  const View env = pod ? container["env"] : context.policy().at("toolkit.env");
  const Version toolkit =
      pod ? Version::parse(ImageReference::parse(container["image"].str()).tag) : context.toolkitVersion();
  const bool configures =
      pod ? !isTrue(env.named("ENABLE_NRI_PLUGIN")["value"].str()) && !leavesRuntime(context.catalog(), env, toolkit)
          : context.policy().configuresRuntime();
  // With CDI the operator itself sets the variable that outranks the older one.
  const bool operatorSetsDefault = !pod && context.policy().on("cdi") && context.release().has(Trait::NativeCdi);
  for (const auto& row : context.catalog().toolkitVariables) {
    const auto value = env.named(row.name)["value"].str();
    const bool unread = (row.whenConfiguring && !configures) ||
                        (!row.unless.empty() && (operatorSetsDefault || env.named(row.unless).present()));
    if (value.empty() || unread || (toolkit.known() && !row.toolkit.contains(toolkit)) || accepts(row, value)) continue;
    const auto choices = row.allowed.empty() ? "true or false" : replaceAll(join(row.allowed), "*", "...");
    Finding& finding = findings.emplace_back(Finding{
        .severity = Severity::Error,
        .path = pod ? "spec.containers" : "spec.toolkit.env",
        .subject = fmt::format("{}={}", row.name, value),
        .message =
            fmt::format("the toolkit does not accept {}={}, so it would exit and crash-loop", row.name, clip(value)),
        .advice = fmt::format("give {} in toolkit.env one of {}", row.name, choices)});
    if (!toolkit.known()) finding.demote("the toolkit's version is unknown");
    if (pod) continue;
    if (finding.isError() && context.mayRunNowhere(kToolkit))
      finding.demote("only some nodes run it, and the nodes are unknown");
    if (has(row.allowed, "file=*") && value.starts_with('/'))
      finding.candidates.push_back(
          {.edits = {setVariable("toolkit", row.name, fmt::format("file={}", value))}, .family = "value"});
    if (row.allowed.empty() && isOneOf(lowercase(value), {"yes", "on", "no", "off"}))
      finding.candidates.push_back(
          {.edits = {setVariable("toolkit", row.name, isOneOf(lowercase(value), {"yes", "on"}) ? "true" : "false")},
           .family = "value"});
    finding.candidates.push_back({.edits = {removeVariable("toolkit", row.name)}, .family = "value"});
  }
}

}  // namespace

Rule toolkitEnvInvalid() {
  return {
      .id = "toolkit-env-invalid",
      .summary = "A toolkit variable is misspelt, repeated, empty, no file path or not accepted",
      .severity =
          "error for a path in use that is a URL, relative or a directory, and for a value at which the toolkit exits; "
          "otherwise a warning",
      .details =
          "The operator mounts the parent directory of each path without checking it, and passes unknown names on "
          "without a warning.",
      .symptoms = {"MountVolume.SetUp failed for volume \"containerd-socket\"", "CreateContainerError"},
      .fix = "Give each variable once, under its exact name, as the absolute path of a file.",
      .checks = {{{Subject::ClusterPolicy}, findInvalidVariables, {}, {}, {Kind::Node}},
                 {{Subject::ClusterPolicy, Subject::OperatorPod}, findRefusedValues, {}, {}, {Kind::Node}}},
  };
}

}  // namespace preflight::rules
