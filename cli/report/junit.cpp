#include "cli/report/report.hpp"

namespace preflight::report {
namespace {

std::string xml(std::string_view text) {
  return withEntities(inert(text));
}

}  // namespace

// A case for each finding, for each object without one, for each skipped rule, and for each install that went unread.
std::string asJunit(const Report& report) {
  Strings cases;
  std::map<std::pair<std::string, std::string>, std::size_t> uses;
  const auto add = [&](std::string_view group, std::string_view name, const Location& at, std::string_view body) {
    // GitLab keeps one case of each name, so repeats are numbered.
    std::pair key(xml(group), xml(name));
    for (std::size_t use = ++uses[key]; use > 1; use = ++uses[key]) key.second += fmt::format(" ({})", use);
    cases.push_back(fmt::format("    <testcase classname=\"{}\" name=\"{}\"{}>{}</testcase>\n", key.first, key.second,
                                at.file.empty() ? "" : fmt::format(R"( file="{}" line="{}")", xml(at.file), at.line),
                                body));
  };
  std::size_t failures = 0;
  std::set<rules::ObjectName> flagged;
  for (const auto& [finding, at, install] : report.entries) {
    const bool fails = report.fails(finding);
    const auto text = xml(summaryOf(finding));
    add(finding.object.describe(), fmt::format("{} {}", finding.rule, finding.path), at,
        fails ? fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", toString(finding.severity),
                            xml(finding.message), text)
              : fmt::format("<system-out>warning: {}</system-out>", text));
    failures += fails ? 1 : 0;
    flagged.insert(finding.object);
  }
  for (const auto& object : report.checked) {
    if (!flagged.contains(object)) add(object.describe(), "no findings", {}, "");
  }
  std::vector<rules::Skipped> records = notesOf(report);
  std::ranges::copy_if(report.skipped, std::back_inserter(records),
                       [](const auto& record) { return !record.rule.empty(); });
  for (const auto& record : records) {
    const Location at{record.file, record.line};
    if (record.isInstall()) {
      add("not judged", record.file, at,
          fmt::format(R"(<error message="{}">{}</error>)", xml(record.located()), xml(record.describe())));
    } else {
      add("skipped", topicOf(record), at, fmt::format("<skipped message=\"{}\"/>", xml(record.describe())));
    }
  }
  const auto errors = static_cast<std::size_t>(std::ranges::count_if(records, &rules::Skipped::isInstall));
  const auto remark =
      report.catalogWarning.empty() ? "" : fmt::format("    <system-out>{}</system-out>\n", xml(report.catalogWarning));
  const auto totals = fmt::format(R"(name="gpu-preflight" tests="{}" failures="{}" errors="{}" skipped="{}")",
                                  cases.size(), failures, errors, records.size() - errors);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n{1}  "
      "</testsuite>\n</testsuites>\n",
      totals, join(cases, "") + remark);
}

}  // namespace preflight::report
