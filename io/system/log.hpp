#pragma once

#include <string_view>

#include "io/system/system.hpp"
#include "rules/base/json.hpp"

namespace preflight {

// Each queues one JSON line for standard error, and never waits for its reader. The fields never hold a request body.
void logInfo(std::string_view event, const Json& fields = Json::object());
void logWarning(std::string_view event, const Json& fields = Json::object());

// How many lines were lost because nobody read them in time.
std::size_t droppedLogLines();
// Gives the queued lines this long to be written.
void flushLog(Clock::duration patience);

}  // namespace preflight
