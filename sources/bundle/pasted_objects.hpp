#pragma once

#include "rules/diagnosis/pasted.hpp"

namespace preflight::bundle {

// The Nodes, Pods and DaemonSets that a text shows in kubectl's tables, its descriptions or a list of labels. People
// paste fragments, so each object has only the fields that the text has.
std::vector<Json> objectsInPaste(std::string_view text, const rules::Catalog& catalog);

}  // namespace preflight::bundle
