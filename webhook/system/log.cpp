#include "webhook/system/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "rules/base/secrets.hpp"

namespace preflight {
namespace {

void writeLogLine(spdlog::level::level_enum level, std::string_view event, Json fields) {
  for (auto& field : fields) {
    if (field.is_string()) field = hideSecrets(View(field).str());
  }
  static spdlog::logger logger = [] {
    spdlog::logger made("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)", spdlog::pattern_time_type::utc);
    return made;
  }();
  // The pattern opens the object, and the fields' own brace closes it.
  const auto rest = fields.empty() ? "}" : "," + fields.dump(-1, ' ', true, Json::error_handler_t::replace).substr(1);
  logger.log(level, R"("event":"{}"{})", event, rest);
}

}  // namespace

void logInfo(std::string_view event, const Json& fields) {
  writeLogLine(spdlog::level::info, event, fields);
}

void logWarning(std::string_view event, const Json& fields) {
  writeLogLine(spdlog::level::warn, event, fields);
}

}  // namespace preflight
