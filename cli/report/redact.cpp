#include "cli/report/report.hpp"
#include "rules/base/secrets.hpp"

namespace preflight::report {
namespace {

class Redaction {
 public:
  explicit Redaction(const Strings& secrets) : secrets_(secrets) {}

  template <typename... Parts>
  void hideAll(Parts&... parts) const {
    (hide(parts), ...);
  }

 private:
  bool shows(std::string_view text) const { return hideSecrets(text, secrets_) != hideSecrets(text); }

  void hide(std::string& text) const {
    if (shows(text)) text = hideSecrets(text, secrets_);
  }
  // Values with a hole in them would be pasted, hole and all.
  void hide(Json& values) const {
    if (shows(dump(values))) values = nullptr;
  }
  template <typename Item>
  void hide(std::vector<Item>& items) const {
    for (auto& item : items) hide(item);
  }
  void hide(rules::ObjectName& object) const { hideAll(object.ns, object.name); }
  void hide(Location& location) const { hide(location.excerpt); }
  void hide(rules::Remedy& remedy) const { hideAll(remedy.text, remedy.values, remedy.commands, remedy.effect); }
  void hide(rules::MergedValues& merged) const { hideAll(merged.values, merged.steps, merged.effects); }
  void hide(rules::Finding& finding) const {
    hideAll(finding.path, finding.subject, finding.message, finding.object, finding.remedies, finding.fix,
            finding.values, finding.patch);
  }
  void hide(LocatedFinding& entry) const { hideAll(entry.finding, entry.location, entry.install); }
  void hide(rules::Change& change) const { hideAll(change.from, change.to, change.effect); }
  void hide(Policy& policy) const { hide(policy.name); }
  void hide(std::pair<std::string, std::string>& unknown) const { hideAll(unknown.first, unknown.second); }
  void hide(std::pair<std::string, rules::MergedValues>& fix) const { hide(fix.second); }
  void hide(Install& install) const {
    hideAll(install.name, install.version, install.ns, install.remarks, install.unknown, install.merged);
    std::erase_if(install.pastes, [&](const Paste& paste) { return shows(paste.yaml); });
  }
  void hide(std::set<rules::Skipped>& skipped) const {
    for (auto record : std::exchange(skipped, {})) {
      hide(record.reason);
      skipped.insert(std::move(record));
    }
  }

  const Strings& secrets_;
};

}  // namespace

void redact(Report& report, const Strings& secrets) {
  if (secrets.empty()) return;
  Redaction(secrets).hideAll(report.entries, report.repairs, report.merged, report.installs, report.policies,
                             report.policyFixes, report.skipped, report.checked, report.waived);
  if (report.changes) Redaction(secrets).hideAll(*report.changes);
  std::erase_if(report.policyFixes, [](const auto& fix) { return fix.second.values.is_null(); });
}

}  // namespace preflight::report
