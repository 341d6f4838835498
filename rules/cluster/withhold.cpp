#include "rules/cluster/withhold.hpp"

#include "rules/base/secrets.hpp"

namespace preflight::rules {
namespace {

bool isShownVariable(const Catalog& catalog, std::string_view name) {
  return matchesAnyGlob(name, catalog.shownVariables);
}

// These are shown with all that they hold, as what the scheduler goes by.
bool isShownWhole(std::string_view key) {
  return isOneOf(key, {"limits", "requests", "nodeAffinity", "nodeSelector", "tolerations"});
}

void withholdIn(const Catalog& catalog, Json& value, bool shown) {
  if (value.is_array()) {
    for (auto& item : value) withholdIn(catalog, item, shown);
  } else if (value.is_object()) {
    const bool shownVariable = isShownVariable(catalog, View(value)["name"].str());
    for (auto& [key, member] : value.get_ref<Json::object_t&>()) {
      // A variable may have been given a number, such as a PIN.
      if (key == "value" && member.is_number() && !shownVariable) member = kWithheld;
      if (!isShownWhole(key))
        withholdIn(catalog, member, key == "value" ? shownVariable : has(catalog.shownFields, key));
    }
  } else if (const auto text = View(value).str(); !text.empty()) {
    // A field that rules read may still hold a URL with a login or a signature.
    if (shown ? holdsSecret(value) || contains(text, "?") : !isOneOf(text, {"true", "false"})) value = kWithheld;
  }
}

}  // namespace

void withhold(const Catalog& catalog, Json& object) {
  if (object.contains("spec")) withholdIn(catalog, object["spec"], false);
  if (!View(object).at("metadata.labels").isObject()) return;
  // Of an object's own labels, only those that say whose it is and of which release.
  std::erase_if(object["metadata"]["labels"].get_ref<Json::object_t&>(),
                [&](const auto& label) { return !has(catalog.shownFields, label.first); });
}

Strings withheldVariables(const Catalog& catalog, View spec) {
  constexpr std::size_t shortest = 8;
  Strings values;
  for (const auto& [key, member] : spec.entries()) {
    for (const View variable : (key == "env" ? member : View()).items()) {
      const auto value = variable["value"].str();
      if (value.size() >= shortest && !isShownVariable(catalog, variable["name"].str())) values.emplace_back(value);
    }
    std::ranges::move(withheldVariables(catalog, member), std::back_inserter(values));
  }
  return values;
}

}  // namespace preflight::rules
