#include "rules/install/install.hpp"

namespace preflight::rules {
namespace {

void findRewrittenNumbers(const Context& context, Findings& findings) {
  for (const auto& [path, written] : context.install().numbersAsWritten) {
    const auto read = View(context.install().values).at(path).text();
    if (!path.ends_with(".version") || read.empty() || read == written) continue;
    findings.push_back({
        .path = path,
        .subject = path,
        .message =
            fmt::format("YAML reads the unquoted {} as a number, so Helm would render {} as \"{}\", another image tag",
                        clip(written), clip(path), read),
        .candidates = {{.edits = {setValue(path, written)}}},
        .advice = fmt::format("write it in quotes: \"{}\"", clip(written)),
    });
  }
}

}  // namespace

Rule valuesNumberUnquoted() {
  return {
      .id = "values-number-unquoted",
      .summary = "An unquoted version in the Helm values loses digits",
      .severity = "warning",
      .details =
          "The chart quotes the version only after YAML has made a number of it, so this runs only where the values "
          "are given.",
      .symptoms = {"Failed to pull image \"nvcr.io/nvidia/driver:550.9-ubuntu22.04\""},
      .fix = "Quote the version.",
      .checks = {{{Subject::HelmValues}, findRewrittenNumbers}},
  };
}

}  // namespace preflight::rules
