#include "rules/engine/context.hpp"
#include "rules/predict/driver.hpp"

namespace preflight::rules {
namespace {

bool registryStillHas(const Context& context, const std::string& reference) {
  return context.askRegistry(reference).value_or(ImageAnswer()).state == ImageAnswer::State::Present;
}

bool isRetiredValidator(const Catalog& catalog, const ImageReference& image) {
  const auto version = Version::parse(image.tag);
  return image.repository() == "nvcr.io/nvidia/cloud-native/gpu-operator-validator" && version.count == 3 &&
         catalog.has(Trait::ValidatorBuiltIn, version);
}

Finding retiredValidator(std::string path, const std::string& reference) {
  return {
      .severity = Severity::Error,
      .path = std::move(path),
      .subject = reference,
      .message = fmt::format(
          "{} does not exist, because in this release the validator is part of the operator's image; pods would "
          "sit in Init:ImagePullBackOff. Reusing old Helm values causes this",
          clip(reference)),
      .advice =
          "upgrade with --reset-then-reuse-values, so that the validator's image becomes nvcr.io/nvidia/gpu-operator",
  };
}

Finding retiredDigest(const Catalog& catalog, std::string path, const RetiredImage& image) {
  const auto last = std::find_if(catalog.releases.rbegin(), catalog.releases.rend(),
                                 [&](const auto& row) { return image.release.contains(row.version); });
  const bool builtIn = last != catalog.releases.rend() && last != catalog.releases.rbegin();
  return {
      .severity = Severity::Error,
      .path = std::move(path),
      .subject = image.reference,
      .message = fmt::format("{} was removed from the registry{}; pods that use it would sit in Init:ImagePullBackOff",
                             image.reference,
                             builtIn ? fmt::format(", and the operator has it compiled in up to {}", last->name) : ""),
      .advice =
          builtIn
              ? fmt::format("install operator {} or later, which uses another image; older releases cannot be told to",
                            std::prev(last)->name)
              : "use another image",
  };
}

void findRetiredInPolicy(const Context& context, Findings& findings) {
  const Policy& policy = context.policy();
  for (const std::string_view section : {"validator", "nodeStatusExporter"}) {
    if (section != "validator" && !policy.on(section)) continue;
    const auto reference = baseReference(policy.at(section));
    if (!isRetiredValidator(context.catalog(), ImageReference::parse(reference)) ||
        registryStillHas(context, reference))
      continue;
    Finding& finding = findings.emplace_back(retiredValidator(fmt::format("spec.{}.image", section), reference));
    finding.candidates = {{.edits = {setValue(fmt::format("{}.repository", section), "nvcr.io/nvidia"),
                                     setValue(fmt::format("{}.image", section), "gpu-operator")}}};
  }

  // Only policies of that age have this field. The digest follows the repository of the component that needs it.
  if (!policy.at("operator.validator").present()) return;
  const bool fromNvidia = policy.at("toolkit.repository").str().starts_with("nvcr.io") ||
                          policy.at("dcgmExporter.repository").str().starts_with("nvcr.io");
  for (const auto& image : context.catalog().retiredImages) {
    const bool ofThatAge = !context.release().known || context.release().isIn(image.release);
    if (fromNvidia && ofThatAge && !registryStillHas(context, image.reference)) {
      findings.push_back(retiredDigest(context.catalog(), "spec.operator.validator", image));
    }
  }
}

void findRetiredInPod(const Context& context, Findings& findings) {
  const PodTemplate workload = podTemplateOf(context.object());
  std::set<std::string> seen;
  for (const auto& container : containersOf(workload.pod["spec"])) {
    const std::string reference(container.spec["image"].str());
    if (!reference.starts_with("nvcr.io/") || !seen.insert(reference).second) continue;
    const auto path = fmt::format("{}.{}.image", workload.path, container.path);
    const auto& retired = context.catalog().retiredImages;
    if (const auto image = std::ranges::find(retired, reference, &RetiredImage::reference); image != retired.end()) {
      if (!registryStillHas(context, reference)) findings.push_back(retiredDigest(context.catalog(), path, *image));
    } else if (isRetiredValidator(context.catalog(), ImageReference::parse(reference)) &&
               !registryStillHas(context, reference)) {
      findings.push_back(retiredValidator(path, reference));
    }
  }
}

}  // namespace

Rule imageRetired() {
  return {
      .id = "image-retired",
      .summary = "An image that this release needs is gone or was never published",
      .severity = "error",
      .details =
          "Operator 1.4.0 to 1.6.2 has a CUDA digest compiled in that was removed from the registry. From v25.10.0 "
          "there is no gpu-operator-validator image, but reused Helm values still name it.",
      .symptoms = {"Back-off pulling image \"nvcr.io/nvidia/cuda@sha256:ed723a13...\"",
                   "gpu-operator-validator:v25.10.0: not found"},
      .fix = "Upgrade the operator, or set validator.repository=nvcr.io/nvidia and validator.image=gpu-operator.",
      .checks = {{{Subject::ClusterPolicy}, findRetiredInPolicy},
                 {{Subject::OperatorPod, Subject::Workload}, findRetiredInPod}},
  };
}

}  // namespace preflight::rules
