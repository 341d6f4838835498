#include "io/system/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include <poll.h>
#include <csignal>
#include <thread>
#include "io/system/error.hpp"
#include "io/system/system.hpp"

namespace preflight {
namespace {

std::vector<char*> pointersTo(Strings& words) {
  std::vector<char*> pointers;
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

bool becomesReadable(int descriptor, Clock::time_point deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
  pollfd wanted{descriptor, POLLIN};
  return left > 0 && poll(&wanted, 1, static_cast<int>(left)) > 0;
}

// Closes the descriptor, which ends a program that would write for ever.
std::string drain(int descriptor, Clock::time_point deadline) {
  constexpr std::size_t limit = 64U << 20U;
  std::string text;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; text.size() < limit && becomesReadable(descriptor, deadline) &&
                         (size = read(descriptor, block.data(), block.size())) > 0;)
    text.append(block.data(), static_cast<std::size_t>(size));
  close(descriptor);
  return text;
}

void awaitEnd(pid_t child, Clock::time_point deadline, ProgramResult& result) {
  int status = 0;
  pid_t ended = 0;
  while ((ended = waitpid(child, &status, WNOHANG)) == 0 && Clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  if (ended == 0) {
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
  }
  // A program that has ended in time may have left a child that was still writing.
  result.timedOut = Clock::now() >= deadline;
  result.succeeded = ended == child && status == 0 && !result.timedOut;
}

}  // namespace

ProgramResult runProgram(Strings command, ProgramOptions options) {
  std::array<int, 2> pipeEnds{};
  if (pipe2(pipeEnds.data(), O_CLOEXEC) != 0) return {errno};
  const int errors = memfd_create("stderr", MFD_CLOEXEC);
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pipeEnds[1], STDOUT_FILENO);
  if (!options.keepsStderr) posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  if (!options.keepsStdin) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  ProgramResult result{posix_spawnp(&child, command.front().c_str(), &actions, nullptr, pointersTo(command).data(),
                                    options.environment ? pointersTo(*options.environment).data() : environ)};
  posix_spawn_file_actions_destroy(&actions);
  close(pipeEnds[1]);
  const auto deadline = Clock::now() + options.timeout;
  result.output = drain(pipeEnds[0], deadline);
  if (result.startError == 0) awaitEnd(child, deadline, result);
  lseek(errors, 0, SEEK_SET);
  result.errors = drain(errors, Clock::now() + options.timeout);
  return result;
}

std::string Tools::outputOf(const Strings& command) {
  const bool starts = timeout_.count() > 0 && !timedOut_.contains(command[0]);
  ProgramResult result = starts ? runProgram(command, {timeout_}) : ProgramResult{.timedOut = true};
  if (result.timedOut) {
    timedOut_.insert(command[0]);
    throw UserError(fmt::format("{} {} did not finish within {} s (see --command-timeout)", command[0], command[1],
                                timeout_.count()));
  }
  if (result.startError != 0)
    throw UserError(
        fmt::format("cannot run {} from PATH: {}", command[0], std::generic_category().message(result.startError)));
  if (result.succeeded) return std::move(result.output);
  // Warnings come first.
  const auto cause = std::min(result.errors.rfind("\nerror: "), result.errors.find("Error: "));
  throw UserError(
      fmt::format("{} {} failed: {}", command[0], command[1],
                  clip(join(split(result.errors.substr(cause == std::string::npos ? 0 : cause), '\n'), " "), 500)));
}

TemporaryFolder::TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "gpu-preflight-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr)
    throw UserError(fmt::format("cannot make {}: {}", path_, std::generic_category().message(errno)));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace preflight
