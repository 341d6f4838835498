#include "rules/remedy/wording.hpp"

#include "rules/base/secrets.hpp"

namespace preflight::rules {
namespace {

// A command line has room for only so many names.
constexpr std::size_t kMostNamedInCommand = 100;

// Quoted where YAML would take it for something other than text.
std::string spelt(View value) {
  if (!value.isString()) return dump(value);
  const auto text = value.str();
  const bool number =
      text.find_first_not_of("0123456789.") == std::string_view::npos && std::ranges::count(text, '.') < 2;
  return number || isOneOf(lowercase(text), {"true", "false", "on", "off", "yes", "no"}) ? dump(value) : clip(text);
}

std::string describeEdits(const Edits& edits, const std::function<std::string(const std::string&)>& nameOfKey) {
  Strings phrases;
  for (auto first = edits.begin(); first != edits.end();) {
    const auto last = std::find_if(first, edits.end(), [&](const Edit& edit) {
      return edit.type != first->type || (edit.type != Edit::Type::Set && edit.key != first->key);
    });
    Strings items;
    for (const Edit& edit : std::ranges::subrange(first, last)) {
      const std::string name = edit.type == Edit::Type::Set ? nameOfKey(edit.key) : clip(edit.name);
      items.push_back(name.empty() ? clip(dump(edit.value))
                                   : (edit.value.is_null() ? name : fmt::format("{}={}", name, spelt(edit.value))));
    }
    // In the order of Edit::Type.
    constexpr std::array<std::string_view, 4> forms{"set {0}", "set {0} in {1}", "remove {0} from {1}",
                                                    "add {0} to {1}"};
    phrases.push_back(fmt::format(fmt::runtime(forms.at(static_cast<std::size_t>(first->type))), join(items, " and "),
                                  nameOfKey(first->key)));
    first = last;
  }
  return join(phrases, ", and ");
}

// A selector by OS, if that picks exactly these nodes.
std::string selectorFor(const NodeSet& nodes, const NodeSet& all) {
  const Json labels = {{"feature.node.kubernetes.io/system-os_release.ID", nodes.first().os.id},
                       {"feature.node.kubernetes.io/system-os_release.VERSION_ID", nodes.first().os.version},
                       {"nvidia.com/gpu.present", "true"}};
  const Selector selector = Selector::ofLabels(labels);
  // The operator writes the last label, so nodes that it has not seen lack it.
  if (nodes.any([](const NodeProfile& node) { return node.deploy.empty(); }) ||
      nodes.selectedBy(selector).count() != nodes.count() || all.selectedBy(selector).count() != nodes.count())
    return {};
  Strings terms;
  for (const auto& [key, value] : View(labels).entries()) terms.push_back(fmt::format("{}={}", key, value.str()));
  return join(terms, ",");
}

void addLabelCommand(const DeployLabels& labels, const NodeSet& all, Remedy& remedy, Strings& phrases) {
  Strings settings;
  for (const auto& component : labels.components)
    settings.push_back(fmt::format("nvidia.com/gpu.deploy.{}={}", component, labels.deploy));
  const NodeSet pools = labels.nodes.where([](const NodeProfile& node) { return node.standIn; });
  Strings poolNames;
  for (const auto& name : pools.names(kMostNamedInCommand))
    poolNames.push_back(clip(name.substr(kStandInPrefix.size())));
  if (!pools.empty())
    phrases.push_back(fmt::format("put {} under spec.template.metadata.labels of NodePool {}", join(settings, " and "),
                                  join(poolNames, " and ")));
  const NodeSet nodes = labels.nodes.outside(pools.bits());
  if (nodes.empty()) return;
  const std::size_t count = nodes.count();
  const auto selector = count > 5 ? selectorFor(nodes, all) : "";
  const bool byName = selector.empty();
  Strings words = byName ? nodes.names(kMostNamedInCommand) : Strings{"-l", selector};
  words.insert(words.begin(), {"kubectl", "label", "--overwrite", "node"});
  words.insert(words.end(), settings.begin(), settings.end());
  remedy.commands.push_back(shellCommand(words));
  phrases.push_back(fmt::format("run `{}`{}", remedy.commands.back(),
                                byName && count > kMostNamedInCommand
                                    ? fmt::format(" and likewise for the other {}", count - kMostNamedInCommand)
                                    : ""));
}

bool comesFromSecret(const WhatIf& whatIf, const std::string& key) {
  return whatIf.install() != nullptr && whatIf.install()->secretKeys.contains(key);
}

// Whether the edit's value is a part of what a Secret has there, such as a version less its suffix.
bool isCutFromSecret(const Edit& edit, const WhatIf& whatIf) {
  return edit.type == Edit::Type::Set && comesFromSecret(whatIf, edit.key) && !edit.value.is_boolean() &&
         (edit.value.is_structured() ||
          contains(lowercase(View(whatIf.install()->values).at(edit.key).text()), lowercase(View(edit.value).text())));
}

// Whether the key's whole value after the edit would repeat a secret.
bool repeatsSecret(const Edit& edit, const Assignments& assignments, const WhatIf& whatIf) {
  return (edit.type != Edit::Type::Set && comesFromSecret(whatIf, edit.key)) || isCutFromSecret(edit, whatIf) ||
         holdsSecret(assignments.at(edit.key));
}

}  // namespace

std::string describeEdits(const Edits& edits) {
  return describeEdits(edits, std::identity());
}

Json valuesOf(const Edits& edits, const WhatIf& whatIf, std::size_t index) {
  Json values;
  const Assignments assignments = whatIf.resolve(index, edits);
  for (const auto& edit : edits) {
    if (repeatsSecret(edit, assignments, whatIf) || !whatIf.ownFieldOf(index, edit.key).empty()) return nullptr;
    slotAt(values, edit.key) = assignments.at(edit.key);
  }
  return values;
}

Remedy remedyOf(const Proof& proof, const WhatIf& whatIf, std::size_t index) {
  const Candidate& candidate = proof.candidate;
  const View object = whatIf[index].object;
  Remedy remedy{.values = valuesOf(candidate.edits, whatIf, index), .chartVersion = candidate.chartVersion};
  Strings phrases;
  Strings notes;
  if (!candidate.note.empty()) notes.push_back(candidate.note);
  if (!candidate.step.empty()) phrases.push_back(candidate.step);
  if (!candidate.chartVersion.empty()) phrases.push_back("install chart " + candidate.chartVersion);
  Edits shown = candidate.edits;
  for (auto& edit : shown) {
    if (isCutFromSecret(edit, whatIf)) edit.value = "***";
  }
  if (!shown.empty()) {
    phrases.push_back(describeEdits(shown, [&](const std::string& key) {
      const auto field = whatIf.ownFieldOf(index, key);
      return field.empty() ? key : field;
    }));
  }

  const Assignments assignments = whatIf.resolve(index, candidate.edits);
  for (const auto& edit : candidate.edits) {
    const std::string& key = edit.key;
    if (repeatsSecret(edit, assignments, whatIf)) {
      addOnce(notes, edit.type == Edit::Type::Set
                         ? fmt::format("the corrected {} is not shown, because it would repeat a secret", key)
                         : fmt::format("edit {} where it is set now, and keep its other entries, which are not shown "
                                       "because they may be secret",
                                       key));
    }
    // Without a sign of Helm, the policy may be the very thing that the user edits.
    const auto field = whatIf.chartAt(whatIf.contextOf(index).release().version).fieldOf("ClusterPolicy", key);
    if (whatIf[index].subject == Subject::ClusterPolicy && !showsHelm(object) && field && field->path != "spec." + key)
      addOnce(notes, fmt::format("without Helm, {}", field->path));
  }
  if (candidate.labels)
    addLabelCommand(*candidate.labels, NodeSet(whatIf.environment().cluster.nodes()), remedy, phrases);
  if (candidate.change)
    phrases.push_back(fmt::format("run `{}`", remedy.commands.emplace_back(candidate.change->command)));
  remedy.text = join(phrases, ", then ");
  if (!candidate.wording.empty())
    remedy.text = candidate.wording + (candidate.chartVersion.empty() ? "" : ", with chart " + candidate.chartVersion);
  if (!notes.empty()) remedy.text += fmt::format(" ({})", join(notes, "; "));

  Strings effects = proof.impact.effects;
  if (!candidate.effect.empty()) effects.insert(effects.begin(), candidate.effect);
  if (!proof.warnings.empty())
    effects.push_back(fmt::format("leaves a warning from {}", join(proof.warnings, " and ")));
  remedy.effect = join(effects, "; it ");
  return remedy;
}

Json patchOf(const Edits& additions, View policy) {
  const View toolkit = policy.at("spec.toolkit");
  const View env = toolkit["env"];
  if (env.present() && !env.isArray()) return nullptr;
  Json entries = Json::array();
  for (const auto& edit : additions) entries.push_back({{"name", edit.name}, {"value", edit.value}});

  Json patch = Json::array();
  const auto add = [&](const char* path, const Json& value) {
    patch.push_back({{"op", "add"}, {"path", path}, {"value", value}});
  };
  // The chart leaves an empty env out, and an add under a missing parent fails the user's request.
  if (!toolkit.present()) {
    add("/spec/toolkit", {{"env", entries}});
  } else if (!env.present()) {
    add("/spec/toolkit/env", entries);
  } else {
    for (const auto& entry : entries) add("/spec/toolkit/env/-", entry);
  }
  return patch;
}

}  // namespace preflight::rules
