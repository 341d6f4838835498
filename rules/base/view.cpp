#include "rules/base/view.hpp"

#include <algorithm>

#include "rules/base/json.hpp"

namespace preflight {
namespace {

// Orders as a string does. Keys are short and differ early, so a call to memcmp costs more than it saves.
struct Key {
  std::string_view text;

  int compare(std::string_view other) const {
    const auto [own, theirs] = std::mismatch(text.begin(), text.end(), other.begin(), other.end());
    if (own == text.end()) return theirs == other.end() ? 0 : -1;
    return theirs == other.end() ? 1 : static_cast<unsigned char>(*own) - static_cast<unsigned char>(*theirs);
  }
  friend bool operator<(const Key& key, const std::string& other) { return key.compare(other) < 0; }
  friend bool operator<(const std::string& other, const Key& key) { return key.compare(other) > 0; }
};

}  // namespace

View View::operator[](std::string_view key) const {
  if (!isObject()) return {};
  const auto& members = *node_->get_ptr<const Json::object_t*>();
  // In a small map, the length alone rules out most keys.
  constexpr std::size_t few = 12;
  const auto found = members.size() > few ? members.find(Key{key})
                                          : std::ranges::find(members, key, &Json::object_t::value_type::first);
  return found == members.end() ? View() : View(found->second);
}

View View::at(std::string_view dottedPath) const {
  View current = *this;
  while (current.isObject()) {
    const auto dot = static_cast<std::size_t>(std::ranges::find(dottedPath, '.') - dottedPath.begin());
    current = current[dottedPath.substr(0, dot)];
    if (dot == dottedPath.size()) return current;
    dottedPath.remove_prefix(dot + 1);
  }
  return {};
}

bool View::present() const {
  return node_ != nullptr && !node_->is_null();
}
bool View::isObject() const {
  return node_ != nullptr && node_->is_object();
}
bool View::isArray() const {
  return node_ != nullptr && node_->is_array();
}
bool View::isString() const {
  return node_ != nullptr && node_->is_string();
}
bool View::isBoolean() const {
  return node_ != nullptr && node_->is_boolean();
}
bool View::isNumber() const {
  return node_ != nullptr && node_->is_number();
}
std::string_view View::typeName() const {
  return json().type_name();
}
bool View::empty() const {
  return json().empty();
}
bool View::operator==(View other) const {
  return json() == other.json();
}

std::string_view View::str() const {
  return isString() ? std::string_view(*node_->get_ptr<const std::string*>()) : std::string_view("");
}

std::string View::text() const {
  if (!present() || node_->is_structured()) return {};
  return isString() ? std::string(str()) : dump(*this);
}

bool View::flag(bool whenAbsent) const {
  if (!present()) return whenAbsent;
  return node_->is_boolean() && node_->get<bool>();
}

std::optional<std::int64_t> View::integer() const {
  if (!present() || !node_->is_number_integer()) return std::nullopt;
  return node_->get<std::int64_t>();
}

std::vector<View> View::items() const {
  if (!isArray()) return {};
  const auto& items = *node_->get_ptr<const Json::array_t*>();
  return {items.begin(), items.end()};
}

std::size_t View::itemCount() const {
  return isArray() ? node_->size() : 0;
}

View View::item(std::size_t index) const {
  return index < itemCount() ? View((*node_)[index]) : View();
}

std::vector<View::Member> View::entries() const {
  if (!isObject()) return {};
  std::vector<Member> entries;
  entries.reserve(node_->size());
  for (const auto& [key, value] : *node_->get_ptr<const Json::object_t*>()) entries.emplace_back(key, value);
  return entries;
}

const Json& View::json() const {
  static const Json null;
  return node_ != nullptr ? *node_ : null;
}

View View::named(std::string_view name) const {
  View last;
  if (!isArray()) return last;
  for (const View item : *node_) {
    if (item["name"].str() == name) last = item;
  }
  return last;
}

bool View::lists(std::string_view text) const {
  return std::ranges::any_of(items(), [&](View item) { return item.isString() && item.str() == text; });
}

Json copyOf(View view) {
  return view.json();
}

std::string dump(View view, int indent) {
  return view.json().dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json& slotAt(Json& root, std::string_view dottedPath) {
  if (!root.is_object()) root = Json::object();
  const auto dot = dottedPath.find('.');
  Json& member = root[std::string(dottedPath.substr(0, dot))];
  return dot == std::string_view::npos ? member : slotAt(member, dottedPath.substr(dot + 1));
}

Json nested(std::string_view dottedPath, Json value) {
  Json root;
  slotAt(root, dottedPath) = std::move(value);
  return root;
}

}  // namespace preflight
