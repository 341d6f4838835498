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

NodeBits holdersWhere(const Holders& holders, const std::function<bool(std::string_view)>& test) {
  NodeBits found;
  for (const auto& [value, nodes] : holders.byValue) {
    if (test(value)) found |= nodes;
  }
  return found;
}

using LabelLookup = const Holders& (NodeIndex::*)(std::string_view) const;

NodeBits withLabels(const NodeIndex& index, LabelLookup lookup, View labels) {
  std::optional<NodeBits> nodes;
  for (const auto& [key, value] : labels.entries()) {
    const NodeBits& holders = (index.*lookup)(key).of(value.text());
    nodes = nodes ? *nodes & holders : holders;
  }
  return nodes ? std::move(*nodes) : NodeBits(index.all());
}

// The only field that a requirement may name is the node's name, and only with In or NotIn.
NodeBits meetingRequirement(const NodeIndex& index, LabelLookup lookup, View requirement, bool ofName) {
  const auto relation = requirement["operator"].str();
  const auto values = requirement["values"].items();
  const Holders& holders = (index.*lookup)(requirement["key"].str());
  if (isOneOf(relation, {"In", "NotIn"})) {
    NodeBits listed;
    for (const View value : values) {
      if (value.isString()) listed |= ofName ? index.named(value.str()) : holders.of(value.str());
    }
    return relation == "In" ? listed : index.all() - listed;
  }
  if (relation == "Exists") return holders.all;
  if (relation == "DoesNotExist") return index.all() - holders.all;
  const auto bound = values.empty() ? std::nullopt : wholeNumber(values.front().str());
  return holdersWhere(holders, [&](std::string_view value) {
    const auto actual = wholeNumber(value);
    return actual && bound && ((relation == "Gt" && *actual > *bound) || (relation == "Lt" && *actual < *bound));
  });
}

NodeBits meetingTerm(const NodeIndex& index, LabelLookup lookup, View term) {
  const auto labels = term["matchExpressions"].items();
  const auto fields = term["matchFields"].items();
  NodeBits nodes = labels.empty() && fields.empty() ? NodeBits() : index.all();
  for (const View label : labels) nodes = nodes & meetingRequirement(index, lookup, label, false);
  for (const View field : fields) nodes = nodes & meetingRequirement(index, lookup, field, true);
  return nodes;
}

Selector selectorOfPod(View podSpec, LabelLookup lookup) {
  return {[podSpec, lookup](const NodeIndex& index) {
    const auto terms = affinityTermsOf(podSpec);
    NodeBits allowed = terms.empty() ? index.all() : NodeBits();
    for (const View term : terms) allowed |= meetingTerm(index, lookup, term);
    return withLabels(index, lookup, podSpec["nodeSelector"]) & allowed;
  }};
}

struct Toleration {
  std::string_view key;
  std::string_view effect;
  // Nothing stands for any.
  std::optional<std::string> value;

  static Toleration of(View item) {
    return {item["key"].str(), item["effect"].str(),
            item["operator"].str() == "Exists" ? std::nullopt : std::optional(item["value"].text())};
  }
  bool concerns(std::string_view taintKey, std::string_view taintEffect) const {
    return (key == taintKey || (key.empty() && !value)) && (effect.empty() || effect == taintEffect);
  }
};

}  // namespace

Selector Selector::ofLabels(View labels) {
  return {[labels](const NodeIndex& index) { return withLabels(index, &NodeIndex::label, labels); }};
}

Selector Selector::ofPod(View podSpec) {
  return selectorOfPod(podSpec, &NodeIndex::label);
}

Selector Selector::ofPodWithoutOperator(View podSpec) {
  return selectorOfPod(podSpec, &NodeIndex::labelAsItIs);
}

Selector Selector::ofLabel(std::string_view key, std::function<bool(std::string_view)> test) {
  return {[key, passes = std::move(test)](const NodeIndex& index) { return holdersWhere(index.label(key), passes); }};
}

Selector Selector::barring(View tolerations) {
  return {[tolerations](const NodeIndex& index) {
    NodeBits closed;
    forEachBarrier(index, tolerations, [&](std::string_view, std::string_view, const NodeBits& nodes) {
      closed |= nodes;
      return true;
    });
    return closed;
  }};
}

Selector Selector::negated() const {
  return {[inner = select](const NodeIndex& index) { return index.all() - inner(index); }};
}

std::vector<View> affinityTermsOf(View podSpec) {
  return podSpec.at("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms").items();
}

bool tolerates(View tolerations, const Taint& taint) {
  return std::ranges::any_of(tolerations.items(), [&](View item) {
    const auto toleration = Toleration::of(item);
    return toleration.concerns(taint.key, taint.effect) && toleration.value.value_or(taint.value) == taint.value;
  });
}

void forEachBarrier(const NodeIndex& index, View tolerations, const BarrierVisitor& visit) {
  std::vector<Toleration> given;
  for (const View item : tolerations.items()) given.push_back(Toleration::of(item));
  for (const auto& [taint, holders] : index.taints()) {
    std::optional<NodeBits> left;
    for (const auto& toleration : given) {
      if (!toleration.concerns(taint.first, taint.second)) continue;
      left = toleration.value ? (left ? *left : holders.all) - holders.of(*toleration.value) : NodeBits();
    }
    const NodeBits& closed = left ? *left : holders.all;
    if (!closed.empty() && !visit(taint.first, taint.second, closed)) return;
  }
}

}  // namespace preflight::rules
