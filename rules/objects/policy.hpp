#pragma once

#include "rules/catalog/catalog.hpp"

namespace preflight::rules {

struct Variable {
  std::string name;
  std::string value;
};
using Variables = std::vector<Variable>;

// A ClusterPolicy as its operator release reads it.
class Policy {
 public:
  Policy(View object, const Release& release) : object_(object), spec_(object["spec"]), release_(release) {}

  bool exists() const { return object_.present(); }
  View object() const { return object_; }
  View at(std::string_view path) const { return spec_.at(path); }

  // A section's `enabled`, with the operator's default. "nri" stands for cdi.nriPluginEnabled.
  bool on(std::string_view section) const;
  bool nri() const;
  // Whether the toolkit edits and restarts the container runtime.
  bool configuresRuntime() const;
  bool usesDriverResource() const { return at("driver.useNvidiaDriverCRD").flag(); }
  std::string_view runtimeClass() const;
  // Whether the operator will create a RuntimeClass of this name, or under NRI delete it.
  bool createsClass(std::string_view name) const;
  bool deletesClass(std::string_view name) const;
  // A section's image version. An absent toolkit version is the release's default.
  Version versionOf(std::string_view section) const;

  View variable(std::string_view section, std::string_view name) const { return at(section)["env"].named(name); }
  std::string value(std::string_view section, std::string_view name) const {
    return variable(section, name)["value"].text();
  }

 private:
  View object_;
  View spec_;
  Release release_;
};

// Whether a toolkit with these variables has been told to leave the container runtime alone.
bool leavesRuntime(const Catalog& catalog, View env, const Version& toolkit);
// How Go's flag parsing reads a switch.
bool isTrue(std::string_view value);
bool isFalse(std::string_view value);
// "A=1 and B=2".
std::string describe(const Variables& variables);

}  // namespace preflight::rules
