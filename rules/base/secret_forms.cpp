#include "rules/base/secret_forms.hpp"

#include <array>
#include <bitset>
#include <optional>
#include <utility>

namespace preflight {
namespace {

using Parts = std::vector<std::string_view>;
constexpr std::string_view kBlanks = " \t\r\n";
constexpr auto kNowhere = std::string_view::npos;

// A name holds a secret if one of its words has one of the first list in it, ends in one of the second, or is one of
// the third; but not if its last word is in the fourth.
constexpr auto kSecretStems =
    std::to_array<std::string_view>({"password", "passwd", "passphrase", "passcode", "secret", "credential", "apikey",
                                     "cookie", "bearer", "dockerconfigjson"});
constexpr auto kSecretEndings =
    std::to_array<std::string_view>({"token", "tokens", "key", "keys", "pass", "pwd", "auth"});
constexpr auto kSecretWords = std::to_array<std::string_view>(
    {"auths", "authorization", "cred", "creds", "private", "signature", "sig", "jwt", "psk", "login", "dockercfg"});
constexpr auto kReferenceWords = std::to_array<std::string_view>(
    {"name", "names", "ref", "file", "path", "dir", "env", "enabled", "mode", "type", "stdin", "seconds"});
constexpr auto kPlainEndings =
    std::to_array<std::string_view>({"pullsecret", "pullsecrets", "topologykey", "valueskey", "bypass"});
// After "token:" in a chain of errors, these start the next error.
constexpr auto kErrorOpeners = std::to_array<std::string_view>(
    {"unexpected",   "failed",    "not",    "no",      "get",     "post", "invalid", "unable",
     "cannot",       "could",     "error",  "context", "dial",    "open", "read",    "permission",
     "unauthorized", "forbidden", "denied", "secret",  "secrets", "the",  "401",     "403"});
constexpr auto kTokenPrefixes =
    std::to_array<std::string_view>({"nvapi-", "ghp_", "github_pat_", "glpat-", "hf_", "eyJ"});
// A longer one with such a prefix is a token.
constexpr std::size_t kLongestPlainName = 24;

bool isNameCharacter(char c) {
  return isAlphanumeric(c) || c == '_' || c == '-';
}
bool isUpper(char c) {
  return c >= 'A' && c <= 'Z';
}
bool isQuote(char c) {
  return c == '"' || c == '\'';
}

std::size_t findFrom(std::string_view text, std::string_view characters, std::size_t from) {
  return std::min(text.find_first_of(characters, from), text.size());
}
std::size_t skipFrom(std::string_view text, std::string_view characters, std::size_t from) {
  // The sets are so short that a call to memchr for each character costs more than it saves.
  const auto isSkipped = [&](char c) { return std::ranges::find(characters, c) != characters.end(); };
  const auto rest = text.substr(std::min(from, text.size()));
  return text.size() - static_cast<std::size_t>(rest.end() - std::ranges::find_if_not(rest, isSkipped));
}
std::string_view nameAt(std::string_view text, std::size_t begin) {
  const auto rest = text.substr(begin);
  return {rest.begin(), std::ranges::find_if_not(rest, isNameCharacter)};
}

// "ngcApiKey" and "NGC_API_KEY" both give "ngc api key".
std::string nameAsWords(std::string_view name) {
  std::string spaced;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (at > 0 && isUpper(name[at]) && !isUpper(name[at - 1])) spaced += ' ';
    spaced += isUpper(name[at]) || (name[at] >= 'a' && name[at] <= 'z') ? name[at] : ' ';
  }
  return lowercase(spaced);
}

// A number for the first three letters of a text. Five bits tell the letters apart, whatever their case.
constexpr std::size_t kLetterTriples = 1U << 15U;
std::size_t letterTripleOf(std::string_view text) {
  const auto bitsOf = [&](std::size_t at) { return static_cast<unsigned char>(text[at]) & 31U; };
  return bitsOf(0) << 10U | bitsOf(1) << 5U | bitsOf(2);
}

// Most names are ruled out by their letters alone, which spares taking them apart.
bool mayBeSecretName(std::string_view name) {
  static const auto tellingStarts = [] {
    std::bitset<kLetterTriples> starts;
    const auto addAll = [&](const auto& words) {
      for (const auto word : words) starts.set(letterTripleOf(word));
    };
    addAll(kSecretStems);
    addAll(kSecretEndings);
    addAll(kSecretWords);
    return starts;
  }();
  for (; name.size() >= 3; name.remove_prefix(1)) {
    if (tellingStarts[letterTripleOf(name)]) return true;
  }
  return false;
}

// The password of user:password@host, or the lone token of https://token@host. A password may hold @ and / itself.
std::string_view loginIn(std::string_view word) {
  auto at = word.rfind('@');
  while (at != kNowhere && word.substr(at).starts_with("@sha256:")) at = at == 0 ? kNowhere : word.rfind('@', at - 1);
  if (at == kNowhere) return {};
  word = word.substr(0, at);
  const auto scheme = word.find("://");
  if (scheme != kNowhere) word.remove_prefix(scheme + 3);
  if (const auto colon = word.find(':'); colon != kNowhere) return word.substr(colon + 1);
  return scheme != kNowhere ? word : std::string_view();
}

void addLogins(std::string_view text, Parts& found) {
  for (auto at = text.find('@'); at != kNowhere;) {
    const auto begin = text.find_last_of(kBlanks, at) + 1;
    const auto end = findFrom(text, kBlanks, at);
    found.push_back(loginIn(text.substr(begin, end - begin)));
    at = text.find('@', end);
  }
}

void addPrivateKeys(std::string_view text, Parts& found) {
  constexpr std::string_view mark = "PRIVATE KEY-----";
  for (auto at = text.find(mark); at != kNowhere;) {
    const auto end = std::min(text.find("-----END", at), text.size());
    found.push_back(text.substr(at + mark.size(), std::max(end, at + mark.size()) - at - mark.size()));
    at = text.find(mark, end);
    if (at != kNowhere) at = text.find(mark, at + 1);
  }
}

// Up to the closing quote, which is escaped too where JSON stands within a string.
std::string_view quotedValue(std::string_view text, std::size_t opening) {
  const bool escaped = text[opening] == '\\';
  const std::size_t begin = opening + (escaped ? 2 : 1);
  const char quote = text[begin - 1];
  std::size_t end = begin;
  for (; end < text.size() && text[end] != '\n'; ++end) {
    if (escaped ? text.substr(end).starts_with(text.substr(opening, 2)) : text[end] == quote) break;
    if (text[end] == '\\') end += escaped && text.substr(end).starts_with(R"(\\\)") ? 3U : 1U;
  }
  return text.substr(begin, end - begin);
}

std::string_view bracketedValue(std::string_view text, std::size_t opening) {
  std::size_t end = opening;
  for (int depth = 0; end < text.size() && text[end] != '\n'; ++end) {
    depth +=
        static_cast<int>(text[end] == '{' || text[end] == '[') - static_cast<int>(text[end] == '}' || text[end] == ']');
    if (depth == 0) break;
  }
  return text.substr(opening + 1, end - opening - 1);
}

// The lines of a YAML block, which are indented further than its key.
std::string_view blockValue(std::string_view text, std::size_t header, std::size_t keyColumn) {
  const std::size_t begin = findFrom(text, "\n", header);
  std::size_t end = begin;
  while (end < text.size() && skipFrom(text, " ", end + 1) - end - 1 > keyColumn) end = findFrom(text, "\n", end + 1);
  return trim(text.substr(begin, end - begin));
}

// `keyColumn` is set where a key starts its line, as in YAML, so that the value runs to the line's end.
std::string_view valueAt(std::string_view text, std::size_t begin, std::optional<std::size_t> keyColumn = {}) {
  if (begin >= text.size()) return {};
  const auto rest = text.substr(begin);
  if (isQuote(rest[0]) || (rest.size() > 1 && rest[0] == '\\' && isQuote(rest[1]))) return quotedValue(text, begin);
  if (rest[0] == '{' || rest[0] == '[') return bracketedValue(text, begin);
  if (keyColumn && (rest[0] == '|' || rest[0] == '>')) return blockValue(text, begin, *keyColumn);
  const auto value = trim(rest.substr(0, findFrom(rest, keyColumn ? "\r\n" : kBlanks, 0)));
  // These close what the value stands in.
  return keyColumn ? value : value.substr(0, value.find_last_not_of(",}])'\"") + 1);
}

// Finds each name in a text, and the value that follows it.
class NamedValues {
 public:
  NamedValues(std::string_view text, Parts& found) : text_(text), found_(found) {}

