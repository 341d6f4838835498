#include "sources/gitops/values.hpp"

#include <cmath>

#include "rules/base/path.hpp"
#include "rules/chart/user_values.hpp"
#include "sources/manifest/yaml_scalar.hpp"

namespace preflight::gitops {
namespace {

std::string_view parentOf(std::string_view path) {
  const auto end = path.find_last_of(".[");
  return path.substr(0, end == std::string_view::npos ? 0 : end);
}

bool covers(std::string_view parent, std::string_view key) {
  return parent.empty() || isWithinPath(key, parent);
}

Target targetAt(const SourcedValue::Writer& writer) {
  Target target{writer.location, writer.trail};
  const auto* place = writer.place;
  if (place != nullptr && !place->parts.empty() && place->parts.front().position.column > 0 &&
      (writer.trail.empty() || writer.trail.back().key.empty() || writer.trail.back().block ||
       place->parts.front().position.line > place->position.line))
    target.indent = place->parts.front().position.column - 1;
  return target;
}

}  // namespace

// Merges one map into the values.
class Values::Layer {
 public:
  Layer(Values& values, const Variables& variables) : values_(values), variables_(variables) {}

  void merge(const SourcedValue& map) {
    const SourcedValue own = values_.prefix_.empty() ? map : map[values_.prefix_];
    for (const auto& writer : own.writers()) {
      const bool usable = !writer.byPath && writer.location.file != nullptr;
      targets_.push_back(usable ? std::optional(values_.targets_.size()) : std::nullopt);
      if (usable) values_.targets_.push_back(targetAt(writer));
    }
    const bool exists = map.writer().place != nullptr;
    if (!targets_.empty() && (exists || !values_.homeExists_)) {
      const auto home = targets_[own.winner()] ? targets_[own.winner()] : targets_.back();
      values_.home_ = home ? home : values_.home_;
      values_.homeExists_ = exists;
    }
    if (map.open()) values_.markUnknown(byCode(map));
    ++values_.layers_;
    mergeMembers(map, values_.merged_, "", Pointer());
  }

  void mergeUnder(const SourcedValue& map, const std::string& key) {
    values_.defaultsLayer_ = ++values_.layers_;
    mergeValue(map, values_.merged_[key], key, Pointer() / key);
  }

 private:
  using Pointer = Json::json_pointer;

  static std::string byCode(const SourcedValue& written) {
    return fmt::format("template code decides the value{}", written.location().at());
  }

  void doubt(const std::string& path, std::string reason, const Pointer* placeholder = nullptr) {
    const auto key = values_.keyOf(path);
    if (!key) return;
    std::string pointer = placeholder != nullptr ? placeholder->to_string() : "";
    if (!pointer.empty() && !values_.prefix_.empty()) pointer.erase(0, pointer.find('/', 1));
    values_.unknowns_.push_back({*key, std::move(reason), std::move(pointer), values_.layers_});
  }

  void mergeMembers(const SourcedValue& map, Json& slot, const std::string& path, const Pointer& pointer) {
    for (const auto& [written, value] : map.view().entries()) {
      if (path.empty() && written == "sops" && value["mac"].present()) continue;
      const SourcedValue member = map[written];
      const Expansion key = expand(written, variables_);
      if (!key.unknown.empty()) {
        doubt(path, explainPlaceholder(key.unknown, member.location()));
      } else if (member.open() && !value.isObject()) {
        doubt(joinPath(path, key.text), byCode(member));
      } else {
        if (member.open()) {
          values_.markUnknown(byCode(member), joinPath(path, key.text));
          ++values_.layers_;
        }
        mergeValue(member, slot[key.text], joinPath(path, key.text), pointer / key.text);
      }
    }
  }

  void mergeValue(const SourcedValue& written, Json& slot, const std::string& path, const Pointer& pointer) {
    const View value = written.view();
    const bool merges = value.isObject() && slot.is_object();
    // A map over a placeholder leaves open what else that holds.
    // A list has been cleared as a whole.
    if (!merges && !value.isObject() && !contains(path, "[")) values_.clear(path);
    const auto* place = written.writer().place;
    Origin& origin = values_.origins_[path] = {
        written.location(), values_.layers_,           targets_.empty() ? std::nullopt : targets_[written.winner()],
        !value.isObject(),  written.location().secret, place != nullptr ? place->number : ""};
    // A finding has to name a variable and a kind, as it names a key.
    const bool isName = path.ends_with(".kind") || path.ends_with(".apiVersion") ||
                        (contains(path, ".env[") && path.ends_with("].name"));
    if (origin.secret && !isName && !value.isObject() && !value.isArray())
      values_.secrets_.insert(values_.secrets_.end(), {value.text(), origin.number});
    if (written.conditional() && !value.isObject()) doubt(path.substr(0, path.find('[')), byCode(written));
    if (value.isObject()) {
      if (!merges) slot = Json::object();
      mergeMembers(written, slot, path, pointer);
    } else if (value.isArray()) {
      slot = Json::array();
      for (std::size_t index = 0; index < value.itemCount(); ++index) {
        const SourcedValue item = written.item(index);
        mergeValue(item, slot[index], fmt::format("{}[{}]", path, index), pointer / index);
        if (View(slot[index]) != item.view()) values_.itemsAsWritten_.emplace_back(slot[index], copyOf(item.view()));
      }
    } else {
      slot = value.isString() ? mergeText(written, origin, path, pointer) : copyOf(value);
    }
  }

