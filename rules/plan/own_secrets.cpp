#include "rules/plan/own_secrets.hpp"

#include "rules/base/path.hpp"
#include "rules/base/secrets.hpp"

namespace preflight::rules {
namespace {

std::string describeEntry(View entry) {
  if (entry["value"].present() && !holdsSecret(entry))
    return fmt::format("{}={}", entry["name"].str(), entry["value"].text());
  return entry["kind"].present() ? ObjectName::of(entry).describe() : hideSecrets(dump(entry), secretsIn(entry));
}

void changeList(const std::string& key, View before, View after, Solution& solution, KeptValues& kept) {
  Strings flags;
  Strings changes;
  // Helm's flags can replace and append entries, but not remove one.
  bool byFlags = kept.mayUseFlags && after.isArray() && after.itemCount() >= before.itemCount();
  for (std::size_t index = 0; index < after.itemCount(); ++index) {
    const View entry = after.item(index);
    if (entry == before.item(index)) continue;
    byFlags = byFlags && !holdsSecret(entry);
    flags.insert(flags.end(), {"--set-json", fmt::format("{}[{}]={}", key, index, dump(entry))});
    if (!has(before.items(), entry)) changes.push_back("set " + describeEntry(entry));
  }
  for (const View entry : before.items()) {
    if (const auto name = entry["name"].str(); !name.empty() && !after.named(name).present())
      changes.push_back(fmt::format("remove {}", name));
  }
  if (byFlags) std::ranges::move(flags, std::back_inserter(kept.flags));
  const auto reason = solution.reasons.find(key);
  solution.notes.push_back(
      fmt::format("{} in {}, {}{}",
                  byFlags ? "the Helm command makes these changes; to keep them, make them in your own values too:"
                          : "first make these changes in your own values:",
                  key, changes.empty() ? "correct the value" : join(changes, " and "),
                  reason != solution.reasons.end() ? ". The reason: " + reason->second : ""));
}

void leaveOut(View part, const std::string& path, View given, Solution& solution, KeptValues& kept) {
  for (const auto& [name, value] : part.entries()) {
    if (!holdsSecret(Json{{name, copyOf(value)}})) continue;
    const std::string key = joinPath(path, name);
    // A label's key may hold dots, and its map then goes whole.
    const auto dotted = [](const View::Member& entry) { return contains(entry.first, "."); };
    if (value.isObject() && !isSecretObject(value) && !isSecretName(value["name"].str()) &&
        std::ranges::none_of(value.entries(), dotted)) {
      leaveOut(value, key, given[name], solution, kept);
      continue;
    }
    if (value != given[name]) changeList(key, given[name], value, solution, kept);
    kept.keys.push_back(key);
    // The name may hold dots itself.
    Json& parent = path.empty() ? solution.values : slotAt(solution.values, path);
    parent.erase(name);
    if (!path.empty() && parent.empty()) eraseKey(solution.values, path);
  }
}

}  // namespace

KeptValues leaveOutSecrets(View given, bool runsHelm, Solution& solution) {
  KeptValues kept{.mayUseFlags = runsHelm};
  leaveOut(Json(solution.values), "", given, solution, kept);
  return kept;
}

}  // namespace preflight::rules
