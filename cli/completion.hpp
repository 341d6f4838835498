#pragma once

#include <CLI/CLI.hpp>

namespace preflight::cli {

// For bash, zsh or fish, read off the commands' own definitions.
std::string completionScript(const CLI::App& app, std::string_view shell);

}  // namespace preflight::cli
