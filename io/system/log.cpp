#include "io/system/log.hpp"

#include <spdlog/async.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include "rules/base/secrets.hpp"

namespace preflight {
namespace {

constexpr std::size_t kMostQueuedLines = 1024;
constexpr std::size_t kLongestField = 1024;

// Not through stdio, whose lock a blocked write would hold against the program's exit.
class DescriptorSink : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  std::atomic<std::size_t> written = 0;
  std::atomic<std::size_t> failed = 0;

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    std::string_view rest(line.data(), line.size());
    for (ssize_t size = 0; !rest.empty() && (size = ::write(STDERR_FILENO, rest.data(), rest.size())) > 0;)
      rest.remove_prefix(static_cast<std::size_t>(size));
    ++(rest.empty() ? written : failed);
  }
  void flush_() override {}
};

struct Log {
  Log() { logger->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)", spdlog::pattern_time_type::utc); }

  std::shared_ptr<DescriptorSink> sink = std::make_shared<DescriptorSink>();
  std::shared_ptr<spdlog::details::thread_pool> queue =
      std::make_shared<spdlog::details::thread_pool>(kMostQueuedLines, 1);
  std::shared_ptr<spdlog::async_logger> logger =
      std::make_shared<spdlog::async_logger>("", sink, queue, spdlog::async_overflow_policy::overrun_oldest);
  std::atomic<std::size_t> queued = 0;
};

Log& theLog() {
  // Never destroyed: that would wait for a writer that may be blocked for good.
  static Log* const log = new Log;
  return *log;
}

void writeLogLine(spdlog::level::level_enum level, std::string_view event, Json fields) {
  for (auto& field : fields) {
    if (field.is_string()) field = clip(hideSecrets(View(field).str()), kLongestField);
  }
  // The pattern opens the object, and the fields' own brace closes it.
  const auto rest = fields.empty() ? "}" : "," + fields.dump(-1, ' ', true, Json::error_handler_t::replace).substr(1);
  ++theLog().queued;
  theLog().logger->log(level, R"("event":"{}"{})", event, rest);
}

}  // namespace

void logInfo(std::string_view event, const Json& fields) {
  writeLogLine(spdlog::level::info, event, fields);
}

void logWarning(std::string_view event, const Json& fields) {
  writeLogLine(spdlog::level::warn, event, fields);
}

std::size_t droppedLogLines() {
  return theLog().queue->overrun_counter() + theLog().sink->failed;
}

void flushLog(Clock::duration patience) {
  const auto deadline = Clock::now() + patience;
  while (theLog().sink->written + droppedLogLines() < theLog().queued && Clock::now() < deadline)
    sleepFor(std::chrono::milliseconds(2), {});
}

}  // namespace preflight
