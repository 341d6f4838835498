#include "sources/gitops/placeholders.hpp"

#include <boost/algorithm/hex.hpp>
#include <charconv>
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

constexpr auto kAbsent = std::string_view::npos;
constexpr std::string_view kMaskStart = "masked0x";
constexpr std::string_view kMaskEnd = "x";

// The next ${...}, {{...}} or {%...%}; empty if there is none.
std::string_view nextCode(std::string_view text) {
  for (auto at = text.find('{'); at != kAbsent && at + 1 < text.size(); at = text.find('{', at + 1)) {
    const bool shell = at > 0 && text[at - 1] == '$' && text[at + 1] != '{';
    if (!shell && text[at + 1] != '{' && text[at + 1] != '%') continue;
    const std::string_view close =
        shell ? "}" : (text[at + 1] == '%' ? "%}" : (text.substr(at).starts_with("{{`") ? "`}}" : "}}"));
    const auto end = text.find(close, at + 1);
    if (end == kAbsent) break;
    const auto begin = at - (shell ? 1 : 0);
    return text.substr(begin, end + close.size() - begin);
  }
  return {};
}

std::size_t offsetOf(std::string_view part, std::string_view text) {
  return static_cast<std::size_t>(part.data() - text.data());
}

std::string_view insideOf(std::string_view code) {
  if (code.starts_with('$')) return code.substr(2, code.size() - 3);
  code = code.substr(2, std::max<std::size_t>(code.size(), 4) - 4);
  if (code.starts_with('-')) code.remove_prefix(1);
  if (code.ends_with('-')) code.remove_suffix(1);
  return trim(code);
}

// What SOPS, vals, Argo CD and its Vault plugin, and Fleet fill in.
std::string_view otherPlaceholder(std::string_view text) {
  if (text.starts_with("ENC[")) return "ENC[";
  if (text.starts_with("ref+") && contains(text, "://")) return text.substr(0, text.find("://") + 3);
  if (text.starts_with("global.fleet.clusterLabels.")) return text;
  if (const auto at = text.find("$ARGOCD_"); at != kAbsent) return text.substr(at);
  for (auto at = text.find('<'); at != kAbsent; at = text.find('<', at + 1)) {
    const auto end = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_", at + 1);
    if (text.substr(at).starts_with("<path:")) return "<path:...>";
    if (end != kAbsent && end > at + 2 && text[end] == '>') return text.substr(at, end + 1 - at);
  }
  return {};
}

std::string unmasked(std::string text) {
  for (auto at = text.find(kMaskStart); at != kAbsent; at = text.find(kMaskStart, at + 1)) {
    const auto begin = at + kMaskStart.size();
    const auto end = text.find_first_not_of("0123456789ABCDEF", begin);
    if (end != kAbsent && (end - begin) % 2 == 0)
      text.replace(at, end + kMaskEnd.size() - at, boost::algorithm::unhex(text.substr(begin, end - begin)));
  }
  return text;
}

void unmaskValue(Json& value) {
  if (value.is_string()) value = unmasked(value.get<std::string>());
  if (value.is_array()) std::ranges::for_each(value, unmaskValue);
  if (!value.is_object()) return;
  Json members = Json::object();
  for (auto& [key, member] : value.get_ref<Json::object_t&>()) unmaskValue(members[unmasked(key)] = std::move(member));
  value = std::move(members);
}

void unmaskPlace(manifest::PositionTree& place) {
  place.key = unmasked(std::move(place.key));
  std::ranges::for_each(place.parts, unmaskPlace);
}

// Takes the masked lines one by one.
class CodeLines {
 public:
  // Returns the line, or nothing if it is code alone.
  std::string_view take(std::string_view line) {
    ++number_;
    const auto words = trim(line);
    if (words.empty() || words.starts_with('#')) return line;
    const std::size_t indent = line.find_first_not_of(' ');
    const std::string whole = words.starts_with(kMaskStart) ? unmasked(std::string(words)) : "";
    std::vector<std::string_view> codes;
    std::string_view rest = whole;
    for (auto code = nextCode(rest); !code.empty() && offsetOf(code, rest) == 0; code = nextCode(rest)) {
      codes.push_back(code);
      rest = trim(rest.substr(code.size()));
    }
    if (codes.empty() || (!rest.empty() && !rest.starts_with('#'))) {
      takeText(line, indent);
      return line;
    }
    for (const auto code : codes) takeCode(insideOf(code), indent);
    return {};
  }

  TemplateLines lines;

 private:
  struct Parent {
    std::size_t indent;
    std::size_t line;
  };

  void takeText(std::string_view line, std::size_t indent) {
    const auto words = trim(line);
    const std::size_t column = line.find_first_not_of(" -");
    while (!parents_.empty() && parents_.back().indent >= column) parents_.pop_back();
    if (column > indent) parents_.push_back({indent, number_});
    parents_.push_back({column, number_});
    awaitsValue_ = words.ends_with(':') || words.ends_with('|') || words.ends_with("|-");
    // A condition on the whole install says nothing against its values.
    if (line.starts_with("kind:") || (contains(words, "chart:") && mentionsChart(words))) std::ranges::fill(blocks_, 0);
  }

