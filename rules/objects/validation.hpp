#pragma once

#include "rules/base/text.hpp"
#include "rules/base/view.hpp"

// What the API server demands of a pod's fields. Each fault completes "FIELD ...", and is empty if there is none.
namespace preflight::rules {

bool isLabelKey(std::string_view text);
bool isLabelValue(std::string_view text);
// The number behind "500m" or "4Gi".
std::optional<double> quantityOf(View value);

std::string tolerationFault(View toleration);
std::string resourcesFault(View resources);
// Of a DaemonSet's rolling update.
std::string maxUnavailableFault(std::string_view text);

}  // namespace preflight::rules
