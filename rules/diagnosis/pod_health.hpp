#pragma once

#include "rules/engine/context.hpp"

namespace preflight::rules {

// Something that a pod, its events or its log says went wrong.
struct Evidence {
  // Empty if it concerns the whole pod.
  std::string container;
  std::string text;
  // The tail of that container's log, if it could be had.
  std::string log;
  // When an event last happened.
  std::string time;
};

// The warning events of a cluster, by the object that they are about.
class EventIndex {
 public:
  explicit EventIndex(const Objects& all);
  // Latest first.
  std::vector<View> about(View object) const;

 private:
  std::map<ObjectName, std::vector<View>> events_;
};

bool isReady(View pod);
// When the pod last became Ready, or nothing.
std::string_view readySince(View pod);
bool hasPassed(View pod, std::string_view initContainer);
bool waitsInInit(View pod);

// Why a pod that is not Ready counts as failing, most telling first. Empty while it is only starting.
std::vector<Evidence> evidenceOf(View pod, const EventIndex& events, const LogTails& logs);

}  // namespace preflight::rules
