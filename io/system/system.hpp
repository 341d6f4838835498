#pragma once

#include <chrono>
#include <filesystem>
#include <stop_token>
#include <string>
#include <string_view>

#include "rules/base/text.hpp"
#include "rules/base/time.hpp"

namespace preflight {

using Clock = std::chrono::steady_clock;

Time currentTime();
// Returns false if it was told to stop meanwhile.
bool sleepFor(Clock::duration duration, const std::stop_token& stop);
// Empty if it is unset.
std::string environmentVariable(const char* name);

// For keys, tokens and the like. These throw UserError.
std::string readSmallFile(const std::filesystem::path& path);
// Leaves the old content unless all of the new one was written.
void replaceFile(const std::filesystem::path& path, std::string_view content);
// A full disk must not look like success. What a closed pipe will not take is dropped in silence.
void writeStdout(std::string_view text);
void writeStderr(std::string_view text);

std::string encodeBase64(std::string_view bytes);
std::optional<std::string> decodeBase64(std::string_view text);

}  // namespace preflight