  void scan() {
    for (std::size_t at = 0; at < text_.size();) {
      if (text_[at] == '\n') line_ = at + 1;
      const auto name = nameAt(text_, at);
      const std::size_t before = found_.size();
      if (!name.empty()) take(name, at);
      at += std::max<std::size_t>(name.size(), 1);
      if (found_.size() > before) at = std::max(at, endOf(found_.back()));
    }
  }

 private:
  std::size_t endOf(std::string_view part) const {
    return static_cast<std::size_t>(part.data() - text_.data()) + part.size();
  }

  void add(std::string_view value) {
    if (!value.empty() && !isSwitchValue(value)) found_.push_back(value);
  }

  void take(std::string_view name, std::size_t at) {
    const std::size_t end = at + name.size();
    const std::size_t sign = skipFrom(text_, "\\\"'", end);
    const auto after = text_.substr(sign);
    if (name == "login") lineOfLogin_ = line_;
    if (after.starts_with('=') || after.starts_with(':') || after.starts_with(" = ")) {
      takeAssignment(name, at, sign);
    } else if ((name == "Bearer" || name == "Basic") && after.starts_with(' ')) {
      takeHeader(valueAt(text_, sign + 1));
    } else if (name.starts_with('-')) {
      takeFlag(name, skipFrom(text_, ", ", sign));
    } else if (name.size() > kLongestPlainName &&
               std::ranges::any_of(kTokenPrefixes, [&](auto prefix) { return name.starts_with(prefix); })) {
      add(valueAt(text_, at));
    }
  }

