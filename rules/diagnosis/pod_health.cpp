#include "rules/diagnosis/pod_health.hpp"

namespace preflight::rules {
namespace {

View readyCondition(View pod) {
  for (const View condition : pod.at("status.conditions").items()) {
    if (condition["type"].str() == "Ready") return condition;
  }
  return {};
}

std::vector<View> containerStatuses(View pod) {
  std::vector<View> statuses;
  for (const auto* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const View status : pod["status"][list].items()) statuses.push_back(status);
  }
  return statuses;
}

std::string describeExit(View terminated) {
  const auto code = terminated["exitCode"].integer().value_or(0);
  if (code == 0) return {};
  const auto message = trim(terminated["message"].str());
  return message.empty() ? fmt::format("exit code {} ({})", code, terminated["reason"].str()) : std::string(message);
}

std::string containerFault(View status) {
  if (status["ready"].flag()) return {};
  if (status.at("state.terminated").present()) return describeExit(status.at("state.terminated"));
  const View last = status.at("lastState.terminated");
  const auto reason = status.at("state.waiting.reason").str();
  const bool stuck = reason.ends_with("BackOff") || reason.ends_with("Error") || reason.starts_with("Err") ||
                     reason == "InvalidImageName";
  // A reboot ends every container with reason Unknown, which is no fault of theirs.
  std::string exit = stuck || last["reason"].str() != "Unknown" ? describeExit(last) : "";
  if (!stuck || (reason == "CrashLoopBackOff" && !exit.empty())) return exit;
  const auto message = status.at("state.waiting.message").str();
  return message.empty() ? std::string(reason) : fmt::format("{}: {}", reason, message);
}

}  // namespace

EventIndex::EventIndex(const Objects& all) {
  for (const auto& [key, entry] : all) {
    const View event = entry.view();
    const View about = event["involvedObject"];
    if (event["type"].str() == "Normal") continue;
    const auto space = about["namespace"].present() ? about["namespace"].str() : namespaceOf(event);
    events_[{std::string(about["kind"].str()), std::string(space), std::string(about["name"].str())}].push_back(event);
  }
  for (auto& [object, events] : events_) {
    std::ranges::stable_sort(events, std::greater(), [](View event) { return event["lastTimestamp"].str(); });
  }
}

std::vector<View> EventIndex::about(View object) const {
  const auto found = events_.find(ObjectName::of(object));
  if (found == events_.end()) return {};
  std::vector<View> events = found->second;
  const auto uid = object.at("metadata.uid").str();
  std::erase_if(events, [&](View event) {
    return !uid.empty() && !isOneOf(event.at("involvedObject.uid").str(), {"", uid});
  });
  return events;
}

bool isReady(View pod) {
  return readyCondition(pod)["status"].str() == "True" || pod.at("status.phase").str() == "Succeeded";
}

std::string_view readySince(View pod) {
  return isReady(pod) ? readyCondition(pod)["lastTransitionTime"].str() : "";
}

bool hasPassed(View pod, std::string_view initContainer) {
  return pod.at("status.initContainerStatuses").named(initContainer).at("state.terminated.exitCode").integer() == 0;
}

bool waitsInInit(View pod) {
  return pod.at("status.phase").str() == "Pending" &&
         std::ranges::any_of(pod.at("status.initContainerStatuses").items(),
                             [](View status) { return !status.at("state.terminated").present(); });
}

std::vector<Evidence> evidenceOf(View pod, const EventIndex& events, const LogTails& logs) {
  std::vector<Evidence> evidence;
  if (isReady(pod)) return evidence;
  bool sandboxWorks = false;
  for (const View status : containerStatuses(pod)) {
    sandboxWorks = sandboxWorks || status.at("state.running").present() || status.at("state.terminated").present();
    auto fault = containerFault(status);
    if (fault.empty()) continue;
    const std::string container(status["name"].str());
    const bool ran = status.at("state.terminated").present() || status.at("lastState.terminated").present();
    evidence.push_back({container, std::move(fault),
                        ran && logs ? logs(pod, container, !status.at("state.terminated").present()) : ""});
  }
  if (evidence.empty() && pod.at("status.phase").str() == "Failed") {
    evidence.push_back(
        {.text = fmt::format("{}: {}", pod.at("status.reason").present() ? pod.at("status.reason").str() : "Failed",
                             pod.at("status.message").str())});
  }

  // A sandbox event counts by itself; others only add the detail that a back-off leaves out.
  const std::string container = evidence.empty() ? "" : evidence.front().container;
  const bool failing = !evidence.empty();
  for (const View event : events.about(pod)) {
    const bool sandbox = event["reason"].str() == "FailedCreatePodSandBox";
    if (sandbox ? sandboxWorks || failing : !failing) continue;
    evidence.push_back({container, std::string(event["message"].str()), "", std::string(event["lastTimestamp"].str())});
  }
  return evidence;
}

}  // namespace preflight::rules
