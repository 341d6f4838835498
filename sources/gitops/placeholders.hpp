#pragma once

#include <map>

#include "sources/gitops/sourced_value.hpp"

// ${NAME}, {{ templates }} and the other marks of a value that something else fills in.
namespace preflight::gitops {

struct Variable {
  std::string text;
  // Where it is defined, unless on the command line.
  SourcedValue written;
  // Of a variable from a Secret: where its text is noted when it is used, so that the report can hide it.
  std::set<std::string>* usedSecrets = nullptr;
};

struct Variables {
  std::map<std::string, Variable, std::less<>> named;
  // No others are defined, so ${NAME:=default} gives its default.
  bool complete = false;
  // The text goes to Helm as it is, unless through envsubst. So only ${UPPER_CASE} can be a placeholder there.
  bool plainValues = false;
};

struct Expansion {
  std::string text;
  // The first placeholder that is left in the text, if any.
  std::string unknown;
  // The one variable that was filled in, if it is only one.
  const Variable* source = nullptr;
  // Flux has filled something in, and parses the result again.
  bool retyped = false;
  // Some of it came from a Secret.
  bool secret = false;
  // The whole is {{ NAME | quote }}, so it stays text whatever it looks like.
  bool quoted = false;
};
Expansion expand(std::string_view text, const Variables& variables);
// Makes a variable of each scalar under a value, named by its path.
void addVariables(Variables& variables, const SourcedValue& value, const std::string& name);
// "${NAME} at FILE:LINE has no value; give it with --var".
std::string explainPlaceholder(std::string_view placeholder, const SourceLocation& location);

// A template as YAML with the same lines: code that stands alone is gone, and the rest has become plain words.
struct Masked {
  std::string text;
  TemplateLines lines;
};
Masked maskTemplates(std::string_view text);
// Gives the strings of a masked text their code back.
void unmask(manifest::Tree& tree);

}  // namespace preflight::gitops
