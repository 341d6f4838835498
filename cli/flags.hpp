#pragma once

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"

namespace preflight::cli {

// Each binds one command's flags to the arguments.
void addPlanFlags(CLI::App& command, Arguments& arguments);
void addCheckFlags(CLI::App& command, Arguments& arguments);
void addAuditFlags(CLI::App& command, Arguments& arguments);
void addStatusFlags(CLI::App& command, Arguments& arguments);
void addExplainFlags(CLI::App& command, Arguments& arguments);
void addServeFlags(CLI::App& command, Arguments& arguments);
void addProbeFlags(CLI::App& command, Arguments& arguments);
void addSnapshotFlags(CLI::App& command, Arguments& arguments);
void addRulesFlags(CLI::App& command, Arguments& arguments);
void addCatalogShowFlags(CLI::App& command, Arguments& arguments);
void addCatalogRenderFlags(CLI::App& command, Arguments& arguments);
void addCatalogRefreshFlags(CLI::App& command, Arguments& arguments);
void addCompletionFlags(CLI::App& command, Arguments& arguments);
void addHelpFlags(CLI::App& command, Arguments& arguments);

}  // namespace preflight::cli
