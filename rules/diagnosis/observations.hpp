#pragma once

#include <unordered_map>

#include "rules/engine/context.hpp"

// What a cluster's objects say of their own health, reduced as they arrive. Collecting draws no conclusion.
namespace preflight::rules {

// Unknown is earlier than any time, so std::max passes it over.
using Moment = std::optional<Time>;

struct Exit {
  std::int64_t code = 0;
  std::string reason;
  std::string message;
  Moment at;
};

struct ContainerState {
  std::string name;
  bool init = false;
  bool ready = false;
  bool running = false;
  std::int64_t restarts = 0;
  Moment startedAt;
  // Why it waits, if it does.
  std::string reason;
  std::string message;
  // How this run ended, and the one before.
  std::optional<Exit> ended;
  std::optional<Exit> last;

  bool passed() const { return ready || (ended && ended->code == 0 && init); }
  bool hasRun() const { return running || ended || last; }
};

struct ObservedPod {
  ObjectName name;
  std::string uid;
  std::string node;
  std::string owner;
  std::string ownerKind;
  // Of the DaemonSet's template that it was made from, or 0.
  std::int64_t generation = 0;
  // Null for a user's own pod.
  const OperandRow* operand = nullptr;
  // Set for a plugin or an exporter that runs without the operator.
  const Provider* provider = nullptr;
  // The Pod without its name, node or status, which the pods of one template share.
  std::shared_ptr<const Json> shape;

  Moment created;
  Moment started;
  Moment readyChanged;
  Moment deleted;
  // Or it has completed.
  bool ready = false;
  bool completed = false;
  // Why the whole pod has failed, or has no node.
  std::string failure;
  std::string unschedulable;
  std::vector<ContainerState> containers;

  View spec() const { return View(*shape)["spec"]; }
  // A Pod for the rules to judge.
  Json whole() const;
};

struct Warning {
  std::string reason;
  std::string message;
  // Of the object that it is about.
  std::string uid;
  Moment at;
};
// By the event's name.
using Warnings = std::map<std::string, Warning>;

struct ObservedNode {
  Moment created;
  Moment readyChanged;
  // Empty while it is Ready, or if that is not known.
  std::string notReady;
};

// A node that Karpenter has asked the cloud for.
struct ObservedClaim {
  std::string pool;
  std::string node;
  Moment created;
  // The reason and the message of the first step that it has not passed. Empty once it is initialised.
  std::string awaits;
  // The cloud has refused to make its machine.
  bool launchFailed = false;
};

// A ClusterPolicy, an NVIDIADriver or a GPUCluster, as the operator reports on it.
struct ObservedPolicy {
  Moment created;
  std::string state;
  // Of the condition that explains the state.
  std::string reason;
  std::string message;
  Moment since;
};

// The API server counts the changes of a DaemonSet's template in this annotation.
inline constexpr const char* kTemplateGeneration = "deprecated.daemonset.template.generation";

struct ObservedDaemonSet {
  std::int64_t desired = 0;
  std::int64_t current = 0;
  std::int64_t ready = 0;
  std::int64_t updated = 0;
  std::int64_t misscheduled = 0;
  // Its controller has not yet seen its latest change.
  bool changed = false;
  // It replaces its pods by itself.
  bool rolls = false;
  // Of its template.
  std::int64_t generation = 0;
};

struct ProviderDaemonSet {
  const Provider* provider = nullptr;
  Moment created;
  // What decides where its pods go, as a pod's spec.
  Json placement;
  ObservedDaemonSet status;
};

// One run of one container. A node's kernel log has the node for its pod, and no container.
struct LogName {
  std::string ns;
  std::string pod;
  std::string container;
  bool previous = false;
  auto operator<=>(const LogName&) const = default;  // NOLINT(readability-implicit-bool-conversion)
};

class Observations {
 public:
  // The catalog must outlive this.
  explicit Observations(const Catalog& catalog) : catalog_(&catalog) {}

  // Returns whether the object was of interest. A later one of the same name replaces it.
  bool add(Kind kind, View object);
  // The pod, the controller or the node that the user asks about. Its pods are kept even if they show no use of a GPU.
  void askAbout(ObjectName subject) { asked_ = std::move(subject); }
  const std::optional<ObjectName>& asked() const { return asked_; }
  // Whether it is that object, or was made by it.
  bool isAsked(const ObjectName& object) const;
  bool isAsked(const ObservedPod& pod) const {
    return isAsked(pod.name) || isAsked(ObjectName{pod.ownerKind, pod.name.ns, pod.owner});
  }
  // Whether the question leaves it in.
  bool concerns(const ObservedPod& pod) const {
    return !asked_ || isAsked(pod) || (asked_->kind == "Node" && asked_->name == pod.node);
  }

  // The pods of every namespace were read, so a GPU that none holds is free.
  bool hasAllPods = false;
  std::map<ObjectName, ObservedPod> pods;
  std::map<std::string, ObservedNode, std::less<>> nodes;
  std::map<ObjectName, ObservedPolicy> policies;
  std::map<ObjectName, ObservedDaemonSet> daemonSets;
  std::map<ObjectName, ProviderDaemonSet> providerSets;
  // By node: the GPUs that are on offer in ResourceSlices.
  std::map<std::string, std::int64_t, std::less<>> draDevices;
  std::map<ObjectName, Warnings> warnings;
  // By pod: the last word of an autoscaler.
  std::map<ObjectName, Warning> scaling;
  std::map<std::string, ObservedClaim, std::less<>> claims;
  // By node: the last event that shows a manager or the kubelet changing something there.
  std::map<std::string, Moment, std::less<>> lastChange;
  std::map<std::string, Moment, std::less<>> lastReboot;
  std::map<LogName, std::string> logs;
  // What no output may show.
  Strings secrets;

 private:
  void addSlice(View spec);
  bool addPod(View object);
  bool addEvent(View event);
  void addPolicy(View object);
  void addSecrets(Strings found);

  // By node.
  std::map<std::string, std::int64_t> sliceGenerations_;
  const Catalog* catalog_;
  std::optional<ObjectName> asked_;
  std::unordered_map<std::string, std::shared_ptr<const Json>> shapes_;
};

// Takes a Pod or a pod template. Null if it is not the operator's.
const OperandRow* operandRowOf(const FailureModel& model, View pod);
// The same, for a program that runs without the operator.
const Provider* standAloneProviderOf(const Catalog& catalog, View pod);
// By the name alone of a pod, or of what makes pods.
const OperandRow* operandNamed(const FailureModel& model, std::string_view name);

}  // namespace preflight::rules
