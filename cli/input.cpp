#include "cli/input.hpp"

#include "cli/values.hpp"
#include "sources/gitops/forms.hpp"
#include "sources/gitops/relevance.hpp"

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
                   .onWarning = printNote}) {
  for (const auto& path : arguments.paths) repository_.add(path);
  found_ = gitops::discover(repository_, configuration, givenVariables(arguments));
  for (const auto& [file, line] : valuesFiles_) {
    const auto given = [&, path = file->path](const std::string& other) { return gitops::realPath(other) == path; };
    if (found_.used.contains(file->path) || contains(file->path, "/charts/gpu-operator") ||
        std::ranges::any_of(arguments.valuesFiles, given))
      continue;
    const auto advice = fmt::format(
        "{}:{}: is a Helm values file, not a manifest, and no install names it. Run gpu-preflight check --values {} "
        "--operator-version VERSION, or render it with helm template",
        file->source.name, line, file->source.name == "<stdin>" ? "FILE" : shellWord(file->source.name));
    if (file->named) throw UserError(advice);
    found_.unjudged.insert(advice);
  }
  found_.unjudged.insert(unread_.begin(), unread_.end());
  if (!misfits_.empty()) throw UserError(misfits_.front());
  for (const auto& file : repository_.files()) {
    if (file.named && found_.faults.contains(file.fault)) throw UserError(file.fault);
  }
  if (!arguments.paths.empty()) requireSomething();
}

void Input::observe(const gitops::File& file, const manifest::Object& object) {
  const View view = object.view();
  anyObject_ = true;
  const bool form = gitops::formOf(view, &file) != nullptr;
  const auto complain = [&](std::string_view cause) {
    return fmt::format("{}:{}: {}", file.source.name, object.line(), cause);
  };
  if (!view["kind"].str().empty() && !view["apiVersion"].str().empty()) {
    typos_.note(object);
    if (contains(file.source.text, "gpu-operator") && gitops::isUnreadRelease(view))
      unread_.push_back(
          complain(fmt::format("this {} of {} names the operator's chart, but is of no kind that check reads",
                               clip(view["kind"].str()), clip(view["apiVersion"].str()))));
    if (form && file.named && otherRelease_.empty())
      otherRelease_ =
          complain(fmt::format("this {} does not install the chart gpu-operator", clip(view["kind"].str())));
    return;
  }
  if (form || gitops::isKustomization(file) || contains(file.source.text, "\nreleases:")) return;
  if (!view["kind"].present() && looksLikeValues(view, file, chartKeys_)) {
    valuesFiles_.emplace(&file, object.line());
  } else if (file.named || (view["metadata"].present() && gitops::concernOf(file) != gitops::Concern::None &&
                            !contains(file.baseName(), "patch"))) {
    misfits_.push_back(complain("is no Kubernetes object: it needs an apiVersion and a kind"));
  }
}

void Input::requireSomething() const {
  const auto isEmpty = [](const gitops::Unit& unit) {
    return !unit.install && std::ranges::none_of(unit.manifests, isJudged);
  };
  if (!std::ranges::all_of(found_.units, isEmpty)) return;
  if (!found_.faults.empty()) throw UserError(join(found_.faults, "; "));
  if (arguments_.allowEmpty) return;
  if (!found_.unjudged.empty())
    throw UserError(fmt::format("nothing was judged: {}", clip(join(found_.unjudged, "; "), 2000)));
  if (!otherRelease_.empty())
    throw UserError(otherRelease_ + ", and nothing else concerns the operator; --allow-empty permits this");
  Strings names = arguments_.paths;
  std::ranges::replace(names, std::string("-"), std::string("<stdin>"));
  throw UserError(
      clip(join(names), 400), 1,
      fmt::format("{} no ClusterPolicy, NVIDIADriver, operator Pod, GPU workload or install of the chart; {}"
                  "--allow-empty permits this",
                  anyObject_ || !found_.passedOver.empty() ? "has" : "is empty, with",
                  found_.passedOver.empty()
                      ? "did the command that made it fail? "
                      : fmt::format("{} did not parse, such as {}; ", counted(found_.passedOver.size(), "file"),
                                    found_.passedOver.front())));
}

}  // namespace preflight::cli
