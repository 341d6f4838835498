#include "rules/diagnosis/stack.hpp"
#include "rules/engine/context.hpp"
#include "rules/predict/toolkit_paths.hpp"

namespace preflight::rules {
namespace {

// One root cause, wherever it shows.
struct RootCause {
  Failure first;
  std::string firstNode;
  AffectedNodes nodes;
  Strings pods;
};

// The cause stands at the end of a runtime's long chain of wrapped errors.
std::string shortQuote(std::string_view line) {
  constexpr std::size_t limit = 240;
  if (line.size() <= limit) return std::string(line);
  line.remove_prefix(line.size() - limit);
  return fmt::format("...{}", line.substr(std::min(line.find(' '), line.size() - 1)));
}

// Unrecognised texts differ from node to node in their numbers, times and names.
std::string causeKey(const Failure& failure, std::string_view node) {
  if (failure.known != nullptr)
    return fmt::format("{} {}", failure.known->id, contains(failure.known->fix, "{image}") ? failure.container : "");
  std::string text = replaceAll(replaceAll(failure.quote, nameOf(failure.pod), ""), node, "");
  std::erase_if(text, [](char c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f'); });
  return fmt::format("{} {}", failure.container, text);
}

// A setting reaches every node, so where others have the component it is a label that turns it off.
std::string howToTurnOff(const Context& context, const RootCause& cause, bool withToolkit) {
  if (context.targets(kDriver).count() <= cause.nodes.count)
    return withToolkit ? "set driver.enabled=false and toolkit.enabled=false" : "set driver.enabled=false";
  return fmt::format("label {} nvidia.com/gpu.deploy.driver=false{}", cause.nodes.describe(),
                     withToolkit ? " and nvidia.com/gpu.deploy.container-toolkit=false" : "");
}

std::string fillIn(const Context& context, const RootCause& cause, std::string fix) {
  const View pod = cause.first.pod;
  const Node* node = context.node(cause.firstNode);
  std::string image;
  for (const auto& container : containersOf(pod["spec"])) {
    if (container.spec["name"].str() == cause.first.container) image = container.spec["image"].str();
  }
  fix = replaceAll(fix, "{driverOff}", howToTurnOff(context, cause, false));
  fix = replaceAll(fix, "{stackOff}", howToTurnOff(context, cause, true));
  fix = replaceAll(
      fix, "{socket}",
      (node != nullptr ? layoutOf(context.catalog(), *node->profile) : context.catalog().layout("stock")).socket);
  fix = replaceAll(fix, "{namespace}", shellWord(namespaceOf(pod)));
  fix = replaceAll(fix, "{node}", cause.nodes.count > 1 ? "each of these nodes" : cause.firstNode);
  fix = replaceAll(fix, "{image}", clip(image));
  return replaceAll(fix, "{pods}", join(cause.pods, " "));
}

Finding explain(const Context& context, const std::string& key, const RootCause& cause) {
  const Failure& failure = cause.first;
  Finding finding{.severity = Severity::Error,
                  .path = "status",
                  .subject = key,
                  .nodes = cause.nodes,
                  .object = ObjectName::of(failure.pod)};
  finding.message = fmt::format("the {} pod fails on {}{} with \"{}\"", toString(failure.link), cause.nodes.describe(),
                                failure.container.empty() ? "" : fmt::format(", in {},", failure.container),
                                shortQuote(failure.quote));
  if (failure.known != nullptr) {
    finding.message +=
        fmt::format(". Likely cause ({} confidence): {}", toString(failure.known->confidence), failure.known->cause);
    finding.candidates = {{.step = fillIn(context, cause, failure.known->fix)}};
    if (failure.known->everywhere.empty()) return finding;
    finding.candidates.push_back(
        {.step = fillIn(context, cause, failure.known->everywhere),
         .effect = std::string(failure.known->restarts == "driver" ? kRestartsDriver : kRestartsToolkit)});
    const auto working = context.gpuNodes().where([](const NodeProfile& node) { return node.works(); });
    // With no working node to spare, the setting is usually the shorter way.
    if (working.empty() && !contains(failure.known->fix, "{driverOff}")) std::ranges::reverse(finding.candidates);
    return finding;
  }
  finding.message += ". This is not a failure that gpu-preflight knows";
  const auto pod = fmt::format("-n {} {}", shellWord(namespaceOf(failure.pod)), shellWord(nameOf(failure.pod)));
  finding.advice =
      failure.container.empty()
          ? fmt::format("read its events and logs: kubectl describe pod {0}; kubectl logs {0} --all-containers", pod)
          : fmt::format("read its log: kubectl logs {} -c {} --previous", pod, shellWord(failure.container));
  return finding;
}

void findFailingPods(const Context& context, Findings& findings) {
  // A command line has room for only so many names.
  constexpr std::size_t mostPodsNamed = 20;
  std::map<std::pair<Operand, std::string>, RootCause> causes;
  for (const auto& stack : diagnoseStacks(context)) {
    for (const auto& failure : stack.failures) {
      RootCause& cause =
          causes.try_emplace({failure.link, causeKey(failure, stack.node)}, RootCause{failure, stack.node})
              .first->second;
      if (!has(cause.nodes.names, stack.node)) cause.nodes.add({{stack.node}, 1});
      std::vector<View> pods{failure.pod};
      if (&failure == &stack.failures.front()) pods.insert(pods.end(), stack.alike.begin(), stack.alike.end());
      for (const View pod : pods) {
        if (cause.pods.size() < mostPodsNamed && !has(cause.pods, shellWord(nameOf(pod))))
          cause.pods.push_back(shellWord(nameOf(pod)));
      }
    }
  }
  for (const auto& [key, cause] : causes) findings.push_back(explain(context, key.second, cause));
}

// Whether a DaemonSet has made a pod since the event, which outlives its cause by an hour.
bool hasPodSince(const Context& context, View event) {
  const auto owner = event.at("involvedObject.name").str();
  return std::ranges::any_of(context.objects(Kind::Pod), [&](const auto& entry) {
    return controllerOf(entry.second.view())["name"].str() == owner &&
           entry.second.created >= event["lastTimestamp"].str();
  });
}

void findRefusedPods(const Context& context, Findings& findings) {
  std::set<const KnownFailure*> reported;
  for (const auto& [key, entry] : context.objects(Kind::Event)) {
    const View event = entry.view();
    const auto owner = event.at("involvedObject.name").str();
    const bool operators = owner.starts_with("nvidia-") || owner.starts_with("gpu-");
    if (event["reason"].str() != "FailedCreate" || !operators || hasPodSince(context, event)) continue;
    const auto [known, line] = recognise(context, "", event["message"].str());
    if (!reported.insert(known).second) continue;
    const auto space = shellWord(namespaceOf(event));
    findings.push_back({
        .severity = Severity::Error,
        .path = "status",
        .subject = known != nullptr ? known->id : "refused",
        .message = fmt::format("its pods cannot be created: \"{}\"{}", clip(event["message"].str(), 400),
                               known != nullptr ? fmt::format(". Likely cause ({} confidence): {}",
                                                              toString(known->confidence), known->cause)
                                                : ""),
        .advice =
            known != nullptr
                ? replaceAll(known->fix, "{namespace}", space)
                : fmt::format("read the whole refusal: kubectl get events -n {} --field-selector reason=FailedCreate",
                              space),
        .object = {std::string(event.at("involvedObject.kind").str()), std::string(namespaceOf(event)),
                   std::string(owner)},
    });
  }
}

}  // namespace

Rule operandFailing() {
  return {
      .id = "operand-failing",
      .summary = "An operator pod is failing",
      .severity = "error",
      .details =
          "Runs in audit. A pod fails when it is not Ready and shows a back-off, a non-zero exit, phase Failed or a "
          "sandbox event. There is one finding for each root cause, on the first broken link of driver, toolkit, "
          "validator and device plugin.",
      .symptoms = {"Init:CrashLoopBackOff", "Init:ImagePullBackOff", "FailedCreatePodSandBox"},
      .fix = "Each finding gives the likely cause and the commands; docs/troubleshooting.md lists them all.",
      .checks = {{{Subject::Stack}, findFailingPods, {Kind::Pod}, {Kind::Event, Kind::Node, Kind::ClusterPolicy}},
                 {{Subject::Stack}, findRefusedPods, {Kind::Event}, {Kind::Pod, Kind::ClusterPolicy}}},
  };
}

}  // namespace preflight::rules
