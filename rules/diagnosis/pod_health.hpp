#pragma once

#include "rules/diagnosis/scene.hpp"

// What one pod shows by itself, whoever owns it.
namespace preflight::rules {

// The container that the pod has come to. Null if all have passed, or if the kubelet has not reported any.
const ContainerState* currentContainer(const ObservedPod& pod);

enum class Trouble {
  None,
  // It has no node or no image, which no other pod can be to blame for.
  CannotBegin,
  // Only warnings tell that the kubelet cannot set it up.
  NotSetUp,
  // A container exits or cannot be created, or the pod has failed.
  Crashes,
};
// Warnings from before `since` do not count.
Trouble troubleOf(const Scene& scene, const ObservedPod& pod, Moment since = {});

// A container that is Ready now, but only between crashes. Null if there is none.
const ContainerState* flappingContainer(const Scene& scene, const ObservedPod& pod);

// Reads the status, the warnings and the logs of a pod at one container. The caller says what the fault is.
Fault examine(Scene& scene, const ObservedPod& pod, const ContainerState* container, std::string_view rule);
// The same without logs, which costs no request.
Interpretation glanceAt(const Scene& scene, const ObservedPod& pod);
// Reads the logs of a Ready pod's containers that can fail and stay Ready.
Fault examineReady(Scene& scene, const ObservedPod& pod, const std::string& likeness);

}  // namespace preflight::rules
