#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <sstream>

#include "rules/base/text.hpp"
#include "sources/manifest/source.hpp"
#include "sources/manifest/yaml_builder.hpp"

namespace preflight::manifest {
namespace {

std::size_t linesBefore(std::string_view text, std::size_t offset) {
  return static_cast<std::size_t>(std::ranges::count(text.substr(0, offset), '\n'));
}

// yaml-cpp scans a whole run of brackets, at over a hundred bytes each, before it reports the first.
void refuseBracketFlood(std::string_view text, std::size_t firstLine) {
  // Far beyond the nesting limit, because brackets inside strings count here too.
  constexpr std::size_t mostOpen = 20000;
  std::size_t open = 0;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (text[offset] == '[' || text[offset] == '{') ++open;
    if ((text[offset] == ']' || text[offset] == '}') && open > 0) --open;
    if (open > mostOpen) throw SyntaxError::tooDeep(firstLine + linesBefore(text, offset));
  }
}

// The first quote that opens a value and is not closed on its own line.
std::optional<std::size_t> unclosedQuote(std::string_view text, std::size_t from) {
  char previous = ':';
  for (std::size_t at = from; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '#') {
      at = std::min(text.find('\n', at), text.size());
    } else if ((c == '"' || c == '\'') && contains(":-[{,\n", {&previous, 1})) {
      const auto end = text.find_first_of(c == '"' ? "\"\n" : "'\n", at + 1);
      if (end == std::string_view::npos || text[end] == '\n') return at;
      at = end;
    }
    if (c != ' ') previous = c == '#' ? '\n' : c;
  }
  return std::nullopt;
}

// Names the everyday cause where there is one, since the parser's own words seldom do.
SyntaxError explain(std::string_view text, std::size_t firstLine, std::size_t progress, const SyntaxError& error,
                    bool fromParser) {
  const std::size_t reached = linesBefore(text, progress);
  for (const std::size_t index : {reached, error.line() - firstLine, reached + 1}) {
    const auto line = lineOf(text, index + 1);
    if (contains(line, "{{") && contains(line, "}}") && error.kind() != SyntaxError::Kind::TooDeep) {
      return {firstLine + index, "has an unrendered {{ template }}; check the output of helm template instead",
              SyntaxError::Kind::EverydayMistake};
    }
  }
  if (!fromParser) return error;
  const auto line = lineOf(text, error.line() - firstLine + 1);
  if (contains(line.substr(0, line.find_first_not_of(" \t-")), "\t"))
    return {error.line(), "is indented with a tab, which YAML forbids; use spaces"};
  if (trim(line).starts_with("```")) return {error.line(), "has a Markdown code fence; remove that line"};
  // The parser stumbles over one only on a later line.
  if (const auto noBreak = text.find("\xC2\xA0", progress);
      noBreak != std::string_view::npos && firstLine + linesBefore(text, noBreak) <= error.line()) {
    return {firstLine + linesBefore(text, noBreak),
            "has a no-break space, as copied from a web page; type a plain one"};
  }
  const auto quote = unclosedQuote(text, std::min(text.rfind('\n', progress) + 1, text.size()));
  if (quote && firstLine + linesBefore(text, *quote) <= error.line())
    return {firstLine + linesBefore(text, *quote), "has a quote that is never closed"};
  const std::size_t lastLine = firstLine + linesBefore(text, text.empty() ? 0 : text.size() - 1);
  return {std::min(error.line(), lastLine), fmt::format("is not valid YAML: {}", error.what())};
}

}  // namespace

Tree parseYaml(std::string_view text, const YamlOptions& options) {
  refuseBracketFlood(text, options.firstLine);
  // yaml-cpp lets an unclosed quote swallow the rest of the text, but not an end-of-document marker.
  std::string marked;
  marked.reserve(text.size() + 5);
  marked.append(text).append(text.ends_with('\n') ? "...\n" : "\n...\n");
  std::istringstream stream(std::move(marked));
  YamlBuilder builder(options);
  try {
    YAML::Parser parser(stream);
    // Never in a loop: on a stray comma the parser yields empty documents for ever.
    parser.HandleNextDocument(builder);
    if (parser) {
      const auto rest = text.find(',', builder.progress());
      throw SyntaxError(
          options.firstLine + linesBefore(text, rest == std::string_view::npos ? builder.progress() : rest),
          "has a stray comma or other text after the end of the document", SyntaxError::Kind::EverydayMistake);
    }
    return builder.take();
  } catch (const YAML::Exception& error) {
    const auto line = options.firstLine + static_cast<std::size_t>(std::max(error.mark.line, 0));
    throw explain(text, options.firstLine, builder.progress(), SyntaxError(line, error.msg), true);
  } catch (const SyntaxError& error) {
    throw explain(text, options.firstLine, builder.progress(), error, false);
  }
}

}  // namespace preflight::manifest