  // "Basic authentication" is prose.
  void takeHeader(std::string_view word) {
    constexpr std::size_t shortest = 8;
    if (word.size() >= shortest && (word != lowercase(word) || word.find_first_of("0123456789") != kNowhere)) add(word);
  }

  void takeFlag(std::string_view name, std::size_t next) {
    const bool user = isOneOf(name, {"-u", "--user"});
    const bool loginPassword = name == "-p" && lineOfLogin_ == line_;
    if (!user && !loginPassword && !isSecretName(name)) return;
    // In a YAML list, the value is the next item.
    if (const auto item = skipFrom(text_, kBlanks, next); item > next && text_.substr(item).starts_with("- "))
      next = item + 2;
    const auto value = valueAt(text_, next);
    if (!value.starts_with('-')) add(user ? value.substr(std::min(value.find(':'), value.size() - 1) + 1) : value);
  }

  void takeAssignment(std::string_view name, std::size_t at, std::size_t sign) {
    const bool colon = text_[sign] == ':';
    const std::size_t begin = text_[sign] == '=' ? sign + 1 : skipFrom(text_, " \t", sign + (colon ? 1 : 2));
    const auto value = [&] {
      const bool startsLine =
          colon && at - line_ < 200 && skipFrom(text_, " \t-\"'", line_) >= at && sign == at + name.size();
      return valueAt(text_, begin, startsLine ? std::optional(at - line_) : std::nullopt);
    };
    if (isOneOf(name, {"name", "Name", "key", "Key"}) &&
        takeNameOfPair(nameAt(text_, skipFrom(text_, "\\\"'", begin)), at))
      return;
    if (isOneOf(name, {"value", "Value"})) {
      lastValue_ = begin;
      if (std::exchange(awaitsValue_, false)) add(value());
      return;
    }
    // A toleration has a key, and a tag or a port follows a path or a host.
    const bool partOfName = colon && begin == at + name.size() + 1 && at > 0 && contains("/.", text_.substr(at - 1, 1));
    if (!isSecretName(name) || (colon && isOneOf(name, {"key", "Key"})) || partOfName) return;
    const auto first = nameAt(text_, begin);
    if (colon && has(kErrorOpeners, lowercase(first)) && contains(" :", text_.substr(begin + first.size(), 1)) &&
        begin + first.size() < text_.size())
      return;
    const std::size_t scheme = skipFrom(text_, "\\\"'", begin);
    const auto word = nameAt(text_, scheme);
    add(isOneOf(word, {"Bearer", "Basic"}) ? valueAt(text_, scheme + word.size() + 1) : value());
  }