  void takeCode(std::string_view code, std::size_t indent) {
    const auto word = code.substr(0, code.find_first_of(" ("));
    if (isOneOf(word, {"if", "with", "range", "for", "define", "block"})) {
      blocks_.push_back(number_);
    } else if (word.starts_with("end") && !blocks_.empty()) {
      if (blocks_.back() > 0) lines.conditional.emplace_back(blocks_.back(), number_);
      blocks_.pop_back();
    } else if (!isOneOf(word, {"else", "elif", "set"}) && !word.starts_with("/*") && !contains(code, ":= ")) {
      if (const auto at = code.rfind("indent "); at != kAbsent)
        std::from_chars(code.data() + at + 7, code.data() + code.size(), indent);
      const auto parent = std::find_if(parents_.rbegin(), parents_.rend(),
                                       [&](const Parent& other) { return awaitsValue_ || other.indent < indent; });
      lines.open.insert(parent != parents_.rend() ? parent->line : 0);
    }
  }

  std::size_t number_ = 0;
  std::vector<Parent> parents_;
  std::vector<std::size_t> blocks_;
  bool awaitsValue_ = false;
};

}  // namespace

Expansion expand(std::string_view text, const Variables& variables) {
  Expansion result{.unknown = std::string(otherPlaceholder(text))};
  std::size_t filled = 0;
  for (auto code = nextCode(text); !code.empty(); code = nextCode(text)) {
    result.text += text.substr(0, offsetOf(code, text));
    text.remove_prefix(offsetOf(code, text) + code.size());
    const bool shell = code.starts_with('$');
    if (shell && result.text.ends_with('$')) {
      result.text += code.substr(1);
      continue;
    }
    // helmfile quotes the code that it runs for each release.
    if (code.starts_with("{{`") && !nextCode(code.substr(3)).empty()) code = nextCode(code.substr(3));
    auto name = insideOf(code);
    const auto sign = shell ? std::min({name.find(":="), name.find(":-"), name.find('=')}) : kAbsent;
    const auto fallback = sign == kAbsent ? "" : name.substr(sign + (name[sign] == ':' ? 2 : 1));
    name = name.substr(0, sign).substr(name.starts_with('.') ? 1 : 0);
    const bool quoted = !shell && result.text.empty() && text.empty() && contains(name, "|") &&
                        trim(name.substr(name.find('|') + 1)) == "quote";
    const auto found = variables.named.find(quoted ? trim(name.substr(0, name.find('|'))) : name);
    const bool defined = found != variables.named.end();
    if (defined && (sign == kAbsent || !found->second.text.empty())) {
      result.text += found->second.text;
      result.quoted = quoted;
      if (auto* secrets = found->second.usedSecrets) {
        secrets->insert(found->second.text);
        result.secret = true;
      }
      result.source = filled++ == 0 ? &found->second : nullptr;
    } else if (sign != kAbsent && (defined || variables.complete) && !contains(fallback, "${")) {
      result.text += fallback;
    } else {
      result.text += code;
      const bool isVariableName = shell && !isDigits(name.substr(0, 1)) &&
                                  std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
      if (result.unknown.empty() && (isVariableName || !variables.plainValues)) result.unknown = code;
    }
    result.retyped = result.retyped || shell;
  }
  result.text += text;
  if (result.unknown.empty() && filled > 0) result.unknown = otherPlaceholder(result.text);
  return result;
}

void addVariables(Variables& variables, const SourcedValue& value, const std::string& name) {
  for (const auto& [key, member] : value.view().entries())
    addVariables(variables, value[key], name.empty() ? key : fmt::format("{}.{}", name, key));
  const auto* place = value.writer().place;
  // What is itself a template stays unknown.
  if (!value.view().isObject() && !value.view().isArray() && !contains(value.str(), "{{"))
    variables.named[name] = {place != nullptr && !place->number.empty() ? place->number : value.view().text(), value};
}

std::string explainPlaceholder(std::string_view placeholder, const SourceLocation& location) {
  if (placeholder == "ENC[") return fmt::format("the value{} is encrypted", location.at());
  if (location.secret) return fmt::format("a value of the Secret{} holds a placeholder", location.at());
  const bool variable = placeholder.starts_with("${") && !contains(placeholder, " ");
  return fmt::format("{}{} {}", clip(placeholder, 80), location.at(),
                     variable ? "has no value (give it with --var)" : "is filled in elsewhere");
}

Masked maskTemplates(std::string_view text) {
  std::string words;
  for (auto code = nextCode(text); !code.empty(); code = nextCode(text)) {
    words += fmt::format("{}{}{}{}", text.substr(0, offsetOf(code, text)), kMaskStart,
                         boost::algorithm::hex(std::string(code)), kMaskEnd);
    words.append(static_cast<std::size_t>(std::ranges::count(code, '\n')), '\n');
    text.remove_prefix(offsetOf(code, text) + code.size());
  }
  words += text;
  Masked masked;
  CodeLines reader;
  for (std::size_t start = 0; start < words.size();) {
    const auto end = std::min(words.find('\n', start), words.size());
    masked.text.append(reader.take(std::string_view(words).substr(start, end - start))).append("\n");
    start = end + 1;
  }
  masked.lines = std::move(reader.lines);
  return masked;
}

void unmask(manifest::Tree& tree) {
  unmaskValue(tree.value);
  unmaskPlace(tree.place);
}

}  // namespace preflight::gitops
