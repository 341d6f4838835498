#pragma once

#include <functional>

#include "rules/base/text.hpp"
#include "rules/base/version.hpp"

// The conditions of all rows: known issues, users' own rules, upgrade notes and the causes of failures.
namespace preflight::rules {

// One fact, and what it must be.
struct Condition {
  // "os"; or "env", with the key "toolkit.CONTAINERD_SOCKET".
  std::string fact;
  std::string key;
  // Its text matches one of these, unless there is a range for it to be in.
  Strings globs;
  std::optional<VersionRange> versions;
  bool negated = false;
  // What it must be, as a message says it; and where its file has it, for errors.
  std::string wording;
  std::string path;
};
// All must hold.
using Conditions = std::vector<Condition>;

// Gives the fact that a condition is about, or nothing if that is unknown.
using FactLookup = std::function<std::optional<std::string>(const Condition&)>;

// Nothing if the fact is unknown.
std::optional<bool> holds(const Condition& condition, const FactLookup& facts);
// An unknown fact neither holds nor refutes.
bool allHold(const Conditions& conditions, const FactLookup& facts);
bool anyHolds(const Conditions& conditions, const FactLookup& facts);
bool anyRefuted(const Conditions& conditions, const FactLookup& facts);

// The glob that matches this text alone.
std::string literalGlob(std::string_view text);

}  // namespace preflight::rules
