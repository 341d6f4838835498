#include "sources/probe/formats.hpp"

namespace preflight::probe {
namespace {

bool madeOf(std::string_view text, std::size_t longest, std::string_view punctuation) {
  return !text.empty() && text.size() <= longest && std::ranges::all_of(text, [&](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           punctuation.find(c) != std::string_view::npos;
  });
}

std::string unquoted(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'');
  return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

}  // namespace

bool isWord(std::string_view text) {
  return madeOf(text, 64, "._+-~");
}

bool isVersion(std::string_view text) {
  const auto parts = split(text, '.');
  return isWord(text) && parts.size() >= 2 && parts.size() <= 4 && std::ranges::all_of(parts, isDigits) &&
         join(parts, ".") == text;
}

bool isPlainPath(std::string_view text) {
  return text.starts_with('/') && madeOf(text, 160, "/._+-~@* ");
}

std::string settingIn(std::string_view text, std::string_view key, char separator) {
  std::string value;
  for (const auto line : split(text, '\n')) {
    const auto at = line.find(separator);
    if (at == std::string_view::npos || unquoted(trim(line.substr(0, at))) != key) continue;
    auto rest = trim(line.substr(at + 1, line.find(" #", at) - at - 1));
    // A kubelet's config may be JSON.
    if (rest.ends_with(',')) rest.remove_suffix(1);
    value = unquoted(rest);
  }
  return value;
}

std::string flagIn(const Strings& arguments, std::initializer_list<std::string_view> names) {
  std::string value;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    std::string_view word = arguments[index];
    if (!word.starts_with('-')) continue;
    word.remove_prefix(word.starts_with("--") ? 2 : 1);
    const auto equals = word.find('=');
    if (!isOneOf(word.substr(0, equals), names)) continue;
    if (equals != std::string_view::npos) {
      value = unquoted(word.substr(equals + 1));
    } else if (index + 1 < arguments.size()) {
      value = unquoted(arguments[index + 1]);
    }
  }
  return value;
}

std::optional<std::map<std::string, std::string>> parseModules(std::string_view text) {
  std::map<std::string, std::string> modules;
  for (const auto line : split(text, '\n')) {
    const auto fields = split(line, ' ');
    if (fields.size() < 3 || !isDigits(fields[1])) return std::nullopt;
    modules.emplace(fields[0], fields[2]);
  }
  return modules;
}

std::string parseDriverVersion(std::string_view text) {
  const auto words = split(text.substr(0, text.find('\n')), ' ');
  const auto found = std::ranges::find_if(words, isVersion);
  return found != words.end() ? std::string(*found) : "";
}

Mounts parseMounts(std::string_view mountinfo) {
  Mounts mounts;
  for (const auto line : split(mountinfo, '\n')) {
    const auto fields = split(line, ' ');
    if (fields.size() < 9) continue;
    const auto options = split(fields[5], ',');
    const bool readOnly = has(options, "ro") || has(split(fields.back(), ','), "ro");
    // Of two mounts on one point, the later hides the earlier.
    mounts[replaceAll(std::string(fields[4]), "\\040", " ")] =
        readOnly ? "ro" : (has(options, "noexec") ? "noexec" : "rw");
  }
  return mounts;
}

}  // namespace preflight::probe
