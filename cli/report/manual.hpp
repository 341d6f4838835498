#pragma once

#include "rules/catalog/catalog.hpp"
#include "rules/registry/registry.hpp"

namespace preflight::report {

// All Markdown, made from the rules' own declarations and the catalog.
std::string explainRule(const rules::Rule& rule);
std::string rulesPage();
std::string troubleshootingPage(const rules::Catalog& catalog);

}  // namespace preflight::report
