#pragma once

#include <map>

#include "rules/base/text.hpp"

// The small formats of /proc, /sys and /etc. Each reader takes any bytes.
namespace preflight::probe {

// Only what passes one of these is ever printed.
bool isWord(std::string_view text);
bool isVersion(std::string_view text);
bool isPlainPath(std::string_view text);

// The value of the last line "KEY=value" or "key: value", less quotes.
std::string settingIn(std::string_view text, std::string_view key, char separator);
// The value of the last "--flag value" or "--flag=value", less quotes. Go's flags take one dash as well as two.
std::string flagIn(const Strings& arguments, std::initializer_list<std::string_view> names);

// The use count of each module in /proc/modules. Nothing if the text is of another form.
std::optional<std::map<std::string, std::string>> parseModules(std::string_view text);
// The first version in the first line of /proc/driver/nvidia/version, or empty.
std::string parseDriverVersion(std::string_view text);

// "rw", "ro" or "noexec", by mount point.
using Mounts = std::map<std::string, std::string, std::less<>>;
Mounts parseMounts(std::string_view mountinfo);

}  // namespace preflight::probe
