#include <sstream>

#include "cli/report/manual.hpp"
#include "cli/setup.hpp"
#include "io/system/error.hpp"
#include "rules/base/wrap.hpp"

namespace preflight::cli {

namespace {

std::string pageNamed(std::string_view name) {
  if (name == "rules") return report::rulesPage();
  const auto parts = split(name, '/');
  const bool known = !parts.empty() && parts.size() <= 2 && parts.front() == "troubleshooting";
  std::string page =
      known ? report::troubleshootingPage(rules::Catalog::builtIn(), parts.size() == 2 ? parts.back() : "") : "";
  if (page.empty())
    throw UserError(
        fmt::format("there is no page \"{}\"; the page troubleshooting lists those of the components", clip(name)));
  return page;
}

}  // namespace

int rulesCommand(const Arguments& arguments) {
  if (!arguments.page.empty()) {
    writeStdout(pageNamed(arguments.page));
    return 0;
  }
  const rules::Configuration configuration = configure(arguments);
  const auto chosen = arguments.ruleId.empty() ? std::span(configuration.rules)
                                               : std::span(&requireRule(configuration, arguments.ruleId), 1);
  const auto width = Terminal::ofStdout().width;
  if (arguments.output == "json") {
    Json list = Json::array();
    for (const auto& rule : chosen) {
      list.push_back({{"id", rule.id},
                      {"summary", rule.summary},
                      {"severity", rule.severity},
                      {"details", rule.details},
                      {"symptoms", rule.symptoms},
                      {"fix", rule.fix},
                      {"repairs", rule.repairs}});
    }
    writeStdout(report::prettyJson({{"rules", list}}));
  } else if (arguments.ruleId.empty()) {
    for (const auto& rule : chosen) {
      const auto head = fmt::format("{:<26} {:<9}", rule.id, rule.severity.starts_with("error") ? "error" : "warning");
      writeStdout(wrapped(head + printable(rule.summary), width, std::string(head.size(), ' ')) + "\n");
    }
  } else {
    std::istringstream text(fmt::format("{}\n\n{}", chosen.front().id, report::explainRule(chosen.front())));
    for (std::string line; std::getline(text, line);)
      writeStdout(wrapped(line, width, line.starts_with("- ") ? "  " : "") + "\n");
  }
  return 0;
}

}  // namespace preflight::cli
