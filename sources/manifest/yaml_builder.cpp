#include "sources/manifest/yaml_builder.hpp"

#include <cmath>

#include "rules/base/text.hpp"
#include "sources/manifest/yaml_scalar.hpp"

namespace preflight::manifest {
namespace {

constexpr std::size_t kValueWeight = 256;
// Aliases may copy this much, and a little more for each byte that was really written.
constexpr std::size_t kAliasAllowance = 32U << 20U;

// yaml-cpp 0.7 turns the escapes \_ and \N into single Latin-1 bytes.
std::string asUtf8(std::string_view text) {
  if (std::ranges::none_of(text, [](char c) { return c == '\x85' || c == '\xA0'; })) return std::string(text);
  std::string mended;
  while (!text.empty()) {
    const auto length = utf8Length(text);
    if (length == 0) mended += '\xC2';
    mended.append(text.substr(0, std::max<std::size_t>(length, 1)));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return mended;
}

Json typedScalar(std::string_view tag, const std::string& text, std::size_t line) {
  constexpr std::string_view standard = "tag:yaml.org,2002:";
  const bool typed =
      tag.starts_with(standard) && isOneOf(tag.substr(standard.size()), {"int", "float", "bool", "null"});
  if (tag != "?" && !typed) return asUtf8(text);
  Json value = resolvePlainScalar(text);
  if (typed && value.is_string())
    throw SyntaxError(line, fmt::format("\"{}\" is not of its tag's type", clip(text, 40)));
  if (value.is_number_float() && !std::isfinite(value.get<double>())) {
    throw SyntaxError(line, fmt::format("{} is a number that JSON cannot hold; quote it if it is text", text));
  }
  return value;
}

}  // namespace

Position YamlBuilder::positionOf(const YAML::Mark& mark) {
  progress_ = static_cast<std::size_t>(std::max(mark.pos, 0));
  return {options_.firstLine + static_cast<std::size_t>(std::max(mark.line, 0)),
          static_cast<std::size_t>(std::max(mark.column, 0)) + 1};
}

bool YamlBuilder::expectsKey() const {
  return !open_.empty() && open_.back().built.tree.value.is_object() && !open_.back().key;
}

void YamlBuilder::OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) {
  // An empty value is marked at whatever follows it, which is not read yet.
  const auto before = progress_;
  const Position position = positionOf(mark);
  progress_ = before;
  add({{nullptr, {position}}, kValueWeight}, anchor);
}

void YamlBuilder::OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                           const std::string& text) {
  PositionTree place{positionOf(mark)};
  if (expectsKey()) open_.back().merging = text == "<<" && isOneOf(tag, {"?", "tag:yaml.org,2002:merge"});
  Json value = typedScalar(tag, text, place.position.line);
  if (value.is_number()) place.number = text;
  add({{std::move(value), std::move(place)}, kValueWeight + text.size()}, anchor);
}

void YamlBuilder::OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) {
  const Position position = positionOf(mark);
  const auto found = anchors_.find(anchor);
  if (found == anchors_.end())
    throw SyntaxError(position.line, "this alias is cyclic: it refers to a value that contains it");
  if (open_.size() + found->second.height > kDeepestNesting) throw SyntaxError::tooDeep(position.line);
  spend(found->second.weight, position.line);
  Measured copy = found->second;
  copy.tree.place.position = position;
  add(std::move(copy), 0);
}

void YamlBuilder::OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                                  YAML::EmitterStyle::value /*style*/) {
  open(mark, anchor, Json::value_t::array);
}

void YamlBuilder::OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                             YAML::EmitterStyle::value /*style*/) {
  open(mark, anchor, Json::value_t::object);
}

void YamlBuilder::spend(std::size_t weight, std::size_t line) {
  copied_ += weight;
  if (copied_ > kAliasAllowance + 4 * progress_)
    throw SyntaxError(line, "its aliases expand to far more than the file holds");
}

void YamlBuilder::open(const YAML::Mark& mark, YAML::anchor_t anchor, Json::value_t type) {
  const Position position = positionOf(mark);
  if (expectsKey()) throw SyntaxError(position.line, "a map or list stands where a key should");
  if (open_.size() >= kDeepestNesting) throw SyntaxError::tooDeep(position.line);
  const bool items = options_.onItem && anchor == 0 && type == Json::value_t::array && open_.size() == 1 &&
                     open_.back().key.value_or(PositionTree()).key == "items";
  open_.push_back({.built = {{Json(type), {position}}, kValueWeight, 1}, .anchor = anchor, .streamsItems = items});
}

void YamlBuilder::close() {
  Measured built = std::move(open_.back().built);
  const auto anchor = open_.back().anchor;
  open_.pop_back();
  add(std::move(built), anchor);
}

void YamlBuilder::add(Measured value, YAML::anchor_t anchor) {
  const std::size_t line = value.tree.place.position.line;
  if (anchor != 0) {
    spend(value.weight, line);
    anchors_[anchor] = value;
  }
  if (open_.empty()) {
    document_ = std::move(value.tree);
    return;
  }
  Frame& parent = open_.back();
  if (parent.streamsItems) {
    options_.onItem(std::move(value.tree), open_.front().built.tree.value);
    return;
  }
  parent.built.weight += value.weight;
  parent.built.height = std::max(parent.built.height, value.height + 1);
  if (parent.built.tree.value.is_array()) {
    parent.built.tree.value.push_back(std::move(value.tree.value));
    parent.built.tree.place.parts.push_back(std::move(value.tree.place));
  } else if (parent.key) {
    setMember(parent, std::move(value.tree));
  } else if (value.tree.value.is_null() || value.tree.value.is_structured()) {
    throw SyntaxError(line, "has a stray comma, or a key that is not text, a number or a boolean",
                      SyntaxError::Kind::EverydayMistake);
  } else {
    parent.key = PositionTree{value.tree.place.position, View(value.tree.value).text()};
  }
}

void YamlBuilder::setMember(Frame& map, Tree value) const {
  PositionTree key = std::exchange(map.key, std::nullopt).value_or(PositionTree());
  value.place.position = key.position;
  if (std::exchange(map.merging, false)) return merge(map, std::move(value));
  auto& members = map.built.tree.value.get_ref<Json::object_t&>();
  const bool repeated =
      !members.insert_or_assign(key.key, std::move(value.value)).second && map.merged.erase(key.key) == 0;
  if (repeated && options_.onRepeatedKey) options_.onRepeatedKey(key.position.line, key.key);
  value.place.key = std::move(key.key);
  map.built.tree.place.parts.push_back(std::move(value.place));
}

// As in kubectl, a merge overrides the keys before it, and the first map of a list wins.
void YamlBuilder::merge(Frame& map, Tree source) {
  if (source.value.is_array()) {
    for (std::size_t index = source.value.size(); index-- > 0;) {
      if (source.value[index].is_array()) source.value[index] = nullptr;
      merge(map, {std::move(source.value[index]), std::move(source.place.parts[index])});
    }
    return;
  }
  if (!source.value.is_object()) throw SyntaxError(source.place.position.line, "<< needs a map or a list of maps");
  for (auto& [key, value] : source.value.get_ref<Json::object_t&>()) {
    map.built.tree.value[key] = std::move(value);
    map.merged.insert(key);
  }
  std::ranges::move(source.place.parts, std::back_inserter(map.built.tree.place.parts));
}

}  // namespace preflight::manifest
