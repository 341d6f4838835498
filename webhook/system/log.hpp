#pragma once

#include <string_view>

#include "rules/base/json.hpp"

namespace preflight {

// Each writes one JSON line to standard error. The fields never hold a request body.
void logInfo(std::string_view event, const Json& fields = Json::object());
void logWarning(std::string_view event, const Json& fields = Json::object());

}  // namespace preflight