  // Of {name: TOKEN, value: x}, in either order. Returns whether it names a secret.
  bool takeNameOfPair(std::string_view variable, std::size_t at) {
    constexpr std::size_t longestPair = 4096;
    awaitsValue_ = isSecretName(variable);
    if (awaitsValue_ && lastValue_ > lastName_ && at - lastValue_ < longestPair) {
      const auto value = valueAt(text_, lastValue_);
      const auto between = value.empty() || endOf(value) > at ? "}" : text_.substr(endOf(value), at - endOf(value));
      if (between.find_first_of("}-") == kNowhere) add(value);
    }
    lastName_ = awaitsValue_ ? at : lastName_;
    return awaitsValue_;
  }

  std::string_view text_;
  Parts& found_;
  // Where the current line, the last secret's name and the last value start.
  std::size_t line_ = 0;
  std::size_t lastName_ = 0;
  std::size_t lastValue_ = 0;
  std::size_t lineOfLogin_ = kNowhere;
  bool awaitsValue_ = false;
};

}  // namespace

bool isSecretName(std::string_view name) {
  if (!mayBeSecretName(name)) return false;
  const std::string spaced = nameAsWords(name);
  auto words = split(spaced, ' ');
  const auto endsIn = [](std::string_view text, const auto& endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return text.ends_with(ending); });
  };
  if (words.empty() || has(kReferenceWords, words.back())) return false;
  // At the start it is a verb, as in PASS_DEVICE_SPECS.
  if (words.size() > 1 && words.front() == "pass" && words[1] != "phrase" && words[1] != "word")
    words.erase(words.begin());
  const auto isTelling = [&](std::string_view word) {
    return has(kSecretWords, word) || (endsIn(word, kSecretEndings) && word != "bypass") ||
           std::ranges::any_of(kSecretStems, [&](std::string_view stem) { return contains(word, stem); });
  };
  return std::ranges::any_of(words, isTelling) && !endsIn(replaceAll(spaced, " ", ""), kPlainEndings);
}

bool isSwitchValue(std::string_view value) {
  return value.size() <= 5 && isOneOf(lowercase(value), {"true", "false", "none", "null"});
}

std::vector<std::string_view> secretsInText(std::string_view text) {
  Parts found;
  // Each form but a token has one of these between or before its parts, and most names and versions have none.
  const auto isSign = [](char c) { return c == ' ' || c == ':' || c == '=' || c == '@' || c == '-'; };
  if (text.size() <= kLongestPlainName && std::ranges::none_of(text, isSign)) return found;
  addLogins(text, found);
  addPrivateKeys(text, found);
  NamedValues(text, found).scan();
  std::erase_if(found, [](std::string_view part) { return part.empty(); });
  std::ranges::sort(found, {}, [](std::string_view part) { return part.data(); });
  return found;
}

}  // namespace preflight
