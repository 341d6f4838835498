#pragma once

#include "rules/diagnosis/fleet.hpp"
#include "rules/diagnosis/scene.hpp"
#include "rules/remedy/judgement.hpp"

namespace preflight::rules {

// How far the stack gets on a group of like nodes.
struct Chain {
  AffectedNodes nodes;
  // Each link's name and state, in order.
  std::vector<std::pair<std::string, std::string>> links;
  // The link that holds up the others, or nothing.
  std::string stopsAt;
};

// What all the evidence comes to.
struct Health {
  enum class State { Ready, Starting, Failing, Unknown };
  State state = State::Unknown;
  // One sentence, without its full stop.
  std::string summary;
  // While it is neither ready nor failing, the part of that sentence which says why.
  std::string pending;
};
std::string_view toString(Health::State state);

struct Audit {
  // Root causes first.
  Findings findings;
  MergedValues merged;
  std::vector<Chain> chains;
  std::vector<NodeStatus> nodes;
  std::vector<GpuUser> users;
  std::set<Skipped> skipped;
  Findings waived;
  Health health;
};

struct AuditOptions {
  LogSource logs;
  // How long the caller has waited, if it will wait no more. A stack that is not ready is an error then.
  std::string waitedFor;
};

// Judges the policies, the operator's pods, the stack as a whole and users' GPU pods. If the
// observations hold a question, it keeps what bears on that.
Audit audit(const Environment& given, const Observations& seen, const AuditOptions& options = {});
// Adds the findings of a diagnosis that no waiver hides, and those of the other rules on the stack, with their
// remedies.
void addDiagnosed(Findings diagnosed, const Context& context, Audit& audit);

}  // namespace preflight::rules
