#include "rules/base/text.hpp"
#include "webhook/manifest/json_reader.hpp"
#include "webhook/manifest/objects.hpp"
#include "webhook/manifest/yaml.hpp"

namespace preflight::manifest {
namespace {

// Such as Helm's "# Source:" line.
std::string_view leadingComments(std::string_view text) {
  std::size_t end = 0;
  for (auto next = text.find('\n'); next != std::string_view::npos; next = text.find('\n', end)) {
    const auto line = trim(text.substr(end, next - end));
    if (!line.empty() && !line.starts_with('#')) break;
    end = next + 1;
  }
  return text.substr(0, end);
}

std::string patchedText(std::string_view original, const Tree& document, const Json& patch, bool json) {
  const Json patched = document.value.patch(patch);
  std::string text = json ? dump(patched, 2) + "\n" : toYaml(patched, &document.place);
  if (contains(original, "\r\n")) text = replaceAll(std::move(text), "\n", "\r\n");
  return fmt::format("{}{}", leadingComments(original), text);
}

// Not all JSON is YAML: an escaped surrogate pair, for one, is not.
bool readsAlikeAsYaml(std::string_view json, const Json& value) {
  try {
    return parseYaml(json).value == value;
  } catch (const SyntaxError&) {
    return false;
  }
}

}  // namespace

std::string rewrite(const Source& source, const DocumentPatches& patches, bool joinable) {
  const std::string_view text = source.text;
  std::string output;
  std::size_t copied = 0;
  std::size_t number = 0;
  const auto endLine = [&] { output += output.empty() || output.ends_with('\n') ? "" : "\n"; };
  const auto write = [&](const Tree& document, const Span& span) {
    output.append(text.substr(copied, span.begin - copied));
    if (joinable && (span.json || span.begin == 0)) {
      endLine();
      output += "---\n";
    }
    const auto original = text.substr(span.begin, span.end - span.begin);
    const auto patch = patches.find(number++);
    std::string written =
        patch == patches.end() ? std::string(original) : patchedText(original, document, patch->second, span.json);
    if (joinable && span.json) {
      if (const Json value = parseJson(written); !readsAlikeAsYaml(written, value)) written = toYaml(value);
    }
    output += written;
    copied = span.end;
  };
  readDocuments(source, {.onDocument = write});
  output.append(text.substr(copied));
  if (joinable) endLine();
  return output;
}

}  // namespace preflight::manifest
