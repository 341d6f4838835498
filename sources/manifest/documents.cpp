#include "sources/manifest/documents.hpp"

#include "io/system/error.hpp"
#include "sources/manifest/json_reader.hpp"
#include "sources/manifest/yaml.hpp"

namespace preflight::manifest {
namespace {

// Flow YAML starts with a brace too, but yaml-cpp needs a hundred times its size to refuse broken JSON.
constexpr std::size_t kLargestFlowYaml = 1U << 19U;

// Files that were joined with cat keep their byte order marks.
std::string_view withoutMark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

void readJsonStream(const Source& source, const DocumentVisitor& visitor) {
  JsonReader reader({.onItem = visitor.onItem, .file = source.text});
  const std::string_view text = source.text;
  for (auto begin = text.find_first_not_of(" \t\r\n"); begin < text.size();) {
    const std::size_t end = begin + reader.feed(text.substr(begin));
    visitor.onDocument(reader.finish(), {begin, end, 1, true});
    begin = text.find_first_not_of(" \t\r\n", end);
  }
}

void readYamlDocument(const Source& source, Span span, const DocumentVisitor& visitor) {
  const auto text = withoutMark(std::string_view(source.text).substr(span.begin, span.end - span.begin));
  const auto warn = [&](std::size_t line, const std::string& key) {
    if (visitor.onWarning)
      visitor.onWarning(
          fmt::format("{}:{}: {} is given twice; as in kubectl, the last value counts", source.name, line, clip(key)));
  };
  if (!text.empty()) visitor.onDocument(parseYaml(text, {span.firstLine, visitor.onItem, warn}), span);
}

void readYamlStream(const Source& source, const DocumentVisitor& visitor) {
  const std::string_view text = source.text;
  Span span;
  std::size_t number = 1;
  for (std::size_t offset = 0; offset < text.size(); ++number) {
    const std::size_t next = std::min(text.find('\n', offset), text.size() - 1) + 1;
    if (const auto line = withoutMark(text.substr(offset, next - offset)); line.starts_with("---")) {
      const auto rest = trim(line.substr(3));
      if (!rest.empty() && !rest.starts_with('#'))
        throw SyntaxError(number, "only a comment may follow the --- between documents");
      span.end = offset;
      readYamlDocument(source, span, visitor);
      span = {.begin = next, .firstLine = number + 1};
    }
    offset = next;
  }
  span.end = text.size();
  readYamlDocument(source, span, visitor);
}

std::optional<SyntaxError> jsonFaultOf(const Source& source) {
  try {
    readJsonStream(source, {.onDocument = [](const Tree&, const Span&) {}});
    return std::nullopt;
  } catch (const SyntaxError& error) {
    return error;
  }
}

void readEitherStream(const Source& source, const DocumentVisitor& visitor) {
  if (!trim(source.text).starts_with('{') || contains(source.text, "\n---")) return readYamlStream(source, visitor);
  const auto jsonFault = source.text.size() > kLargestFlowYaml ? std::nullopt : jsonFaultOf(source);
  if (!jsonFault) return readJsonStream(source, visitor);
  try {
    readYamlStream(source, visitor);
  } catch (const SyntaxError& yamlFault) {
    // It is neither. A quoted first key means JSON, unless the YAML reader knows an everyday cause.
    const bool everyday = yamlFault.kind() == SyntaxError::Kind::EverydayMistake;
    if (everyday || !trim(trim(source.text).substr(1)).starts_with('"')) throw;
    throw SyntaxError(*jsonFault);
  }
}

}  // namespace

void readDocuments(const Source& source, const DocumentVisitor& visitor) {
  try {
    readEitherStream(source, visitor);
  } catch (const SyntaxError& error) {
    throw UserError(source.name, error.line(), error.what());
  }
}

Tree readSingleDocument(const Source& source, const WarningSink& onWarning) {
  Tree only{.place = {{1, 1}}};
  const auto keep = [&](Tree document, const Span&) {
    if (document.value.is_null()) return;
    if (!only.value.is_null())
      throw LimitError(source.name, document.place.position.line, "is a second document, where one was expected");
    only = std::move(document);
  };
  readDocuments(source, {.onDocument = keep, .onWarning = onWarning});
  return only;
}

}  // namespace preflight::manifest
