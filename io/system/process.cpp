#include "io/system/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "io/system/error.hpp"

namespace preflight {
namespace {

std::vector<char*> pointersTo(Strings& words) {
  std::vector<char*> pointers;
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Closes the descriptor, which ends a program that would write for ever.
std::string drain(int descriptor) {
  constexpr std::size_t limit = 64U << 20U;
  std::string text;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; text.size() < limit && (size = read(descriptor, block.data(), block.size())) > 0;)
    text.append(block.data(), static_cast<std::size_t>(size));
  close(descriptor);
  return text;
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
  result.output = drain(pipeEnds[0]);
  int status = 0;
  result.succeeded = result.startError == 0 && waitpid(child, &status, 0) == child && status == 0;
  lseek(errors, 0, SEEK_SET);
  result.errors = drain(errors);
  return result;
}

std::string outputOf(const Strings& command) {
  ProgramResult result = runProgram(command);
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
