#include <yaml-cpp/emitter.h>

#include <map>

#include "rules/base/text.hpp"
#include "sources/manifest/yaml.hpp"
#include "sources/manifest/yaml_scalar.hpp"

namespace preflight::manifest {
namespace {

// Left to itself the emitter drops the quotes from "570" and "off", so only plain words go without.
void emitString(YAML::Emitter& out, const std::string& text) {
  const auto isWordCharacter = [](char c) { return isAlphanumeric(c) || contains("/_.-=", {&c, 1}); };
  const bool word = !text.empty() && (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '/') &&
                    std::ranges::all_of(text, isWordCharacter) && resolvePlainScalar(text).is_string();
  if (!word) out << YAML::DoubleQuoted;
  out << text;
}

void emitValue(YAML::Emitter& out, const Json& value, const PositionTree* order);

void emitMap(YAML::Emitter& out, const Json::object_t& members, const PositionTree* order) {
  std::map<std::string_view, const PositionTree*> places;
  Strings keys;
  for (const auto& part : order != nullptr ? std::span(order->parts) : std::span<const PositionTree>()) {
    if (members.contains(part.key) && places.insert_or_assign(part.key, &part).second) keys.push_back(part.key);
  }
  for (const auto& member : members) {
    if (!places.contains(member.first)) keys.push_back(member.first);
  }
  out << YAML::BeginMap;
  for (const auto& key : keys) {
    // A plain key may have 1,024 characters, and the emitter counts them before it escapes them.
    if (key.size() > 250) out << YAML::LongKey;
    emitString(out, key);
    emitValue(out, members.at(key), places[key]);
  }
  out << YAML::EndMap;
}

void emitValue(YAML::Emitter& out, const Json& value, const PositionTree* order) {
  if (value.is_structured() && value.empty()) out << YAML::Flow;
  if (value.is_object()) {
    emitMap(out, value.get_ref<const Json::object_t&>(), order);
  } else if (value.is_array()) {
    out << YAML::BeginSeq;
    for (std::size_t index = 0; index < value.size(); ++index) {
      emitValue(out, value[index], order != nullptr && index < order->parts.size() ? &order->parts[index] : nullptr);
    }
    out << YAML::EndSeq;
  } else if (value.is_string()) {
    emitString(out, value.get_ref<const std::string&>());
  } else if (value.is_null()) {
    out << YAML::Null;
  } else {
    out << dump(value);
  }
}

}  // namespace

std::string toYaml(const Json& value, const PositionTree* order) {
  YAML::Emitter out;
  out.SetOutputCharset(YAML::EscapeNonAscii);
  out.SetNullFormat(YAML::LowerNull);
  emitValue(out, value, order);
  // DEL is the one control character that the emitter leaves as it is, and it can stand only within quotes.
  return replaceAll(fmt::format("{}\n", out.c_str()), "\x7f", "\\x7f");
}

}  // namespace preflight::manifest
