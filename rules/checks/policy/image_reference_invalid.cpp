#include "rules/chart/chart.hpp"
#include "rules/engine/context.hpp"
#include "rules/predict/components.hpp"
#include "rules/predict/driver.hpp"

namespace preflight::rules {
namespace {

Candidates chartDefaults(const Context& context, const Component& component, const Strings& fields) {
  const Chart chart(context.catalog(), context.release().version);
  Candidate candidate{.note = "the chart's default"};
  for (const auto& field : fields) {
    const auto key = chart.keyOf(context.object()["kind"].str(), component.path(field));
    if (!context.release().known || chart.defaultOf(key).text().empty()) return {};
    candidate.edits.push_back(setValue(key, chart.defaultOf(key).text()));
  }
  return {candidate};
}

void findInvalidReferences(const Context& context, Findings& findings) {
  for (const auto& component : enabledComponents(context)) {
    const auto repository = component.settings["repository"].str();
    const auto version = component.settings["version"].text();
    // The CRD gives an NVIDIADriver this image when it names none.
    const auto written = component.settings["image"].str();
    const auto image = written.empty() && component.section.empty() ? kStockDriverRepository : written;
    if (repository.empty() && version.empty()) continue;

    Strings absent;
    if (repository.empty()) absent.emplace_back("repository");
    if (image.empty()) absent.emplace_back("image");
    if (version.empty()) absent.emplace_back("version");
    const auto joined = clip(fmt::format("{}/{}:{}", repository, image, version));
    if (!absent.empty()) {
      findings.push_back({
          .severity = Severity::Error,
          .path = component.path(absent.front()),
          .subject = joined,
          .message = fmt::format(
              "without the {}, the operator would build the image name \"{}\" or stop with an error; its pods "
              "would never start",
              join(absent, " and "), joined),
          .candidates = chartDefaults(context, component, absent),
          .advice = fmt::format("set {} too, or remove repository and version and give the whole reference as image",
                                component.path(join(absent, " and "))),
      });
    } else if (component.section.empty() && image == kStockDriverRepository) {
      // Some mirrors do keep the origin's host as a folder.
      findings.push_back({
          .severity = errorIf(repository.starts_with("nvcr.io") || written.empty()),
          .path = component.path("image"),
          .subject = joined,
          .message = fmt::format(
              "image is {} unless you set it, and the repository is put before that; the driver pod would try "
              "to pull {} and sit in ImagePullBackOff",
              kStockDriverRepository, joined),
          .candidates = {{.edits = {setValue("driver.image", "driver")}}},
          .advice = "give image as the last part of the name alone",
      });
    }
  }
}

}  // namespace

Rule imageReferenceInvalid() {
  return {
      .id = "image-reference-invalid",
      .summary = "Repository, image and version do not form an image name",
      .severity = "error; a warning where a mirror may really hold the doubled name",
      .details =
          "The operator joins the three fields whenever repository or version is set. All three empty is normal under "
          "OLM. An NVIDIADriver's default image is already a full name, so a repository doubles it.",
      .symptoms = {"InvalidImageName", "Failed to pull image \"nvcr.io/nvidia/nvcr.io/nvidia/driver\""},
      .fix = "Set all three fields, or only image.",
      .checks = {{{Subject::ClusterPolicy, Subject::NvidiaDriver}, findInvalidReferences}},
  };
}

}  // namespace preflight::rules
