#include "cli/report/report.hpp"

#include "sources/manifest/yaml.hpp"

namespace preflight::report {
namespace {

PasteText pasteText(std::string heading, const rules::MergedValues& merged, const Paste& paste,
                    std::string_view indent) {
  PasteText text{std::move(heading)};
  for (const auto& step : merged.steps) text.lines.push_back(fmt::format("{}# First {}.", indent, step));
  for (const auto& place : std::set(paste.overrides.begin(), paste.overrides.end()))
    text.lines.push_back(fmt::format("{}# First remove the setting at {}, which would override this.", indent, place));
  for (const auto& effect : merged.effects) text.lines.push_back(fmt::format("{}# This {}.", indent, effect));
  for (std::size_t start = 0, end = 0; (end = paste.yaml.find('\n', start)) != std::string::npos; start = end + 1)
    text.lines.push_back(fmt::format("{}{}", indent, paste.yaml.substr(start, end - start)));
  return text;
}

}  // namespace

std::string Install::describe() const {
  return fmt::format("{}{}: chart {} in namespace {}{}{}", name,
                     location.file.empty() ? "" : fmt::format(" at {}:{}", location.file, location.line),
                     version.empty() ? "of unknown version" : version, ns, remarks.empty() ? "" : "; ",
                     join(remarks, "; "));
}

std::string_view verdictOf(const Report& report) {
  if (report.failed()) return "Failed";
  return report.complete() ? "Passed" : "Incomplete";
}

std::string catalogDoubtOf(const Report& report) {
  const auto restsOnCatalog = [](const LocatedFinding& entry) {
    return isOneOf(entry.finding.rule, {"release-unlisted", "driver-image-missing", "driver-image-unverified"});
  };
  return std::ranges::any_of(report.entries, restsOnCatalog) ? report.catalogWarning : "";
}

std::string tallyOf(const Report& report) {
  return fmt::format("{}, {}{}{} in {}{} (catalog of {})", counted(report.count(rules::Severity::Error), "error"),
                     counted(report.count(rules::Severity::Warning), "warning"),
                     report.repairs.empty() ? "" : ", " + counted(report.repairs.size(), "repair"),
                     report.waived.empty() ? "" : fmt::format(", {} waived", report.waived.size()),
                     counted(report.checked.size(), "object"), report.complete() ? "" : ", but not all could be read",
                     formatDate(report.catalogDate));
}

std::map<std::string, Strings> skippedByReason(const Report& report) {
  std::map<std::string, Strings> byReason;
  for (const auto& entry : report.skipped) {
    if (!entry.rule.empty() && entry.gap != Gap::Part) byReason[entry.reason].push_back(entry.rule);
  }
  return byReason;
}

Strings judgedOf(const Report& report) {
  Strings judged;
  for (const auto& install : report.installs) addOnce(judged, install.describe());
  for (const auto& [name, at] : report.policies)
    judged.push_back(fmt::format("{} at {}:{}", name.describe(), at.file, at.line));
  return judged;
}

std::vector<rules::Skipped> notesOf(const Report& report, bool verbose) {
  std::vector<rules::Skipped> notes;
  Strings files;
  std::string cause;
  for (const auto& record : report.skipped) {
    if (record.gap == Gap::UnreadFile && !verbose) {
      files.push_back(record.line > 0 ? fmt::format("{}:{}", record.file, record.line) : record.file);
      cause = files.size() == 1 ? record.reason : "--verbose gives each cause";
    } else if (record.rule.empty() || record.gap == Gap::Part) {
      notes.push_back(record);
    }
  }
  if (!files.empty()) {
    notes.push_back({.reason = fmt::format("passed over {} that could not be read: {} ({})",
                                           counted(files.size(), "file"), someOf(files, 3), cause),
                     .gap = Gap::UnreadFile});
  }
  std::ranges::stable_sort(notes, std::greater(), &rules::Skipped::gap);
  return notes;
}

std::string topicOf(const rules::Skipped& record) {
  if (!record.rule.empty()) return record.rule;
  return record.gap == Gap::HostFacts ? "host-facts" : "all";
}

std::string someOf(const Strings& names, std::size_t most) {
  const auto shown = join(std::span(names).first(std::min(most, names.size())));
  return names.size() > most ? fmt::format("{} and {} more", shown, names.size() - most) : shown;
}

std::vector<PasteText> pastesOf(const Report& report, std::string_view indent) {
  std::vector<PasteText> texts;
  const auto add = [&](const std::string& whither, const rules::MergedValues& merged, const Paste& paste,
                       std::string_view by) {
    auto text = pasteText(fmt::format("Helm values to add{}, for the same chart version", whither), merged, paste, by);
    // Overlays share their base's fixes.
    if (std::ranges::none_of(
            texts, [&](const auto& other) { return other.heading == text.heading && other.lines == text.lines; }))
      texts.push_back(std::move(text));
  };
  for (const auto& install : report.installs) {
    for (const auto& paste : install.pastes)
      add(paste.place.empty() ? fmt::format(" to {}, in place of any with the same keys", install.name)
                              : " at " + paste.place,
          install.merged, paste, "");
  }
  for (const auto& [place, merged] : report.policyFixes)
    add(place.empty() ? "" : " for the policy at " + place, merged, {.yaml = manifest::toYaml(merged.values)}, indent);
  if (texts.empty() && !report.merged.values.empty())
    add("", report.merged, {.yaml = manifest::toYaml(report.merged.values)}, indent);
  return texts;
}

std::vector<rules::Skipped> Report::faults() const {
  const bool anyInstallJudged = !installs.empty() || std::ranges::any_of(policies, [](const Policy& policy) {
    return policy.name.kind != "NVIDIADriver";
  });
  std::vector<rules::Skipped> found;
  std::ranges::copy_if(skipped, std::back_inserter(found), [&](const rules::Skipped& record) {
    return record.gap == Gap::UnreadInstall || (record.gap == Gap::UnsupportedInstall && !anyInstallJudged);
  });
  return found;
}

std::size_t Report::count(rules::Severity severity) const {
  return static_cast<std::size_t>(
      std::ranges::count(entries, severity, [](const LocatedFinding& entry) { return entry.finding.severity; }));
}

bool Report::failed() const {
  return std::ranges::any_of(entries, [&](const LocatedFinding& entry) { return fails(entry.finding); });
}

std::string inert(std::string_view text) {
  return replaceAll(replaceAll(printable(text), "##[", "#\\u0023["), "##vso[", "#\\u0023vso[");
}

std::string withEntities(std::string text) {
  for (const auto& [character, entity] : {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}})
    text = replaceAll(std::move(text), character, entity);
  return text;
}

std::string prettyJson(const Json& json) {
  // A # can stand only within a string, where its escape means the same.
  return replaceAll(json.dump(2, ' ', true, Json::error_handler_t::replace), "##", "#\\u0023") + "\n";
}

std::string summaryOf(const rules::Finding& finding) {
  return inert(fmt::format("{}: {}. Fix: {}", finding.object.describe(), finding.message, finding.fix));
}

}  // namespace preflight::report
