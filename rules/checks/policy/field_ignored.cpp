#include "rules/engine/context.hpp"

namespace preflight::rules {
namespace {

void findIgnoredFields(const Context& context, Findings& findings) {
  const bool resource = context.subject() == Subject::NvidiaDriver;
  constexpr std::string_view driver = "driver.";
  for (const auto& row : context.catalog().ignoredFields) {
    const bool ofDriver = row.field.starts_with(driver);
    if (!context.release().isIn(row.release) || (resource && !ofDriver)) continue;
    const auto path = fmt::format("spec.{}", resource ? row.field.substr(driver.size()) : row.field);
    const View value = context.object().at(path);
    if (value.empty() || has(row.defaults, value.text())) continue;
    // A disabled component has no findings.
    const auto section = row.field.substr(0, row.field.find('.'));
    if (!resource && isOneOf(section, {"driver", "toolkit"}) && !context.policy().on(section)) continue;
    findings.push_back({
        .path = path,
        .subject = row.field,
        .message =
            fmt::format("operator v{} ignores {}, so {}", context.release().version.str(), path.substr(5), row.effect),
        .advice = row.fix,
    });
  }
}

}  // namespace

Rule fieldIgnored() {
  return {
      .id = "field-ignored",
      .summary = "This release ignores a field that is set",
      .severity = "warning",
      .details =
          "The CRD still accepts the field, so nothing else says that it has lost its effect. Silent while the release "
          "is unknown.",
      .symptoms = {"useOpenKernelModules: true has no effect"},
      .fix = "Use the field that replaced it.",
      .checks = {{{Subject::ClusterPolicy, Subject::NvidiaDriver}, findIgnoredFields}},
      .byRelease = true,
  };
}

}  // namespace preflight::rules
