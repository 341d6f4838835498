#include "rules/chart/user_values.hpp"

#include <charconv>

#include "rules/base/text.hpp"

namespace preflight::rules {
namespace {

class SetFlagReader {
 public:
  SetFlagReader(std::string_view text, bool asStrings) : text_(text), asStrings_(asStrings) {}

  void applyTo(Json& values) {
    while (!text_.empty()) {
      Json& slot = follow(values, 0);
      slot = text_.starts_with('{') ? list() : scalar(until(","));
    }
  }

 private:
  // Helm's own limits.
  static constexpr std::size_t kDeepest = 30;
  static constexpr std::size_t kHighestIndex = 65536;

  // Takes the text before one of these characters, and that character. A backslash escapes any.
  std::string until(std::string_view stops) {
    std::string word;
    for (stop_ = '\0'; !text_.empty() && stop_ == '\0'; text_.remove_prefix(1)) {
      if (text_.front() == '\\' && text_.size() > 1) {
        text_.remove_prefix(1);
      } else if (contains(stops, text_.substr(0, 1))) {
        stop_ = text_.front();
        continue;
      }
      word += text_.front();
    }
    return word;
  }

  Json& follow(Json& map, std::size_t depth) {
    const std::string name = until("=[,.");
    if (name.empty() || stop_ == ',' || stop_ == '\0')
      throw std::invalid_argument(
          "takes a name, an equals sign and a value; a comma starts another pair unless it is written \\,");
    if (!map.is_object()) map = Json::object();
    Json* slot = &map[name];
    while (stop_ == '[' && ++depth < kDeepest) {
      const std::string digits = until("]");
      if (!isDigits(digits) || digits.size() > 5 || std::stoul(digits) > kHighestIndex || !until("=[.").empty() ||
          stop_ == '\0')
        throw std::invalid_argument("takes a list's index as in toolkit.env[0].name=VALUE");
      if (!slot->is_array()) *slot = Json::array();
      slot = &(*slot)[std::stoul(digits)];
    }
    if (depth >= kDeepest) throw std::invalid_argument("has a key that is nested too deeply");
    return stop_ == '.' ? follow(*slot, depth + 1) : *slot;
  }

  Json list() {
    text_.remove_prefix(1);
    Json items = Json::array();
    do {
      items.push_back(scalar(until(",}")));
      if (stop_ == '\0') throw std::invalid_argument("has a list that lacks its closing }");
    } while (stop_ != '}');
    if (text_.starts_with(',')) text_.remove_prefix(1);
    return items;
  }

  // Unlike YAML, it leaves 550.90 and 007 as text.
  Json scalar(const std::string& word) const {
    const std::string lower = lowercase(word);
    if (asStrings_) return word;
    if (isOneOf(lower, {"true", "false"})) return lower == "true";
    if (lower == "null") return nullptr;
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    const bool whole = error == std::errc() && end == word.data() + word.size() && (word == "0" || word[0] != '0');
    return whole ? Json(number) : Json(word);
  }

  std::string_view text_;
  bool asStrings_;
  char stop_ = '\0';
};

}  // namespace

void mergeValues(Json& values, View later) {
  for (const auto& [key, value] : later.entries()) {
    Json& slot = values[key];
    if (value.isObject() && slot.is_object()) {
      mergeValues(slot, value);
    } else {
      slot = copyOf(value);
    }
  }
}

void applySetFlag(Json& values, std::string_view argument, bool asStrings) {
  SetFlagReader(argument, asStrings).applyTo(values);
}

}  // namespace preflight::rules
