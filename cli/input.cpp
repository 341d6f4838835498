#include "cli/input.hpp"

#include "cli/values.hpp"
#include "rules/predict/config_maps.hpp"
#include "sources/gitops/forms.hpp"
#include "sources/gitops/other_tools.hpp"
#include "sources/gitops/relevance.hpp"
#include "sources/gitops/unread.hpp"

namespace preflight::cli {
namespace {

// Other charts have a driver or an operator too, so in a folder it takes two of the rarer sections, or one and a name.
bool looksLikeValues(View document, const gitops::File& file, const Strings& chartKeys) {
  auto signs = contains(lowercase(file.source.name), "gpu-operator") ? 1 : 0;
  for (const auto& [key, value] : document.entries()) {
    if (file.named ? has(chartKeys, key) : key == "gpu-operator" && value.isObject()) return true;
    if (value.isObject() && isOneOf(key, {"driver", "toolkit", "devicePlugin", "migManager", "dcgmExporter", "gfd"}))
      ++signs;
  }
  return signs > 1;
}

bool isJudged(const gitops::Manifest* manifest) {
  const View object = manifest->object.view();
  return rules::subjectOf(object) != rules::Subject::None || !gitops::foreignPodSpecs(object).empty();
}

}  // namespace

Input::Input(const Arguments& arguments, const rules::Configuration& configuration)
    : arguments_(arguments),
      chartKeys_(rules::Chart(configuration.catalog, configuration.catalog.releases.back().version).keysUnder("")),
      repository_({.excluded = {arguments.excluded},
                   .clusterFiles = arguments.clusterFiles,
                   .observe = [this](const auto& file, const auto& object) { observe(file, object); },
                   .onWarning = printNote,
                   .tools = Tools(std::chrono::seconds(arguments.commandTimeout))}) {
  for (const auto& path : arguments.paths) repository_.add(path);
  found_ = gitops::discover(repository_, configuration, givenVariables(arguments));
  for (const auto& [file, line] : valuesFiles_) {
    const auto given = [&, path = file->path](const std::string& other) { return gitops::realPath(other) == path; };
    if (found_.used.contains(file->path) || contains(file->path, "/charts/gpu-operator") ||
        contains(file->path, "/charts/nvidia-device-plugin") || std::ranges::any_of(arguments.valuesFiles, given))
      continue;
    const auto stray = gitops::skippedAt(
        {file, {line}}, gitops::Gap::Part,
        "is a Helm values file, not a manifest, and no install that was read names it",
        fmt::format("run gpu-preflight check --values {} --operator-version VERSION, or render it with helm template",
                    file->source.name == "<stdin>" ? "FILE" : shellCommand({file->source.name})));
    if (file->named) throw UserError(stray.describe());
    found_.skipped.insert(stray);
  }
  found_.skipped.merge(unreadObjects_);
  if (misfit_) throw UserError(*misfit_);
  if (!arguments.paths.empty()) requireSomething();
}

void Input::observe(const gitops::File& file, const manifest::Object& object) {
  const View view = object.view();
  anyObject_ = true;
  const bool form = gitops::formOf(view, &file) != nullptr;
  if (!view["kind"].str().empty() && !view["apiVersion"].str().empty()) {
    typos_.note(object);
    if (rules::asksSharingSchedulerAlone(rules::podTemplateOf(view).pod)) {
      anySharedWorkload_ = true;
      unreadObjects_.insert(
          gitops::skippedAt({&file, {object.line()}}, gitops::Gap::Part,
                            fmt::format("{} asks a sharing scheduler for its GPU, and such requests are not judged",
                                        rules::ObjectName::of(view).describe())));
    }
    if (gitops::mentionsChart(file.source.text) && gitops::isUnreadRelease(view))
      unreadObjects_.insert(gitops::skippedAt(
          {&file, {object.line()}}, gitops::Gap::UnsupportedInstall,
          fmt::format(
              "this {} of {} names the chart of the operator or the device plugin, but is of no kind that check reads",
              clip(view["kind"].str()), clip(view["apiVersion"].str())),
          "correct the kind if it is misspelt; or else " + adviceToGiveValues(file, "")));
    if (form && file.named && otherRelease_.empty())
      otherRelease_ = fmt::format("{}:{}: this {} installs neither the chart gpu-operator nor nvidia-device-plugin",
                                  file.source.name, object.line(), clip(view["kind"].str()));
    return;
  }
  if (form || gitops::isKustomization(file) || contains(file.source.text, "\nreleases:")) return;
  if (!view["kind"].present() && looksLikeValues(view, file, chartKeys_)) {
    valuesFiles_.emplace(&file, object.line());
    return;
  }
  const UserError misfit(file.source.name, object.line(), "is no Kubernetes object: it needs an apiVersion and a kind");
  if (file.named && !misfit_ && installSignsIn(file).empty()) {
    misfit_ = misfit;
  } else if (view["metadata"].present() && concernOf(file) != gitops::Concern::None &&
             !contains(file.baseName(), "patch")) {
    unreadObjects_.insert(gitops::skippedFor(misfit, gitops::Gap::UnreadInstall));
  }
}

bool Input::mayBeJudged() const {
  const auto hasContent = [](const gitops::Unit& unit) {
    return unit.install || std::ranges::any_of(unit.manifests, isJudged);
  };
  return std::ranges::any_of(found_.units, hasContent) || anySharedWorkload_ || arguments_.allowEmpty ||
         std::ranges::any_of(found_.skipped, &rules::Skipped::isInstall);
}

bool Input::hasOnlyConfigs() const {
  const auto isConfig = [](const gitops::Manifest& manifest) {
    return rules::holdsGpuSettings(manifest.object.view());
  };
  return (arguments_.live || !arguments_.clusterFiles.empty()) && !mayBeJudged() &&
         std::ranges::any_of(found_.manifests, isConfig);
}

void Input::requireSomething() const {
  if (mayBeJudged() || hasOnlyConfigs()) return;
  Strings parts;
  Strings unread;
  for (const auto& record : found_.skipped)
    (record.gap == gitops::Gap::Part ? parts : unread).push_back(record.describe());
  if (!parts.empty()) throw UserError(fmt::format("nothing was judged: {}", clip(join(parts, "; "), 2000)));
  if (!otherRelease_.empty())
    throw UserError(otherRelease_ + ", and nothing else concerns the operator; --allow-empty permits this");
  Strings names = arguments_.paths;
  std::ranges::replace(names, std::string("-"), std::string("<stdin>"));
  throw UserError(
      clip(join(names), 400), 1,
      fmt::format("{} no ClusterPolicy, NVIDIADriver, operator Pod, GPU workload or install of the chart; {}"
                  "--allow-empty permits this",
                  anyObject_ || !unread.empty() || !repository_.programs().empty() ? "has" : "is empty, with",
                  unread.empty() ? "did the command that made it fail? "
                                 : fmt::format("{} could not be read, such as {}; ", counted(unread.size(), "file"),
                                               unread.front())));
}

}  // namespace preflight::cli
