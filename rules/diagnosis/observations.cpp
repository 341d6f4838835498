#include "rules/diagnosis/observations.hpp"

#include <charconv>

#include "rules/base/secrets.hpp"
#include "rules/cluster/essentials.hpp"
#include "rules/cluster/withhold.hpp"

namespace preflight::rules {
namespace {

Moment momentOf(View time) {
  return time.isString() ? parseTime(time.str()) : std::nullopt;
}

View conditionOf(View object, std::string_view type) {
  for (const View condition : object.at("status.conditions").items()) {
    if (condition["type"].str() == type) return condition;
  }
  return {};
}

std::string reasonAndMessage(View holder, std::string_view otherwise) {
  const auto reason = holder["reason"].str().empty() ? otherwise : holder["reason"].str();
  return holder["message"].str().empty() ? std::string(reason) : fmt::format("{}: {}", reason, holder["message"].str());
}

std::optional<Exit> exitOf(View terminated) {
  if (!terminated.present()) return std::nullopt;
  return Exit{wholeQuantity(terminated["exitCode"]), terminated["reason"].text(), terminated["message"].text(),
              momentOf(terminated["finishedAt"])};
}

ContainerState containerStateOf(View status, bool init) {
  const View state = status["state"];
  return {.name = status["name"].text(),
          .init = init,
          .ready = status["ready"].flag(),
          .running = state["running"].present(),
          .restarts = wholeQuantity(status["restartCount"]),
          .startedAt = momentOf(state.at("running.startedAt")),
          .reason = state.at("waiting.reason").text(),
          .message = state.at("waiting.message").text(),
          .ended = exitOf(state["terminated"]),
          .last = exitOf(status.at("lastState.terminated"))};
}

ObservedNode observedNodeOf(View node) {
  const View ready = conditionOf(node, "Ready");
  return {momentOf(node.at("metadata.creationTimestamp")), momentOf(ready["lastTransitionTime"]),
          ready.present() && ready["status"].str() != "True" ? reasonAndMessage(ready, "NotReady") : ""};
}

ObservedClaim observedClaimOf(View claim) {
  ObservedClaim seen{labelsOf(claim)[kNodePoolLabel].text(), claim.at("status.nodeName").text(),
                     momentOf(claim.at("metadata.creationTimestamp"))};
  for (const auto* step : {"Initialized", "Registered", "Launched"}) {
    if (const View condition = conditionOf(claim, step); condition["status"].str() != "True")
      seen.awaits = reasonAndMessage(condition, "AwaitingReconciliation");
  }
  const View launch = conditionOf(claim, "Launched");
  seen.launchFailed =
      launch["status"].str() != "True" && !isOneOf(launch["reason"].str(), {"", "AwaitingReconciliation"});
  return seen;
}

ObservedDaemonSet observedDaemonSetOf(View daemonSet) {
  const auto count = [&](const char* field) { return wholeQuantity(daemonSet["status"][field]); };
  ObservedDaemonSet seen{count("desiredNumberScheduled"), count("currentNumberScheduled"), count("numberReady"),
                         count("updatedNumberScheduled"), count("numberMisscheduled")};
  seen.changed = daemonSet.at("status.observedGeneration").present() &&
                 count("observedGeneration") < wholeQuantity(daemonSet.at("metadata.generation"));
  seen.rolls = daemonSet.at("spec.updateStrategy.type").str() != "OnDelete";
  seen.generation = wholeQuantity(annotationsOf(daemonSet)[kTemplateGeneration]);
  return seen;
}

const OperandRow* operandOfApp(const FailureModel& model, std::string_view app) {
  const auto found =
      std::ranges::find_if(model.operands, [&](const OperandRow& row) { return matchesAnyGlob(app, row.apps); });
  return found != model.operands.end() ? &*found : nullptr;
}

}  // namespace

const OperandRow* operandRowOf(const FailureModel& model, View pod) {
  for (const View container : pod.at("spec.containers").items()) {
    for (const auto& row : model.operands) {
      if (has(row.containers, container["name"].str())) return &row;
    }
  }
  const View labels = labelsOf(pod);
  for (const auto app : {labels["app"].str(), labels["app.kubernetes.io/name"].str()}) {
    if (const auto* row = operandOfApp(model, app)) return row;
  }
  return labels["app.kubernetes.io/managed-by"].str() == "gpu-operator" ? &model.operands.back() : nullptr;
}

const Provider* standAloneProviderOf(const Catalog& catalog, View pod) {
  const View labels = labelsOf(pod);
  const bool operators = labels["app.kubernetes.io/managed-by"].str() == "gpu-operator" ||
                         operandOfApp(catalog.failureModel(), labels["app"].str()) != nullptr;
  return operators ? nullptr : catalog.providers.providerOf(pod);
}

const OperandRow* operandNamed(const FailureModel& model, std::string_view name) {
  // Its name starts with that of the Helm release, which is often the operator's.
  if (contains(name, "node-feature-discovery")) name = "node-feature-discovery";
  // A pod is named as its app, with a hash or two.
  constexpr std::size_t shortestHash = 5;
  for (int hashes = 0; hashes <= 2; ++hashes, name = name.substr(0, name.rfind('-'))) {
    if (const auto* row = operandOfApp(model, name)) return row;
    if (name.substr(name.rfind('-') + 1).size() < shortestHash) break;
  }
  return nullptr;
}

Json ObservedPod::whole() const {
  Json pod = *shape;
  pod["metadata"]["name"] = name.name;
  if (!node.empty()) pod["spec"]["nodeName"] = node;
  return pod;
}

bool Observations::isAsked(const ObjectName& object) const {
  if (!asked_ || object.ns != asked_->ns) return false;
  // A ReplicaSet has the name of its Deployment, and a hash.
  if (object.kind == "ReplicaSet" && asked_->kind == "Deployment")
    return object.name.substr(0, object.name.rfind('-')) == asked_->name;
  return object == *asked_;
}

// While a driver replaces its slices, those of the generation before are still there.
void Observations::addSlice(View spec) {
  const auto node = spec["nodeName"].text();
  const auto generation = wholeQuantity(spec.at("pool.generation"));
  std::int64_t& newest = sliceGenerations_[node];
  if (generation > newest) draDevices[node] = 0;
  newest = std::max(newest, generation);
  if (generation == newest) draDevices[node] += static_cast<std::int64_t>(spec["devices"].itemCount());
}

bool Observations::add(Kind kind, View object) {
  switch (kind) {
    case Kind::Pod:
      return addPod(object);
    case Kind::Event:
      return addEvent(essentials(kind, object));
    case Kind::Node:
      nodes[std::string(nameOf(object))] = observedNodeOf(object);
      return true;
    case Kind::NodeClaim:
      claims[std::string(nameOf(object))] = observedClaimOf(object);
      return true;
    case Kind::ClusterPolicy:
    case Kind::NvidiaDriver:
    case Kind::GpuCluster:
      addPolicy(object);
      return true;
    case Kind::ResourceSlice:
      if (object.at("spec.driver").str() != "gpu.nvidia.com" || object.at("spec.devices").empty()) return false;
      addSlice(object["spec"]);
      return true;
    case Kind::DaemonSet: {
      if (const auto* provider = standAloneProviderOf(*catalog_, object.at("spec.template"))) {
        providerSets[ObjectName::of(object)] = {provider, momentOf(object.at("metadata.creationTimestamp")),
                                                podShape(object.at("spec.template"), false)["spec"],
                                                observedDaemonSetOf(object)};
        return true;
      }
      if (operandRowOf(catalog_->failureModel(), object.at("spec.template")) == nullptr) return false;
      daemonSets[ObjectName::of(object)] = observedDaemonSetOf(object);
      return true;
    }
    default:
      return false;
  }
}

bool Observations::addPod(View object) {
  ObservedPod pod{.name = ObjectName::of(object), .provider = standAloneProviderOf(*catalog_, object)};
  if (pod.provider == nullptr) pod.operand = operandRowOf(catalog_->failureModel(), object);
  pod.owner = controllerOf(object)["name"].str();
  pod.ownerKind = controllerOf(object)["kind"].str();
  if (pod.operand == nullptr && pod.provider == nullptr && !isAsked(pod) && subjectOf(object) != Subject::Workload)
    return false;

  Json shape = podShape(object, pod.operand != nullptr);
  auto& shared = shapes_[dump(shape)];
  const bool firstOfItsShape = !shared;
  if (firstOfItsShape) shared = std::make_shared<const Json>(std::move(shape));
  const View status = object["status"];
  const View ready = conditionOf(object, "Ready");
  const View scheduled = conditionOf(object, "PodScheduled");
  pod.shape = shared;
  pod.uid = object.at("metadata.uid").str();
  pod.node = pod.operand != nullptr || pod.provider != nullptr ? nodeNameOf(object) : object.at("spec.nodeName").str();
  pod.generation = wholeQuantity(labelsOf(object)["pod-template-generation"]);
  pod.created = momentOf(object.at("metadata.creationTimestamp"));
  pod.started = status["startTime"].isString() ? momentOf(status["startTime"]) : pod.created;
  pod.readyChanged = momentOf(ready["lastTransitionTime"]);
  pod.deleted = momentOf(object.at("metadata.deletionTimestamp"));
  pod.completed = status["phase"].str() == "Succeeded";
  pod.ready = ready["status"].str() == "True" || pod.completed;
  if (firstOfItsShape || !pod.ready || isAsked(pod)) addSecrets(secretsIn(object["spec"]));
  if (status["phase"].str() == "Failed") pod.failure = reasonAndMessage(status, "Failed");
  // A gated pod is queued, and has not been refused.
  if (scheduled["status"].str() == "False" && scheduled["reason"].str() != "SchedulingGated")
    pod.unschedulable = reasonAndMessage(scheduled, "Unschedulable");
  for (const bool init : {true, false}) {
    for (const View container : status[init ? "initContainerStatuses" : "containerStatuses"].items())
      pod.containers.push_back(containerStateOf(container, init));
  }
  pod.containers.shrink_to_fit();
  pods.insert_or_assign(ObjectName::of(object), std::move(pod));
  return true;
}

bool Observations::addEvent(View event) {
  const View about = event["involvedObject"];
  const auto reason = event["reason"].str();
  const bool ofNode = about["kind"].str() == "Node";
  const Moment at = momentOf(event["lastTimestamp"]);
  const auto node = (ofNode ? about["name"] : event.at("source.host")).str();
  const bool change =
      !node.empty() && isOneOf(reason, {"Killing", "GPUDriverUpgrade", "NodeNotSchedulable", "Rebooted"});
  if (change) lastChange[std::string(node)] = std::max(lastChange[std::string(node)], at);
  if (ofNode && reason == "Rebooted") lastReboot[std::string(node)] = std::max(lastReboot[std::string(node)], at);
  const auto ns = ofNode ? "" : (about["namespace"].present() ? about["namespace"].str() : namespaceOf(event));
  const ObjectName subject{about["kind"].text(), std::string(ns), about["name"].text()};
  Warning warning{std::string(reason), event["message"].text(), about["uid"].text(), at};
  // Karpenter uses the scheduler's reason for its own refusals.
  if (isOneOf(reason, {"Nominated", "TriggeredScaleUp", "NotTriggerScaleUp", "FailedScaleUp", "IgnoredInScaleUp"}) ||
      (reason == "FailedScheduling" &&
       matchesAnyGlob(event.at("source.component").str(), {"karpenter", "eks-auto-mode/*"}))) {
    if (Warning& last = scaling[subject]; last.at <= at) last = std::move(warning);
    return true;
  }
  if (event["type"].str() == "Normal") return change;
  warnings[subject][std::string(nameOf(event))] = std::move(warning);
  return true;
}

void Observations::addPolicy(View object) {
  addSecrets(secretsIn(object["spec"]));
  addSecrets(withheldVariables(*catalog_, object["spec"]));
  if (object.at("metadata.deletionTimestamp").present()) return;
  // On failure the Ready condition's own reason is just "Error".
  const View error = conditionOf(object, "Error");
  const View telling = error["status"].str() == "True" ? error : conditionOf(object, "Ready");
  policies[ObjectName::of(object)] = {momentOf(object.at("metadata.creationTimestamp")),
                                      object.at("status.state").text(), telling["reason"].text(),
                                      telling["message"].text(), momentOf(telling["lastTransitionTime"])};
}

void Observations::addSecrets(Strings found) {
  for (auto& secret : withoutPlainWords(std::move(found))) addOnce(secrets, std::move(secret));
}

}  // namespace preflight::rules
