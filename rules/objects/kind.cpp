#include "rules/objects/kind.hpp"

namespace preflight::rules {

std::string_view groupOf(std::string_view apiVersion) {
  const auto slash = apiVersion.find('/');
  return slash == std::string_view::npos ? std::string_view() : apiVersion.substr(0, slash);
}

std::optional<Kind> kindOf(std::string_view apiVersion, std::string_view name) {
  const auto group = groupOf(apiVersion);
  if (name == "Event" && group == "events.k8s.io") return Kind::Event;
  for (const auto& info : kKinds) {
    if (info.name == name && groupOf(info.apiVersion) == group) return info.id;
  }
  return std::nullopt;
}

std::optional<Kind> kindOf(View object) {
  return kindOf(object["apiVersion"].str(), object["kind"].str());
}

}  // namespace preflight::rules