  Json mergeText(const SourcedValue& written, Origin& origin, const std::string& path, const Pointer& pointer) {
    const Expansion text = expand(written.str(), variables_);
    if (!text.unknown.empty()) {
      // The chart itself runs the code in extraObjects.
      if (contains(path, "extraObjects[") && text.unknown.starts_with("{{")) return text.text;
      const auto reason = explainPlaceholder(text.unknown, written.location());
      doubt(path, reason, &pointer);
      if (path.ends_with("].name")) doubt(path.substr(0, path.rfind('[')), reason);
      return text.text;
    }
    origin.secret = origin.secret || text.secret;
    origin.byVariable =
        text.source != nullptr && text.source->written.file() != nullptr && text.text == text.source->text;
    if (origin.byVariable) origin.location = text.source->written.location();
    // Within a block of text, the quotes around a placeholder survive, and without them there is no string.
    const auto& writer = written.writer();
    const bool inText = writer.templated != nullptr && writer.location.file != nullptr;
    const auto line = inText ? writer.location.file->source.line(writer.location.position.line) : "";
    const bool quoted =
        contains(line, fmt::format("\"{}\"", written.str())) || contains(line, fmt::format("'{}'", written.str()));
    if (inText ? quoted || text.quoted || text.text == written.str() : !text.retyped) return text.text;
    Json typed = manifest::resolvePlainScalar(text.text);
    if (typed.is_number_float() && !std::isfinite(typed.get<double>())) return text.text;
    const bool keepsQuotes =
        text.text.size() > 1 && contains("\"'", text.text.substr(0, 1)) && text.text.back() == text.text.front();
    if (typed.is_number()) origin.number = text.text;
    return keepsQuotes ? Json(text.text.substr(1, text.text.size() - 2)) : typed;
  }

