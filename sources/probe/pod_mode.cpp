#include "sources/probe/pod_mode.hpp"

#include <unistd.h>

#include <csignal>
#include <fstream>
#include <future>

#include "io/system/error.hpp"
#include "io/system/system.hpp"
#include "sources/probe/probe.hpp"

namespace preflight::probe {
namespace {

// Together they stay within the minute for which facts are promised.
constexpr std::chrono::seconds kPause{10};
constexpr std::chrono::seconds kLongestReading{30};

// A probe that hangs on a dead file server must not seem to be watching the host.
Json probeInTime(const Options& options) {
  auto reading = std::async(std::launch::async, probeHost, options.root, options.node);
  if (reading.wait_for(kLongestReading) == std::future_status::ready) return reading.get();
  writeStderr("gpu-preflight: the host's files did not answer within 30 s; a network file system may be down\n");
  _exit(2);
}

// In place, since the kubelet mounts the file itself.
void overwrite(const std::string& path, const Json& document) {
  std::ofstream file(path, std::ios::binary);
  file << dump(document);
  file.close();
  if (!file) throw UserError(fmt::format("{}: cannot be written: {}", path, std::generic_category().message(errno)));
}

// A container that is killed leaves no message, so its successor must find no memory and report afresh.
Json takeMemory(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return nullptr;
  Json last = Json::parse(readSmallFile(path), nullptr, false);
  overwrite(path, nullptr);
  return last;
}

}  // namespace

void run(const Options& options) {
  Json document = probeInTime(options);
  if (options.messageFile.empty()) return writeStdout(dump(document, 2) + "\n");
  if (!options.memoryFile.empty()) {
    // The first process of a container gets no signal that it does not handle.
    std::ignore = std::signal(SIGTERM, [](int) { _exit(0); });
    for (const Json last = takeMemory(options.memoryFile); sameFacts(document, last); document = probeInTime(options))
      sleepFor(kPause, {});
  }
  overwrite(options.messageFile, document);
  if (!options.memoryFile.empty()) overwrite(options.memoryFile, document);
}

}  // namespace preflight::probe
