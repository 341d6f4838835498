#include "rules/cluster/selector.hpp"

#include <charconv>

namespace preflight::rules {
namespace {

std::optional<std::int64_t> wholeNumber(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

bool meets(View requirement, std::optional<std::string_view> value) {
  const auto relation = requirement["operator"].str();
  const View values = requirement["values"];
  if (relation == "Exists") return value.has_value();
  if (relation == "DoesNotExist") return !value;
  if (relation == "In") return value && values.lists(*value);
  if (relation == "NotIn") return !value || !values.lists(*value);
  if (!value || values.items().empty()) return false;
  const auto actual = wholeNumber(*value);
  const auto bound = wholeNumber(values.items().front().str());
  return actual && bound && ((relation == "Gt" && *actual > *bound) || (relation == "Lt" && *actual < *bound));
}

bool meetsTerm(View term, const Node& node) {
  const auto labels = term["matchExpressions"].items();
  const auto fields = term["matchFields"].items();
  return (!labels.empty() || !fields.empty()) &&
         std::ranges::all_of(labels, [&](View label) { return meets(label, node.label(label["key"].str())); }) &&
         std::ranges::all_of(fields, [&](View field) { return meets(field, node.name); });
}

}  // namespace

Selector Selector::ofLabels(View labels) {
  Selector selector{.matches = [wanted = labels.entries()](const Node& node) {
    return std::ranges::all_of(wanted,
                               [&](const auto& label) { return node.label(label.first) == label.second.text(); });
  }};
  for (const auto& label : labels.entries()) selector.keys.emplace_back(label.first);
  return selector;
}

Selector Selector::ofPod(View podSpec) {
  Selector selector = ofLabels(podSpec["nodeSelector"]);
  const auto terms =
      podSpec.at("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms").items();
  if (terms.empty()) return selector;
  for (const View term : terms) {
    for (const View label : term["matchExpressions"].items()) selector.keys.push_back(label["key"].str());
    selector.byName = selector.byName || term["matchFields"].present();
  }
  selector.matches = [terms, byLabels = std::move(selector.matches)](const Node& node) {
    return byLabels(node) && std::ranges::any_of(terms, [&](View term) { return meetsTerm(term, node); });
  };
  return selector;
}

Selector Selector::negated() const {
  return {keys, [inner = matches](const Node& node) { return !inner(node); }, byName};
}

bool tolerates(View tolerations, const Taint& taint) {
  return std::ranges::any_of(tolerations.items(), [&](View toleration) {
    const auto key = toleration["key"].str();
    if (!isOneOf(toleration["effect"].str(), {"", taint.effect})) return false;
    if (toleration["operator"].str() == "Exists") return key.empty() || key == taint.key;
    return key == taint.key && toleration["value"].text() == taint.value;
  });
}

}  // namespace preflight::rules
