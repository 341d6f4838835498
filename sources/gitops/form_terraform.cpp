#include <fmt/format.h>

#include "sources/gitops/forms.hpp"
#include "sources/gitops/relevance.hpp"

// What terraform show -json and tofu show -json print, of a plan or of a state.
namespace preflight::gitops {
namespace {

// A value of a resource, with the marks that mirror it. A mark of true covers everything beneath.
struct Attribute {
  SourcedValue value;
  View unknown;
  View sensitive;

  Attribute operator[](std::string_view key) const {
    return {value[key], isUnknown() ? unknown : unknown[key], sensitive.flag() ? sensitive : sensitive[key]};
  }
  std::vector<Attribute> items() const {
    std::vector<Attribute> all(value.view().itemCount());
    for (std::size_t index = 0; index < all.size(); ++index)
      all[index] = {value.item(index), isUnknown() ? unknown : unknown.item(index),
                    sensitive.flag() ? sensitive : sensitive.item(index)};
    return all;
  }
  bool isUnknown() const { return unknown.flag(); }
  SourcedValue marked() const { return sensitive.flag() ? value.asSecret() : value; }
};

class TerraformRelease {
 public:
  TerraformRelease(const SourcedValue& resource, Attribute attributes, BuildScope& scope)
      : resource_(resource),
        own_(std::move(attributes)),
        scope_(scope),
        address_(clip(resource["address"].str(), 253)) {}

  void read(Installs& found) {
    if (own_["chart"].isUnknown() && namesChart(own_["name"].value.str()))
      scope_.skipped.push_back(skippedAt(resource_.location(), Gap::UnsupportedInstall, untilApplied("chart")));
    const ChartReference chart{fmt::format("{}/{}", own_["repository"].value.str(), own_["chart"].value.str()),
                               own_["version"].value};
    for (auto& install : startInstalls(chart, address_, resource_["address"], scope_)) {
      install.ns = own_["namespace"].value.str();
      if (own_["reuse_values"].value.view().flag())
        install.values.markUnknown("reuse_values keeps the values of earlier upgrades");
      mergeDocuments(install);
      for (const auto* list : {"set", "set_list", "set_sensitive"}) assignAll(install, list);
      if (rules::wholeQuantity(own_["set_wo_revision"].value.view()) > 0)
        install.values.markUnknown("Terraform never shows what set_wo sets");
      if (!own_["postrender"].value.view().empty())
        install.patched.push_back({"", "spec", "postrender may change anything"});
      found.push_back(std::move(install));
    }
  }

 private:
  std::string untilApplied(std::string_view what) const {
    return fmt::format("the {} of {} is known only after apply", what, address_);
  }

  void mergeDocuments(FoundInstall& install) {
    if (own_["values"].isUnknown()) return install.values.markUnknown(untilApplied("values list"));
    for (const auto& document : own_["values"].items())
      document.isUnknown() ? install.values.markUnknown(untilApplied("values text"))
                           : scope_.mergeText(install, document.marked());
  }

  void assignAll(FoundInstall& install, const std::string& list) {
    if (own_[list].isUnknown()) return install.values.markUnknown(untilApplied(list + " list"));
    for (const auto& entry : own_[list].items()) {
      const std::string name(entry["name"].value.str());
      const Attribute value = entry["value"];
      const bool unknown = value.isUnknown() || std::ranges::any_of(value.items(), &Attribute::isUnknown);
      if (name.empty()) {
        install.values.markUnknown(untilApplied("name of a set entry"));
      } else if (entry["type"].value.str() == "literal") {
        assignLiteral(install, name, entry["name"].value);
      } else {
        const SourcedValue written =
            list == "set_sensitive" ||
                    std::ranges::any_of(value.items(), [](const Attribute& item) { return item.sensitive.flag(); })
                ? value.value.asSecret()
                : value.marked();
        assign(install, name, unknown ? std::string(rules::kStandIn) : textOf(written.view()),
               entry["type"].value.str() == "string", written);
        if (unknown) install.values.markPlaceholder(untilApplied("value of a set entry"), name);
      }
    }
  }

  // The provider takes the whole name for one key at the top, dots included, and the value for YAML.
  static void assignLiteral(FoundInstall& install, const std::string& name, const SourcedValue& written) {
    if (contains(name, ".")) return assign(install, replaceAll(name, ".", "\\."), "literal", true, written);
    install.values.markUnknown("a set entry of the type literal is not read", name);
  }

  static std::string textOf(View value) {
    Strings items;
    for (const View item : value.items()) items.push_back(item.text());
    return value.isArray() ? fmt::format("{{{}}}", join(items, ",")) : value.text();
  }

  // The provider hands the text to Helm as it is, commas included.
  static void assign(FoundInstall& install, const std::string& name, const std::string& text, bool asString,
                     const SourcedValue& written) {
    try {
      install.values.assign(fmt::format("{}={}", name, text), asString, written.location());
    } catch (const std::invalid_argument&) {
      throw faultAt(written, fmt::format("of {} is nothing that Helm's --set takes; a comma in it needs a backslash",
                                         clip(name)));
    }
  }

  const SourcedValue& resource_;
  const Attribute own_;
  BuildScope& scope_;
  const std::string address_;
};

void readResource(const SourcedValue& resource, const Attribute& attributes, BuildScope& scope, Installs& found) {
  const auto type = resource["type"].str();
  if (resource["mode"].str() != "managed" || resource["deposed"].present() || resource["deposed_key"].present() ||
      !attributes.value.present())
    return;
  if (type == "helm_release") return TerraformRelease(resource, attributes, scope).read(found);
  if (!isOneOf(type, {"kubernetes_manifest", "kubectl_manifest"})) return;
  if (const auto text = dump(attributes.value.view());
      contains(text, "nvidia.com/v1") || (contains(text, "chart") && mentionsChart(text)))
    scope.skipped.push_back(skippedAt(
        resource["address"].location(), Gap::UnsupportedInstall,
        fmt::format("{} holds a manifest that concerns the GPU stack, and only helm_release resources are read",
                    clip(resource["address"].str())),
        "give that manifest to gpu-preflight check as a file"));
}

void readModule(const SourcedValue& module, BuildScope& scope, Installs& found) {
  for (const auto& resource : module["resources"].items())
    readResource(resource, {resource["values"], {}, resource["sensitive_values"].view()}, scope, found);
  for (const auto& child : module["child_modules"].items()) readModule(child, scope, found);
}

}  // namespace

void readTerraform(const SourcedValue& output, BuildScope& scope, Installs& found) {
  if (output["errored"].view().flag())
    scope.skipped.push_back(skippedAt(output["errored"].location(), Gap::UnreadInstall,
                                      "this plan has failed, so it may lack resources",
                                      "correct what terraform plan reports, and plan again"));
  readModule(output["values"]["root_module"], scope, found);
  for (const auto& resource : output["resource_changes"].items()) {
    const SourcedValue change = resource["change"];
    readResource(resource, {change["after"], change["after_unknown"].view(), change["after_sensitive"].view()}, scope,
                 found);
  }
}

}  // namespace preflight::gitops
