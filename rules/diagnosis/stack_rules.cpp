#include "rules/diagnosis/stack_rules.hpp"

#include "rules/diagnosis/scene.hpp"

namespace preflight::rules {

const std::vector<Rule>& diagnosedRules() {
  static const std::vector<Check> diagnosis{
      {.subjects = {Subject::Stack}, .partialWithout = {Kind::Node, Kind::ClusterPolicy, Kind::Pod, Kind::Event}}};
  static const std::vector<Rule> rules{
      {.id = std::string(kOperandFailing),
       .summary = "A pod of the operator, or a stand-alone plugin or exporter, is failing",
       .severity = "error; a warning if only the log of a Ready pod shows it, or for a stand-alone pod that the GPUs "
                   "do not need",
       .details = "Runs in audit and explain. A pod fails when it exits, cannot be created, placed, pulled or set up, "
                  "or passes its container's time limit, while nothing that it needs holds it up. There is one finding "
                  "for each cause, with the lines that show it.",
       .symptoms = {"Init:CrashLoopBackOff", "Init:ImagePullBackOff", "FailedCreatePodSandBox"},
       .fix = "Each finding gives the likely cause and the commands; docs/troubleshooting.md lists them all.",
       .checks = diagnosis},
      {.id = std::string(kOperandStalled),
       .summary = "The stack waits for a component that has no pod",
       .severity = "error",
       .details = "Runs in audit. Pods have waited past their time limit for a component that is off, kept away by a "
                  "label or never created, or a GPU node has had none of the operator's pods for ten minutes. It does "
                  "not say that a "
                  "host lacks a driver, which nothing in the cluster shows.",
       .symptoms = {"Init:0/1 for ever, with no nvidia-driver-daemonset pod"},
       .fix = "Fix that part on the host, or let the component's pod onto the node.",
       .checks = diagnosis},
      {.id = std::string(kOperatorNotReady),
       .summary = "The operator reports an error, or does not report ready",
       .severity = "error",
       .details =
           "Runs in audit. An error in the conditions of a ClusterPolicy, an NVIDIADriver or a GPUCluster always "
           "counts. A plain notReady, or no status at all, counts after ten quiet minutes if no other finding "
           "explains it, and so does the end of --wait.",
       .symptoms = {"ReconcileFailed", "ClusterPolicy is notReady, and no pod fails"},
       .fix = "Fix what the operator's message names; it then tries again by itself.",
       .checks = diagnosis},
      {.id = std::string(kNodeChangeStuck),
       .summary = "A driver upgrade, or a change of MIG, vGPU or CC mode, failed or hangs",
       .severity = "error",
       .details = "Runs in audit. The managers stay Ready and report through node labels. Labels carry no time, so a "
                  "change counts as hanging when no pod or event on the node has shown progress for its time limit.",
       .symptoms = {"nvidia.com/mig.config.state=failed", "nvidia.com/gpu-driver-upgrade-state=upgrade-failed",
                    "paused-for-driver-upgrade"},
       .fix = "Fix the cause that the manager logged, then set the change going again as the finding says.",
       .checks = diagnosis},
      {.id = std::string(kGpusNotOffered),
       .summary = "A GPU node offers fewer GPUs than it has",
       .severity = "error; a warning for a cordoned node, for fewer than its twins, and for two plugins on one node",
       .details = "Runs in audit, on nodes where no pod explains it. The node is not Ready, advertises nothing, has "
                  "less allocatable than capacity, or less than GPU Feature Discovery counts or its instance type has.",
       .symptoms = {"nvidia.com/gpu: 0", "marking device as unhealthy"},
       .fix = "The device plugin's log usually has the cause, and the finding quotes it.",
       .checks = diagnosis},
      {.id = std::string(kWorkloadFailing),
       .summary = "A user's GPU pod is Pending or failing",
       .severity = "error; a warning if waiting may end it",
       .details = "Runs in explain, and in audit on the GPU pods of its files or with -A. It tells a broken stack from "
                  "a resource that no node offers, a selector, a taint and full nodes. Errors of the program itself "
                  "are reported only by explain.",
       .symptoms = {"Insufficient nvidia.com/gpu", "unsatisfied condition: cuda>="},
       .fix = "Each finding says what to change in the pod, or on the nodes.",
       .checks = diagnosis},
  };
  return rules;
}

}  // namespace preflight::rules
