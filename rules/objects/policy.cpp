#include "rules/objects/policy.hpp"

#include "rules/base/image.hpp"

namespace preflight::rules {

bool Policy::on(std::string_view section) const {
  if (section == "nri") return nri();
  const View settings = at(section);
  if (!spec_.isObject() || (settings.present() && !settings.isObject())) return false;
  const bool byDefault =
      section == "cdi"
          ? release_.has(Trait::NativeCdi)
          : isOneOf(section, {"driver", "toolkit", "devicePlugin", "gfd", "dcgm", "dcgmExporter", "migManager"});
  return settings["enabled"].flag(byDefault);
}

bool Policy::nri() const {
  return at("cdi.nriPluginEnabled").flag() && release_.has(Trait::NriPlugin);
}

bool Policy::configuresRuntime() const {
  return on("toolkit") && !nri() && !leavesRuntime(*release_.catalog, at("toolkit.env"), versionOf("toolkit"));
}

std::string_view Policy::runtimeClass() const {
  const auto name = at("operator.runtimeClass").str();
  return name.empty() ? "nvidia" : name;
}

bool Policy::createsClass(std::string_view name) const {
  return exists() && !nri() &&
         (name == runtimeClass() || (on("cdi") && isOneOf(name, {"nvidia-cdi", "nvidia-legacy"})));
}

bool Policy::deletesClass(std::string_view name) const {
  return nri() && isOneOf(name, {runtimeClass(), "nvidia-cdi", "nvidia-legacy"});
}

Version Policy::versionOf(std::string_view section) const {
  const View settings = at(section);
  const auto version = settings["version"].text();
  if (!version.empty()) return Version::parse(version);
  const auto image = settings["image"].str();
  if (!image.empty()) return Version::parse(ImageReference::parse(image).tag);
  return section == "toolkit" && release_.known ? Version::parse(release_.catalog->releaseAt(release_.version).toolkit)
                                                : Version();
}

bool leavesRuntime(const Catalog& catalog, View env, const Version& toolkit) {
  return isTrue(env.named("NO_RUNTIME_CONFIG")["value"].str()) &&
         (!toolkit.known() || catalog.has(Trait::CanLeaveRuntime, toolkit));
}

bool isTrue(std::string_view value) {
  return isOneOf(value, {"1", "t", "T", "true", "True", "TRUE"});
}

bool isFalse(std::string_view value) {
  return isOneOf(value, {"0", "f", "F", "false", "False", "FALSE"});
}

std::string describe(const Variables& variables) {
  Strings settings;
  for (const auto& [name, value] : variables) settings.push_back(fmt::format("{}={}", name, value));
  return join(settings, " and ");
}

}  // namespace preflight::rules
