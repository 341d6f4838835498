#pragma once

#include <map>

#include "rules/catalog/condition.hpp"

// How the operator's pods depend on each other, and what their failures look like. docs/extending.md has the format.
namespace preflight::rules {

enum class Confidence { Low, Medium, High };
std::string_view toString(Confidence confidence);

// Lower-case pieces of text, of which any one will do.
struct AnyOf {
  Strings pieces;
  bool foundIn(std::string_view lowerText) const {
    return std::ranges::any_of(pieces, [&](const std::string& piece) { return contains(lowerText, piece); });
  }
};

struct Cause {
  std::string text;
  Confidence confidence = Confidence::Low;
  // A known fact can refute the first list. Either list, if all of it holds, puts the cause first.
  Conditions when;
  Conditions likely;
  // It is shown only where all of `only` is known to hold, and never where all of one list of `never` does.
  Conditions only;
  std::vector<Conditions> never;
  // What host facts show if it is the cause. They settle it either way.
  Conditions host;
  // What those conditions look for anywhere in the log.
  AnyOf wordsInLog;
  // How a person can tell, where facts cannot. Completes "if ...".
  std::string howToTell;
  // What fixes these nodes alone; and a setting that changes every node, with the component that it restarts.
  std::string fix;
  std::string everywhere;
  std::string restarts;
  // What the fix takes for granted, by name; and the fix to give where a fact refutes that.
  Strings needs;
  std::string otherwise;
  // Set if it is one of the causes that several rows share.
  std::string family;
  // Helm keys with their values as JSON, and variables by section.
  std::map<std::string, std::string> values;
  std::map<std::string, std::map<std::string, std::string>> variables;
};

// Something that a fix takes for granted, such as a toolkit pod to delete.
struct FixNeed {
  Conditions when;
  std::string instead;
};

// Causes that many lines have in common. They come before a row's own.
struct CauseFamily {
  std::string title;
  std::vector<Cause> causes;
  Strings foreseenBy;
};

struct KnownFailure {
  std::string id;
  // Each must be on one line.
  std::vector<AnyOf> text;
  AnyOf unless;
  // Empty for any.
  Strings containers;
  // It only says that something else failed, or is awaited.
  bool wrapper = false;
  // Normal while the stack starts; the second, until the toolkit is Ready.
  bool transient = false;
  bool afterToolkit = false;
  // A fault even where nothing else shows one.
  bool whileReady = false;
  // A later line that makes it history.
  AnyOf clearedBy;
  std::vector<Cause> causes;
  // The rules whose findings predict this line.
  Strings foreseenBy;
  // Its page in the manual.
  std::string topic;
};

struct OperandRow {
  std::string name;
  // Its pods have one of these containers, or else an app label that matches one of these globs.
  Strings apps;
  Strings containers;
  // The policy's section and the gpu.deploy label that turn it off, if any.
  std::string section;
  std::string label;
  // The operands that must be Ready before it can work.
  Strings after;
  // The operand whose work this pod does, as the validator's test pods do.
  std::string partOf;
  // It serves the cluster, and not the node that it runs on.
  bool central = false;
};

struct ContainerRow {
  std::string name;
  // Empty for any that no other row names.
  Strings operands;
  // How long it may take to pass or become Ready, once nothing holds it up.
  int minutes = 0;
  // Operands, or single steps as OPERAND/CONTAINER.
  Strings waitsFor;
  // It retries for ever without exiting; and it does nothing but wait, so it is never a cause.
  bool loops = false;
  bool onlyWaits = false;
  // It can fail and stay Ready, so that only its log tells.
  bool failsReady = false;
  // The rules whose findings are wrong for a node on which it has passed.
  Strings refutes;
};

// A label that one of the operator's managers sets while it changes a node.
struct ChangeRow {
  std::string label;
  // "the change of the MIG layout", and the operand that carries it out.
  std::string what;
  std::string manager;
  Strings failed;
  Strings underWay;
  // It may last for ever, by design.
  Strings patient;
  int minutes = 0;
  // The label that asks for the change, and the value that gpu.deploy labels have meanwhile.
  std::string request;
  std::string pause;
  std::string retry;
};

// A fact that pasted text gives away. Without a value, it is the version that follows the text.
struct TextFact {
  std::string fact;
  std::string value;
  AnyOf text;
};

struct FailureModel {
  std::vector<KnownFailure> failures;
  std::map<std::string, CauseFamily> families;
  std::map<std::string, FixNeed> needs;
  // The titles of those pages.
  std::map<std::string, std::string> topics;
  std::vector<OperandRow> operands;
  std::vector<ContainerRow> containers;
  // The operands that a node needs, in order, by its mode.
  std::map<std::string, Strings, std::less<>> chains;
  std::vector<ChangeRow> changes;
  // Lines that look like errors and are none; and the words of those that are, the gravest first.
  AnyOf routine;
  std::vector<AnyOf> errorWords;
  // For pasted text: what only programs write, and what only people do; what marks a line as no error; a failing
  // pod's states.
  AnyOf programWords;
  AnyOf proseWords;
  AnyOf minorLevels;
  AnyOf symptoms;
  // Lines that end a start-up well.
  AnyOf successes;
  std::vector<TextFact> textSigns;
  // Globs of the labels in which a failing node is compared with those that work.
  Strings comparedLabels;

  const OperandRow* operand(std::string_view name) const;
  // A row with no limit of its own if there is none.
  const ContainerRow& container(std::string_view operandName, std::string_view name) const;
};

class Field;
const FailureModel& builtInFailureModel();
// These rows come before the built-in ones, and replace those with the same ID.
FailureModel failureModelWith(const Field& rows);

}  // namespace preflight::rules
