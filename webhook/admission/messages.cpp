#include "webhook/admission/messages.hpp"

#include "rules/base/wrap.hpp"
#include "rules/chart/chart.hpp"
#include "rules/engine/waivers.hpp"
#include "webhook/admission/release.hpp"

namespace preflight::admission {
namespace {

constexpr std::size_t kLongestWarning = 256;
// The API server drops what comes after this much.
constexpr std::size_t kAllWarnings = 4096;
constexpr std::size_t kMostInDenial = 20;

std::string paragraph(const std::string& text, const std::string& indent) {
  return text.empty() ? "" : wrapped(indent + text, indent.size() + 116, indent) + "\n";
}

bool sentByHelm(const Review& review) {
  return review.request().at("options.fieldManager").str().starts_with("helm") ||
         rules::annotationsOf(review.object())["meta.helm.sh/release-name"].present();
}

// Whether the operator's chart made this object, and passes daemonsets.annotations on to it.
bool chartCarriesWaivers(const Review& review, const rules::Environment& environment) {
  const View object = review.object();
  const auto subject = rules::subjectOf(object);
  const auto release = rules::Context(environment, object, subject).release();
  if (!rules::Chart(*release.catalog, release.version).fieldOf(object["kind"].str(), "daemonsets.annotations"))
    return false;
  if (subject == rules::Subject::NvidiaDriver) return rules::nameOf(object) == "default";
  return subject == rules::Subject::ClusterPolicy &&
         (release.known || object.at("spec.daemonsets.labels")["helm.sh/chart"].present());
}

// With its group, because Kyverno has a ClusterPolicy too.
std::string resourceOf(View object) {
  const auto kind = rules::kindOf(object);
  const auto group = rules::groupOf(object["apiVersion"].str());
  const auto plural = kind ? std::string(rules::infoOf(*kind).resource) : lowercase(object["kind"].str()) + "s";
  return group.empty() ? plural : fmt::format("{}.{}", plural, group);
}

std::string waiverFor(const Review& review, const rules::Findings& blocking, const rules::Environment& environment) {
  // The printed waiver replaces what is there, so it must keep that.
  rules::RuleIds waived = rules::waiversOf(review.object());
  waived.merge(rules::waiversIn(rules::annotationsOf(review.oldSummary())));
  for (const auto& finding : blocking) waived.insert(finding.rule);
  const auto& object = blocking.front().object;

  if (review.isUpdate()) {
    Strings command{"kubectl", "annotate", "--overwrite"};
    if (!object.ns.empty()) command.insert(command.end(), {"-n", object.ns});
    command.insert(command.end(), {resourceOf(review.object()), object.name,
                                   fmt::format("{}={}", rules::kIgnoreAnnotation, join(waived, ","))});
    return shellCommand(command);
  }
  if (sentByHelm(review) && chartCarriesWaivers(review, environment))
    return shellCommand(
        {"--set-string", fmt::format("daemonsets.annotations.{}={}", rules::kIgnoreAnnotation, join(waived, "\\,"))});
  auto annotation =
      fmt::format("add the annotation {}: \"{}\" to its metadata", rules::kIgnoreAnnotation, join(waived, ","));
  if (!sentByHelm(review)) return annotation;
  return fmt::format("{}, or upgrade gpu-preflight's own chart with {}", annotation,
                     shellCommand({"--set", fmt::format("ignore={{{}}}", join(waived, ","))}));
}

std::string warningLine(std::string_view rule, std::string_view text) {
  return clip(printable(fmt::format("{}: {}", rule, text)), kLongestWarning);
}

std::string_view aboutChartConfig(const Review& review) {
  if (!startsHelmJob(review.object())) return "";
  if (!review.chartConfig) return ", and no HelmChartConfig";
  return review.chartConfig->is_null() ? "; if a HelmChartConfig is to override them, apply that first"
                                       : ", with those of its HelmChartConfig over them";
}

std::string denialText(const Review& review, const Verdict& verdict, const rules::Environment& environment) {
  const rules::Findings& blocking = verdict.blocking;
  const auto& object = blocking.front().object;
  std::string text =
      fmt::format("gpu-preflight found {} in {}:\n", counted(blocking.size(), "problem"), printable(object.describe()));
  for (const auto& finding : std::span(blocking).first(std::min(blocking.size(), kMostInDenial))) {
    text += fmt::format("\n[{}] {}\n{}  fix: {}\n", finding.rule, printable(finding.path),
                        paragraph(printable(finding.message) + ".", "  "), printable(finding.fix));
    for (const auto& other : std::span(finding.remedies).subspan(1))
      text += fmt::format("   or: {}\n", printable(other.describe()));
  }
  if (blocking.size() > kMostInDenial)
    text += fmt::format("\nRun gpu-preflight check on it to see the other {}.\n", blocking.size() - kMostInDenial);
  if (isRelease(review.object()) && !installsPlugin(review.object())) {
    text +=
        "\n" +
        paragraph(fmt::format("Only its inline values were read{}. A waiver below holds for this {} alone; one in its "
                              "values, as daemonsets.annotations.{}, holds for its ClusterPolicy too.",
                              aboutChartConfig(review), object.kind, rules::kIgnoreAnnotation),
                  "");
  }
  const std::string_view what = object.kind == "ClusterPolicy" ? "policy" : std::string_view(object.kind);
  text += fmt::format(
      "\nThe {} was not {}.{}\n{}Catalog of {}. To apply anyway: {}", what, review.isUpdate() ? "changed" : "stored",
      sentByHelm(review) ? " Helm keeps the rest of the release: change the values, then helm upgrade --install it."
                         : "",
      paragraph(printable(verdict.stateAge), ""), formatDate(environment.configuration.catalog.date),
      printable(waiverFor(review, blocking, environment)));
  // Flux answers these words by deleting the object and creating it again, and an object's own text could bring them.
  return replaceAll(std::move(text), "immutable", "im-mutable");
}

Strings findingWarnings(const Verdict& verdict) {
  Strings warnings;
  std::size_t total = 0;
  const auto add = [&](std::string_view rule, std::string_view text) {
    auto line = warningLine(rule, text);
    total += line.size();
    if (total <= kAllWarnings) warnings.push_back(std::move(line));
  };
  rules::RuleIds excused;
  for (const auto& finding : verdict.excused) {
    if (excused.insert(finding.rule).second)
      add(finding.rule, fmt::format("not denied, because {}", reasonOf(verdict.excuse)));
  }
  std::set<std::tuple<std::string_view, std::string_view, rules::Severity>> denied;
  for (const auto& finding : verdict.blocking) denied.emplace(finding.rule, finding.subject, finding.severity);
  for (const auto& finding : verdict.findings) {
    if (denied.contains({finding.rule, finding.subject, finding.severity})) continue;
    const auto whole = fmt::format("{}. Fix: {}", finding.message, finding.fix);
    if (finding.rule.size() + 2 + whole.size() <= kLongestWarning) {
      add(finding.rule, whole);
    } else {
      add(finding.rule, finding.message);
      add(finding.rule, "Fix: " + finding.fix);
    }
  }
  return warnings;
}

Strings repairWarnings(const rules::Findings& repairs) {
  Strings warnings;
  for (const auto& repair : repairs) {
    for (const auto& variable : repair.repair) {
      warnings.push_back(warningLine(
          repair.rule,
          fmt::format(
              "repaired by adding {}={} to toolkit.env. Put it in your Helm values or manifest too, so that it lasts",
              variable.name, View(variable.value).str())));
    }
    if (repair.fix.empty()) {
      warnings.push_back(warningLine(repair.rule, repair.message));
    } else if (repair.repair.empty()) {
      warnings.push_back(warningLine(repair.rule, fmt::format("repaired the socket mount for {}. To make it last, {}",
                                                              repair.nodes.describe(), repair.fix)));
    }
  }
  return warnings;
}

}  // namespace

void putIntoWords(Verdict& verdict, const Review& review, const rules::Environment& environment) {
  verdict.warnings = verdict.repairs.empty() ? findingWarnings(verdict) : repairWarnings(verdict.repairs);
  if (!verdict.allowed()) verdict.denial = denialText(review, verdict, environment);
}

std::string_view reasonOf(Excuse excuse) {
  return excuse == Excuse::HelmJob
             ? "after a failed upgrade the Helm job of k3s and RKE2 by default uninstalls the release"
             : "the objects that it depends on could not be read again, and may have changed";
}

std::string findingsAnnotation(const rules::Findings& findings) {
  Strings lines;
  for (const auto& finding : findings)
    lines.push_back(printable(fmt::format("{}: {}. Fix: {}", finding.rule, finding.message, finding.fix)));
  return clip(join(lines, "\n"), kAllWarnings);
}

}  // namespace preflight::admission
