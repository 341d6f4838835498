#pragma once

#include <CLI/CLI.hpp>

#include "rules/base/text.hpp"

// The help and the manual page, both read off the commands' own definitions.
namespace preflight::cli {

// Each is what follows the program's name.
void setExamples(CLI::App& command, const Strings& examples);

std::string helpOf(const CLI::App& command, std::size_t width);
std::string manualPage(const CLI::App& app);

std::vector<const CLI::App*> commandsOf(const CLI::App& parent);
Strings namesUnder(const CLI::App& parent);
// A command and all those under it, parents first.
std::vector<const CLI::App*> commandTree(const CLI::App& top);
// "gpu-preflight catalog show".
std::string fullNameOf(const CLI::App& command);
// "-o" and "--output"; none for a positional argument.
Strings flagsOf(const CLI::Option& option);
// "FILE", or "text|json"; empty for a switch.
std::string valueOf(const CLI::Option& option);

}  // namespace preflight::cli
