#pragma once

#include "sources/gitops/sourced_value.hpp"

// What the words of a file show, where its structure cannot be read: it is a program, or YAML that does not parse.
namespace preflight::gitops {

// A script, a program, a template or a Terraform file.
bool isProgramName(std::string_view name);
// In a folder where a package manager keeps what it has downloaded.
bool isThirdPartyCode(std::string_view path);
// Even in another encoding, the words that matter here  are ASCII.
std::string asciiTextOf(const File& file);
bool mentionsOperator(std::string_view text);

// A place that plainly installs the chart, for a tool whose files are not read.
struct InstallSign {
  std::size_t line = 0;
  // "this helm command".
  std::string_view what;
  // The chart's version, if it is written nearby.
  std::string version;
};
std::vector<InstallSign> installSignsIn(const File& file);

// What a file that does not parse seems to hold.
enum class Concern { None, Policy, Install };
Concern concernOf(const File& file);
// Its words, which may be the paths of other files.
Strings wordsOf(const File& file);

}  // namespace preflight::gitops
