#include "cli/kind_typos.hpp"

#include "cli/setup.hpp"

namespace preflight::cli {
namespace {

std::string typoInKind(View object) {
  const auto kind = object["kind"].str();
  const auto group = rules::groupOf(object["apiVersion"].str());
  // Kubernetes had this one until 1.30, two letters from ResourceClaim.
  if (rules::kindOf(object) || kind == "ResourceClass") return {};
  // Other projects have a Node or a ClusterPolicy of their own, so the group or the kind must be right.
  Strings neighbours = group.empty() ? Strings{"List"} : Strings();
  for (const auto& known : rules::kKinds) {
    const std::string home(rules::groupOf(known.apiVersion));
    if (known.name == kind && (group.empty() || (!home.empty() && nearMiss(group, {home})))) {
      return fmt::format("a {} needs apiVersion: {}, not \"{}\"", kind, known.apiVersion,
                         clip(object["apiVersion"].str()));
    }
    if (home == group)
      neighbours.insert(neighbours.end(), {std::string(known.name), fmt::format("{}List", known.name)});
  }
  const auto meant = nearMiss(kind, neighbours);
  return meant ? fmt::format("there is no kind \"{}\"; did you mean {}?", clip(kind), *meant) : "";
}

}  // namespace

void KindTypos::note(const manifest::Object& object) {
  const View view = object.view();
  if (!seen_.emplace(object.source, view["apiVersion"].str(), view["kind"].str()).second) return;
  if (const auto slip = typoInKind(view); !slip.empty())
    printNote(fmt::format("{}:{}: this and any like it are left out: {}", object.source->name, object.line(), slip));
}

}  // namespace preflight::cli
