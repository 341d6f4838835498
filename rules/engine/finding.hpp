#pragma once

#include "rules/engine/remedy.hpp"
#include "rules/engine/skipped.hpp"

namespace preflight::rules {

enum class Severity { Warning, Error };

inline std::string_view toString(Severity severity) {
  return severity == Severity::Error ? "error" : "warning";
}
inline Severity errorIf(bool certain) {
  return certain ? Severity::Error : Severity::Warning;
}

struct ObjectName {
  std::string kind;
  std::string ns;
  std::string name;

  static ObjectName of(View object);
  // "Pod team/trainer".
  std::string describe() const;
  auto operator<=>(const ObjectName&) const = default;
};

// A line that shows a failure, and where it came from.
struct Quote {
  std::string source;
  std::string text;
  // Its number, where the source is a file.
  std::size_t line = 0;
};

// The parts of a diagnosed finding's message, for the reports that set them apart.
struct Diagnosis {
  struct Cause {
    std::string text;
    // The check that would confirm it. Completes "if ...".
    std::string condition;
    // The first thing to do about it.
    std::string fix;
  };

  // The symptom that adds nothing to the quoted line.
  static constexpr const char* kFailureInText = "this text shows a failure";

  std::string symptom;
  // The likeliest first.
  std::vector<Cause> causes;
  // The evidence favours the first cause over the others.
  bool settled = false;
  // How the failing nodes or pods differ from those that work.
  std::string contrast;
  // The rule whose finding predicted this, and is its cause.
  std::string foreseenBy;
  // The rules that may. A warning does not outweigh a cause that the evidence itself shows.
  Strings foreseeableBy;
  bool outweighsWarnings = false;
};

// A place in the text of one entry of a ConfigMap in the operator's namespace.
struct ConfigPlace {
  std::string ns;
  std::string configMap;
  std::string entry;
  // Within the text, as YAML: "sharing.timeSlicing.resources[0].replicas".
  std::string path;
};

struct Finding {
  Severity severity = Severity::Warning;
  // The field at fault: "spec.toolkit.env[1].value".
  std::string path;
  // Of a finding on Helm values: what is at fault. A key is wrong whatever its value. One of an umbrella chart has its
  // path from that chart's top.
  enum class Blames { Value, Key, UmbrellaKey, ChartVersion, Remediation };
  Blames blames = Blames::Value;
  // What the finding is about, such as an image reference. With the rule, it tells an old fault from a new one.
  std::string subject;
  std::string message;
  // Best first. The advice, in words alone, comes after those that are harmless, and stands in if none survives.
  Candidates candidates;
  std::string advice;
  AffectedNodes nodes;
  // What a diagnosis rests on, the error first.
  std::vector<Quote> evidence;
  std::optional<Diagnosis> diagnosis;
  // A warning that strict mode denies.
  bool strict = false;
  // It says that its nodes cannot offer their GPUs, which one that does with these very settings refutes.
  bool refutable = false;
  // It is about an image, which one such node proves to exist for all.
  bool refutedByAnyNode = false;
  // It only follows from another finding, so it gets no Event of its own.
  bool secondary = false;
  // It says that the host lacks something, which a remedy's step by hand may be about to install.
  bool awaitsHost = false;

  // It is a warning only because the cluster does not show enough. A plan fixes it as it would an error.
  bool mendedByPlan = false;
  // Where the fault is written, if that is in the ConfigMap that `path` names.
  std::optional<ConfigPlace> inConfig;

  // The engine fills these in.
  std::string rule;
  ObjectName object;
  // An error that became a warning because the cluster's version has it too.
  bool preexisting = false;

  // The proof turns the candidates into these. The last four come from the first remedy.
  std::vector<Remedy> remedies;
  std::string fix;
  // Helm values that clear it, and an RFC 6902 patch that is safe to apply unasked. Either may be null.
  Json values;
  Json patch;
  // What that patch does to a policy.
  Edits repair;

  // Makes an error a warning. `why` completes "because ...".
  void demote(std::string_view why);
  // Keeps it from being repaired unasked.
  void onlyAdvise();
  bool isError() const { return severity == Severity::Error; }
  bool sameFaultAs(const Finding& other) const { return rule == other.rule && subject == other.subject; }
};
using Findings = std::vector<Finding>;

// Keeps the order within each severity.
void sortErrorsFirst(Findings& findings);
// The findings' patches as one, which may be empty.
Json combinedPatch(const Findings& findings);

}  // namespace preflight::rules
