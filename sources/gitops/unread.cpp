#include "sources/gitops/unread.hpp"

#include "sources/gitops/other_tools.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

class Accountant {
 public:
  Accountant(const RepoIndex& repo, const Kustomizations& kustomizations, const FilesRead& read)
      : repo_(repo), kustomizations_(kustomizations), read_(read) {
    for (const File* file : read.ofOperator) operatorPaths_.insert({file->path, file->folder()});
  }

  std::set<rules::Skipped> run() {
    for (const auto& file : repo_.repository.programs()) {
      if (!addTemplate(file)) addSigns(file);
    }
    for (const auto& file : repo_.repository.files()) {
      if (read_.accountedFor.contains(&file) || (repo_.used.contains(file.path) && !file.named)) continue;
      if (file.fault) {
        addFault(file);
      } else if (file.objects.empty() && !kustomizations_.isPatch(file) && mentionsOperator(file.source.text)) {
        addSigns(file);
      }
      for (const auto& object : file.objects) {
        if (isA(object.view(), "helm.cattle.io", "HelmChartConfig") && namesChart(rules::nameOf(object.view())) &&
            !repo_.used.contains(file.path))
          skipped_.insert(
              skippedAt({&file, {object.line()}}, Gap::UnsupportedInstall,
                        "this HelmChartConfig is not judged, because no HelmChart has its name and namespace",
                        "give the HelmChart's file too"));
      }
    }
    return std::move(skipped_);
  }

 private:
  bool addSigns(const File& file) {
    const auto signs = installSignsIn(file);
    for (const auto& [line, what, version] : signs) {
      skipped_.insert(skippedAt(
          {&file, {line}}, Gap::UnsupportedInstall,
          fmt::format("{} installs the GPU Operator or the device plugin, but check does not read this kind of file",
                      what),
          adviceToGiveValues(file, version)));
    }
    return !signs.empty();
  }

  bool addTemplate(const File& file) {
    const Concern concern = concernOf(file);
    if (concern == Concern::None) return false;
    // The operator's own chart is judged by its model.
    const auto chart = file.path.substr(0, file.path.rfind("/templates/")) + "/Chart.yaml";
    if (concern == Concern::Policy && (repo_.used.contains(chart) || contains(file.path, "/gpu-operator/templates/")))
      return true;
    skipped_.insert(
        {.reason = fmt::format("is a template of {}, and check does not run its code",
                               concern == Concern::Policy ? "one of the operator's policies"
                                                          : "a release of the GPU Operator or the device plugin"),
         .gap = Gap::UnsupportedInstall,
         .file = file.source.name,
         .fix = fmt::format("render it, as with helm template, and pipe that into gpu-preflight check -; "
                            "or leave it out with --exclude {}",
                            shellCommand({file.source.name}))});
    return true;
  }

  // Whether kustomize cannot build the operator's objects without it, or it is an overlay of them.
  bool standsBeforeAnInstall(const File& file) const {
    const bool kustomization = isKustomization(file);
    if ((kustomization || kustomizations_.isListed(file)) && operatorPaths_.contains(file.folder())) return true;
    const Strings words = operatorPaths_.empty() ? Strings() : wordsOf(file);
    const auto appliesFolder = [](const std::string& word) {
      return word.starts_with("kustomize.toolkit.fluxcd.io/") || word.starts_with("argoproj.io/");
    };
    if (!kustomization && (contains(file.source.text, "{{") || std::ranges::none_of(words, appliesFolder)))
      return false;
    return std::ranges::any_of(words, [&](const std::string& word) {
      return operatorPaths_.contains(kustomization ? repo_.repository.beside(&file, word)
                                                   : repo_.repository.fromTop(&file, word));
    });
  }

  void addFault(const File& file) {
    const bool code = contains(file.source.text, "{{") || contains(file.source.text, "{%");
    if (!file.named && (code || file.templated) && (addTemplate(file) || addSigns(file))) return;
    const bool install = file.named || concernOf(file) != Concern::None || standsBeforeAnInstall(file);
    if (install || !addSigns(file))
      skipped_.insert(skippedFor(*file.fault, install ? Gap::UnreadInstall : Gap::UnreadFile, {&file}));
  }

  const RepoIndex& repo_;
  const Kustomizations& kustomizations_;
  const FilesRead& read_;
  std::set<std::string> operatorPaths_;
  std::set<rules::Skipped> skipped_;
};

}  // namespace

std::set<rules::Skipped> accountForOtherFiles(const RepoIndex& repo, const Kustomizations& kustomizations,
                                              const FilesRead& read) {
  return Accountant(repo, kustomizations, read).run();
}

std::string adviceToGiveValues(const File& file, std::string_view version) {
  if (file.path.ends_with(".tf") || file.path.ends_with(".tofu"))
    return "judge its plan: terraform plan -out=tfplan && terraform show -json tfplan | gpu-preflight check -; or "
           "leave it out with " +
           shellCommand({"--exclude", file.source.name});
  return fmt::format(
      "put its Helm values in a file and run gpu-preflight check --values FILE --{}-version {}, or leave it out with "
      "--exclude {}",
      mentionsOperator(replaceAll(file.source.text, kPluginChart, "")) ? "operator" : "plugin",
      version.empty() ? "VERSION" : version, shellCommand({file.source.name}));
}

}  // namespace preflight::gitops
