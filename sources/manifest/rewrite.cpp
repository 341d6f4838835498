#include "io/system/error.hpp"
#include "rules/base/text.hpp"
#include "sources/manifest/objects.hpp"
#include "sources/manifest/yaml.hpp"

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

bool readsAsYaml(std::string_view text, const Json& value) {
  try {
    return parseYaml(text).value == value;
  } catch (const SyntaxError&) {
    return false;
  }
}

// yaml-cpp replaces Unicode's noncharacters without a warning, so its work is read back.
std::string faithfulYaml(const Source& source, const Json& value, const PositionTree& place) {
  std::string text = toYaml(value, &place);
  if (!readsAsYaml(text, value))
    throw UserError(source.name, place.position.line, "has a character that --fix cannot write back unchanged");
  return text;
}

std::string documentText(const Source& source, const Tree& document, const Span& span, const Json* patch,
                         bool joinable) {
  const auto original = std::string_view(source.text).substr(span.begin, span.end - span.begin);
  if (patch == nullptr && !(joinable && span.json)) return std::string(original);
  const Json value = patch != nullptr ? document.value.patch(*patch) : document.value;
  std::string text;
  if (span.json) text = patch != nullptr ? dump(value, 2) + "\n" : std::string(original);
  // Not all JSON can stand in a YAML stream: an escaped surrogate pair, for one, cannot.
  if (!span.json || (joinable && !readsAsYaml(text, value))) text = faithfulYaml(source, value, document.place);
  if (contains(original, "\r\n") && !contains(text, "\r\n")) text = replaceAll(std::move(text), "\n", "\r\n");
  return fmt::format("{}{}", leadingComments(original), text);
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
    const auto patch = patches.find(number++);
    output += documentText(source, document, span, patch != patches.end() ? &patch->second : nullptr, joinable);
    copied = span.end;
  };
  readDocuments(source, {.onDocument = write});
  output.append(text.substr(copied));
  if (joinable) endLine();
  return output;
}

}  // namespace preflight::manifest
