#include "io/system/system.hpp"

#include <openssl/evp.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <csignal>
#include <fstream>
#include <mutex>

#include "io/system/error.hpp"

namespace preflight {
namespace {

std::string lastSystemError() {
  return std::generic_category().message(errno);
}

// A reader that has had enough, such as `head`, must not cost the command its exit status.
bool writeUnlessUnread(std::string_view text, std::FILE* stream) {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  return (std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0) ||
         errno == EPIPE;
}

}  // namespace

Time currentTime() {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

bool sleepFor(Clock::duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

std::string environmentVariable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets a variable
  return value != nullptr ? value : "";
}

std::string readSmallFile(const std::filesystem::path& path) {
  constexpr std::size_t limit = 8U << 20U;
  std::ifstream file(path, std::ios::binary);
  std::string content;
  std::array<char, 4096> block{};
  while (file.read(block.data(), block.size()).gcount() > 0 && content.size() <= limit) {
    content.append(block.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (content.size() > limit) throw UserError(fmt::format("{}: is over 8 MiB", path.string()));
  if (!file.eof()) throw UserError(fmt::format("{}: cannot be read: {}", path.string(), lastSystemError()));
  return content;
}

void replaceFile(const std::filesystem::path& path, std::string_view content) {
  const auto whatIf = fmt::format("{}.{}.tmp", path.string(), getpid());
  std::ofstream file(whatIf, std::ios::binary);
  file << content;
  file.close();
  if (file && std::rename(whatIf.c_str(), path.c_str()) == 0) return;
  const auto cause = lastSystemError();
  std::error_code ignored;
  std::filesystem::remove(whatIf, ignored);
  throw UserError(fmt::format("{}: cannot be written: {}", path.string(), cause));
}

void writeStdout(std::string_view text) {
  if (!writeUnlessUnread(text, stdout))
    throw UserError(fmt::format("cannot write to standard output: {}", lastSystemError()));
}

void writeStderr(std::string_view text) {
  std::ignore = writeUnlessUnread(text, stderr);
}

std::string encodeBase64(std::string_view bytes) {
  const std::vector<unsigned char> input(bytes.begin(), bytes.end());
  std::vector<unsigned char> output(bytes.size() / 3 * 4 + 5);
  const int size = EVP_EncodeBlock(output.data(), input.data(), static_cast<int>(input.size()));
  return {output.begin(), output.begin() + size};
}

std::optional<std::string> decodeBase64(std::string_view text) {
  std::vector<unsigned char> input(text.begin(), text.end());
  std::erase_if(input, [](unsigned char c) { return std::isspace(c) != 0; });
  if (input.empty()) return "";
  std::vector<unsigned char> output(input.size());
  const int size = EVP_DecodeBlock(output.data(), input.data(), static_cast<int>(input.size()));
  // OpenSSL counts the padding as zero bytes.
  const auto padding = std::ranges::count(input, '=');
  if (size < padding || padding > 2) return std::nullopt;
  return std::string(output.begin(), output.begin() + (size - padding));
}

}  // namespace preflight
