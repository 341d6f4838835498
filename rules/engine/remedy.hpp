#pragma once

#include "rules/base/json.hpp"
#include "rules/cluster/node_set.hpp"
#include "rules/objects/kind.hpp"

namespace preflight::rules {

// One change, under its Helm key. On an object that the chart did not make, it goes to the matching field.
struct Edit {
  enum class Type { Set, SetVariable, RemoveVariable, Append };
  Type type = Type::Set;
  std::string key;
  Json value;
  // Of a variable in the list at `key`.
  std::string name;

  bool operator==(const Edit&) const = default;
};
using Edits = std::vector<Edit>;

inline Edit setValue(std::string key, Json value) {
  return {Edit::Type::Set, std::move(key), std::move(value)};
}
inline Edit appendTo(std::string key, Json item) {
  return {Edit::Type::Append, std::move(key), std::move(item)};
}
inline Edit setVariable(std::string_view section, std::string_view name, std::string_view value) {
  return {Edit::Type::SetVariable, fmt::format("{}.env", section), value, std::string(name)};
}
inline Edit removeVariable(std::string_view section, std::string_view name) {
  return {Edit::Type::RemoveVariable, fmt::format("{}.env", section), nullptr, std::string(name)};
}

// Each completes "This ...".
inline constexpr std::string_view kRestartsDriver =
    "restarts the driver wherever it runs, which evicts GPU pods and may drain those nodes";
inline constexpr std::string_view kRestartsToolkit = "restarts the toolkit wherever it runs, and with it containerd";

// Sets nvidia.com/gpu.deploy.COMPONENT on some nodes.
struct DeployLabels {
  NodeSet nodes;
  Strings components;
  bool deploy = false;
};

// A command, and what it makes of one cluster-scoped object. Null deletes it.
struct ClusterChange {
  std::string command;
  Kind kind = Kind::Namespace;
  std::string name;
  Json becomes;
};

// What a rule proposes. It is shown only if it survives a second judgement, unless it is a step and nothing else.
struct Candidate {
  // To do first and by hand, such as on the host. No judgement can see it.
  std::string step;
  std::string chartVersion;
  Edits edits;
  std::optional<DeployLabels> labels;
  std::optional<ClusterChange> change;
  // RFC 6902, on an operator Pod, which no values reach once it is made.
  Json podPatch;
  // Follows the text in brackets.
  std::string note;
  // What it does besides, where the edits alone do not show that. Completes "This ...".
  std::string effect;
  // The whole text, from a catalog row that words its own.
  std::string wording;
  // Of candidates that share this, only the best is shown.
  std::string family;
  // Safe to apply unasked, as a repair.
  bool unasked = false;
  // Nothing else keeps the working nodes working, so its restart is a cost to state, and no reason to rank it last.
  bool onlyCure = false;

  bool onlyEdits() const { return !edits.empty() && chartVersion.empty() && !labels && !change; }
  bool onlyStep() const { return edits.empty() && chartVersion.empty() && !labels && !change && podPatch.is_null(); }
};
using Candidates = std::vector<Candidate>;

// What the user is offered. All but the text may be empty.
struct Remedy {
  std::string text;
  Json values;
  Strings commands;
  std::string chartVersion;
  std::string effect;
  // It is for another cause than the likeliest.
  bool ofOtherCause = false;

  std::string describe() const { return effect.empty() ? text : fmt::format("{}. This {}", text, effect); }
};

}  // namespace preflight::rules
