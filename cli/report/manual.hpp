#pragma once

#include "rules/catalog/catalog.hpp"
#include "rules/registry/registry.hpp"

namespace preflight::report {

// All Markdown, made from the rules' own declarations and the catalog.
std::string explainRule(const rules::Rule& rule);
std::string rulesPage();
// The index, or with `topic` the page of one component. Empty if there is no such topic.
std::string troubleshootingPage(const rules::Catalog& catalog, std::string_view topic);

}  // namespace preflight::report
