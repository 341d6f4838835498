#pragma once

#include "rules/diagnosis/observations.hpp"
#include "rules/diagnosis/reading.hpp"

namespace preflight::rules {

inline constexpr std::string_view kOperandFailing = "operand-failing";
inline constexpr std::string_view kOperandStalled = "operand-stalled";
inline constexpr std::string_view kOperatorNotReady = "operator-not-ready";
inline constexpr std::string_view kNodeChangeStuck = "node-change-stuck";
inline constexpr std::string_view kGpusNotOffered = "gpus-not-offered";
inline constexpr std::string_view kWorkloadFailing = "workload-failing";

// The kind of object that a finding in pasted text is about.
inline constexpr std::string_view kTextKind = "Text";

// One thing that is wrong in one place. Those of one rule and subject become one finding.
struct Fault {
  std::string_view rule;
  Severity severity = Severity::Error;
  std::string subject;
  // Faults are reported in the order of their operands. Null comes last.
  const OperandRow* operand = nullptr;
  std::string node;
  ObjectName object;
  // "the driver pod fails on {nodes}". The reading's quote and causes follow it.
  std::string what;
  Interpretation reading;
  // The quote shows that something fails, and was never going to say why.
  bool onlySymptom = false;
  // Where the state of the cluster shows the cause, and no line does.
  std::string cause;
  // How it differs from a pod that works.
  std::string contrast;
  // What to do if no cause is known, and what to do in any case.
  std::string advice;
  // Further arguments of the command that the advice ends with.
  Strings arguments;
  std::string afterwards;
  // The pods that one command should fix together, and the image that fails.
  Strings pods;
  std::string image;
  // Of faults that look alike from outside, only a few have their logs read.
  std::string likeness;
  bool logRead = false;
};
using Faults = std::vector<Fault>;

// Gets a log that the observations lack. `likeness` is the same for containers that seem to fail in the same way, and
// is empty for those that seem sound.
using LogSource = std::function<std::optional<std::string>(const LogName& name, const std::string& likeness)>;

// What every part of a diagnosis looks at, and where it leaves what it finds.
class Scene {
 public:
  Scene(const Context& context, const Observations& seen, LogSource logs);

  const Context& context;
  const Observations& seen;
  const FailureModel& model;

  Faults faults;
  // What is still within its time limit, and where.
  std::map<std::string, AffectedNodes> underWay;
  std::set<std::string> startingNodes;
  // Why health cannot be shown.
  std::set<std::string> doubts;
  // The nodes that are shown to work.
  std::set<std::string> serving;

  // The pods that a change is about to replace. How they fare is history.
  std::set<const ObservedPod*> beingReplaced;
  // The objects were made from pasted text, which gives few times and leaves much out.
  bool pasted = false;

  void noteUnderWay(const std::string& what, const std::string& node);
  // Whether that long has passed. If the time is unknown it has not, except in a paste.
  bool older(Moment since, std::chrono::seconds limit) const {
    return since ? context.now() - *since >= limit : pasted;
  }
  // "25 hours".
  std::string age(Moment since) const;
  // When something was last set going on a node, or anywhere.
  Moment lastChange(std::string_view node) const;
  Moment lastChange() const { return lastChangeAnywhere_; }
  // In the order of their operands. Those that serve the whole cluster are under no node.
  const std::vector<const ObservedPod*>& operandPods(std::string_view node) const;
  const auto& operandPodsByNode() const { return operandPods_; }

  // By a policy, or by its pods on some node.
  bool showsOperator() const { return !seen.policies.empty() || operandPods_.size() > operandPods_.count(""); }
  // Nothing shows the operator, and another provider's DaemonSet is there.
  bool standsAlone() const { return seen.policies.empty() && !seen.providerSets.empty(); }
  // By a resource of NVIDIA's or of a sharing scheduler, or in a ResourceSlice.
  bool offersGpus(const Node& node) const {
    return node.profile->allocatableGpu || node.profile->sharedByScheduler || seen.draDevices.contains(node.name);
  }
  Facts factsOf(std::string_view node) const;
  // With those of a pod and one of its containers.
  Facts factsOf(const ObservedPod& pod, std::string_view container) const;
  // Latest first, and not those of an earlier object of that name.
  std::vector<const Warning*> warningsAbout(const ObjectName& object, std::string_view uid = "") const;
  // Returns whether the log could be had.
  bool addLog(Clues& clues, const ObservedPod& pod, const std::string& container, bool previous,
              const std::string& likeness);
  void addKernelLog(Clues& clues, const std::string& node) const;
  // Logs were wanted, and not one could be had.
  bool lackedLogs() const { return logsAsked_ && !logsRead_; }

 private:
  LogSource logs_;
  std::map<std::string, std::vector<const ObservedPod*>, std::less<>> operandPods_;
  std::map<std::string, Moment, std::less<>> lastChange_;
  Moment lastChangeAnywhere_;
  bool logsAsked_ = false;
  bool logsRead_ = false;
};

Clue clueOf(const Warning& warning, const ObjectName& about, const std::string& container = "");

}  // namespace preflight::rules
