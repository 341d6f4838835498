#include "rules/base/secrets.hpp"

#include <functional>
#include "rules/base/json.hpp"

namespace preflight {
namespace {

constexpr std::string_view kHidden = "***";

void addOccurrences(std::string_view text, std::string_view secret, std::vector<std::string_view>& found) {
  // A short one counts only where it stands as a word: a secret of "1" must not eat every digit.
  const auto joins = [&](std::size_t index) {
    return secret.size() < 8 && index < text.size() &&
           (isAlphanumeric(text[index]) || contains("_-.", text.substr(index, 1)));
  };
  // A long one may have been cut short.
  const auto start = secret.substr(0, 32);
  for (auto at = start.empty() ? std::string_view::npos : text.find(start); at != std::string_view::npos;) {
    const auto rest = text.substr(at);
    const std::string_view match(rest.begin(), std::ranges::mismatch(rest, secret).in1);
    if (!joins(at - 1) && !joins(at + match.size())) found.push_back(match);
    at = text.find(start, at + match.size());
  }
}

void collectAll(View value, Strings& secrets) {
  if (const auto text = value.text(); !isSwitchValue(text))
    std::ranges::move(spellingsOf(text), std::back_inserter(secrets));
  for (const View item : value.items()) collectAll(item, secrets);
  for (const auto& [key, member] : value.entries()) collectAll(member, secrets);
}

void collectSecrets(View value, Strings& secrets) {
  if (value.isString()) {
    // An extra object may be given as text.
    if (isSecretObject(value)) return collectAll(value, secrets);
    for (const auto part : secretsInText(value.str()))
      std::ranges::move(spellingsOf(part), std::back_inserter(secrets));
    return;
  }
  bool afterFlag = false;
  for (const View item : value.items()) {
    if (afterFlag && !item.str().starts_with('-')) collectAll(item, secrets);
    afterFlag = item.str().starts_with('-') && !contains(item.str(), "=") && isSecretName(item.str());
    collectSecrets(item, secrets);
  }
  for (const auto& [key, member] : value.entries()) {
    const bool named = key == "value" ? isSecretName(value["name"].str())
                                      : key != "key" && !member.isObject() && !member.isBoolean() && isSecretName(key);
    if (named || (isOneOf(key, {"data", "stringData"}) && isSecretObject(value))) {
      collectAll(member, secrets);
    } else {
      collectSecrets(member, secrets);
    }
  }
}

}  // namespace

std::string hideSecrets(std::string_view text, const Strings& known) {
  auto parts = secretsInText(text);
  for (const auto& secret : known) addOccurrences(text, secret, parts);
  std::ranges::sort(parts, {}, [](std::string_view part) { return part.data(); });
  std::string safe;
  std::size_t from = 0;
  for (const auto part : parts) {
    const auto begin = static_cast<std::size_t>(part.data() - text.data());
    const std::size_t end = std::max(from, begin + part.size());
    if (begin > from || safe.empty()) safe.append(text.substr(from, begin - from)).append(kHidden);
    // Lines keep their numbers.
    const auto hidden = text.substr(0, end).substr(std::max(begin, from));
    safe.append(static_cast<std::size_t>(std::ranges::count(hidden, '\n')), '\n');
    from = end;
  }
  return safe.append(text.substr(from));
}

Strings spellingsOf(std::string_view secret) {
  // With letters and digits, a word this long is no word of ours.
  constexpr std::size_t telling = 9;
  if (secret.empty()) return {};
  const std::string escaped = dump(Json(secret));
  Strings spellings{std::string(secret), lowercase(secret), escaped.substr(1, escaped.size() - 2)};
  for (const auto line : split(secret, '\n')) {
    if (line.size() >= telling) spellings.emplace_back(line);
  }
  std::string words(secret);
  std::ranges::replace_if(words, std::not_fn(isAlphanumeric), ' ');
  for (const auto word : split(words, ' ')) {
    if (word.size() >= telling && !isDigits(word) && word.find_first_of("0123456789") != std::string_view::npos)
      spellings.emplace_back(word);
  }
  std::ranges::sort(spellings);
  spellings.erase(std::ranges::unique(spellings).begin(), spellings.end());
  return spellings;
}

Strings secretsIn(View value) {
  Strings secrets;
  collectSecrets(value, secrets);
  return secrets;
}

Strings withoutPlainWords(Strings secrets) {
  std::erase_if(secrets, [](const std::string& secret) {
    return secret.size() < 4 || isSwitchValue(secret) || secret == kWithheld;
  });
  std::ranges::sort(secrets);
  secrets.erase(std::ranges::unique(secrets).begin(), secrets.end());
  return secrets;
}

bool holdsSecret(View value) {
  return !secretsIn(value).empty() || contains(dump(value), "\"" + std::string(kWithheld) + "\"");
}

bool isSecretObject(View object) {
  const auto text = object.str();
  return object["kind"].str() == "Secret" || contains(text, "kind: Secret") ||
         (contains(text, "kind") && contains(text, "\"Secret\""));
}

}  // namespace preflight