  Values& values_;
  const Variables& variables_;
  // For each writer.
  std::vector<std::optional<std::size_t>> targets_;
};

void Values::merge(const SourcedValue& map, const Variables& variables) {
  Layer(*this, variables).merge(map);
}

void Values::mergeOfChart(const SourcedValue& map) {
  Layer(*this, Variables{.plainValues = true}).mergeUnder(map, prefix_);
}

void Values::assign(const std::string& argument, bool asString, const SourceLocation& location) {
  rules::applySetFlag(merged_, argument, asString);
  Json alone;
  rules::applySetFlag(alone, argument, true);
  ++layers_;
  const std::function<void(View, const std::string&)> mark = [&](View value, const std::string& at) {
    // An index edits a list, but braces replace it.
    const bool whole = value.isString() || (value.isArray() && contains(argument, at + "={"));
    if (whole) clear(at);
    if (whole || !origins_.contains(at)) origins_[at] = {location, layers_, std::nullopt, whole, location.secret};
    if (location.secret && value.isString()) secrets_.emplace_back(value.str());
    for (const auto& [key, member] : value.entries()) mark(member, joinPath(at, key));
    std::size_t index = 0;
    for (const View item : value.items()) {
      if (item.present()) mark(item, fmt::format("{}[{}]", at, index));
      ++index;
    }
  };
  for (const auto& [key, member] : View(alone).entries()) mark(member, key);
}

void Values::markUnknown(const std::string& reason, const std::string& path) {
  if (const auto key = keyOf(path)) unknowns_.push_back({*key, reason, "", ++layers_});
}

void Values::markPlaceholder(const std::string& reason, const std::string& path) {
  const auto key = keyOf(path);
  if (!key) return;
  const bool plain = key->find_first_of("\\/~") == std::string::npos;
  unknowns_.push_back({replaceAll(*key, "\\", ""), reason,
                       plain ? "/" + replaceAll(replaceAll(replaceAll(*key, "]", ""), "[", "/"), ".", "/") : "",
                       layers_});
}

void Values::forget(const std::function<bool(const std::string&, View)>& unwanted) {
  const std::function<void(Json&, const std::string&)> walk = [&](Json& map, const std::string& path) {
    for (auto member = map.begin(); member != map.end();) {
      const auto at = joinPath(path, member.key());
      if (member->is_object()) walk(*member, at);
      const bool goes = !member->is_object() && keyOf(at) && unwanted(*keyOf(at), *member);
      if (goes) clear(at);
      member = goes ? map.erase(member) : std::next(member);
    }
  };
  walk(merged_, "");
}

std::string Values::pathOf(std::string_view key) const {
  return key.empty() ? prefix_ : joinPath(prefix_, key);
}

std::optional<std::string> Values::keyOf(std::string_view path) const {
  if (path.empty() || prefix_.empty()) return std::string(path);
  if (!isWithinPath(path, prefix_)) return std::nullopt;
  return std::string(path.substr(std::min(prefix_.size() + 1, path.size())));
}

void Values::clear(const std::string& path) {
  for (auto origin = origins_.lower_bound(path); origin != origins_.end() && origin->first.starts_with(path);)
    origin = isWithinPath(origin->first, path) ? origins_.erase(origin) : std::next(origin);
  if (const auto key = keyOf(path))
    std::erase_if(unknowns_, [&](const Unknown& unknown) { return covers(*key, unknown.key); });
}

const Values::Origin* Values::nearest(std::string_view path,
                                      const std::function<bool(const Origin&, bool)>& wanted) const {
  for (auto part = path; !part.empty(); part = parentOf(part)) {
    const auto found = origins_.find(part);
    if (found != origins_.end() && wanted(found->second, part == path)) return &found->second;
  }
  return nullptr;
}

std::map<std::string, std::string> Values::numbersAsWritten() const {
  std::map<std::string, std::string> numbers;
  for (const auto& [path, origin] : origins_) {
    if (!origin.number.empty() && !contains(path, "[") && keyOf(path)) numbers[*keyOf(path)] = origin.number;
  }
  return numbers;
}

std::set<std::string> Values::secretKeys() const {
  std::set<std::string> keys;
  for (const auto& [path, origin] : origins_) {
    // A fix that repeats a list puts its placeholders back, so there a variable from a Secret does no harm.
    const bool direct = origin.location.secret && (!origin.target || targets_[*origin.target].location.secret);
    const auto key = origin.secret && origin.whole && (direct || !contains(path, "[")) ? keyOf(path) : std::nullopt;
    if (key) keys.insert(key->substr(0, key->find('[')));
  }
  return keys;
}

rules::UnknownValues Values::unknowns() const {
  rules::UnknownValues all;
  for (const auto& unknown : unknowns_) {
    Strings& later = all.emplace_back(rules::UnknownValue{unknown.key, unknown.reason, unknown.pointer}).setLater;
    const std::string path = pathOf(unknown.key);
    for (auto at = origins_.lower_bound(path); at != origins_.end() && at->first.starts_with(path); ++at) {
      const auto key = covers(path, at->first) ? keyOf(at->first) : std::nullopt;
      if (key && at->second.whole && at->second.layer > unknown.layer &&
          (later.empty() || !isWithinPath(*key, later.back())))
        later.push_back(*key);
    }
  }
  return all;
}

SourceLocation Values::locationOf(std::string_view key) const {
  return locationOfPath(pathOf(key));
}

SourceLocation Values::locationOfPath(std::string_view path) const {
  // A default's fix belongs in a map, so a flag counts only for what it does set.
  const auto* origin =
      nearest(path, [](const Origin& other, bool exact) { return exact || other.whole || other.target; });
  return origin != nullptr ? origin->location : (home_ ? targets_[*home_].location : SourceLocation());
}

const Target* Values::targetOf(std::string_view key) const {
  const auto* origin = nearest(pathOf(key), [](const Origin& other, bool) { return other.target.has_value(); });
  const bool byHome = origin == nullptr || !overrides(key).empty() || isUnknown(unknowns(), key);
  const auto target = byHome ? home_ : origin->target;
  return target ? &targets_[*target] : nullptr;
}

std::vector<SourceLocation> Values::overrides(std::string_view key) const {
  const auto path = pathOf(key);
  std::vector<SourceLocation> locations;
  for (auto at = origins_.lower_bound(path); at != origins_.end() && at->first.starts_with(path); ++at) {
    if (isWithinPath(at->first, path) && at->second.whole && !at->second.target && at->second.layer > defaultsLayer_)
      locations.push_back(at->second.location);
  }
  return locations;
}

std::optional<SourceLocation> Values::variableOf(std::string_view key) const {
  const auto found = origins_.find(pathOf(key));
  return found != origins_.end() && found->second.byVariable ? std::optional(found->second.location) : std::nullopt;
}

void Values::restore(Json& values) const {
  if (!values.is_structured()) return;
  for (Json& part : values) {
    const auto found = std::ranges::find(itemsAsWritten_, part, &std::pair<Json, Json>::first);
    if (values.is_array() && found != itemsAsWritten_.end()) {
      part = found->second;
    } else {
      restore(part);
    }
  }
}

}  // namespace preflight::gitops
