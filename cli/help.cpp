#include "cli/help.hpp"

#include "rules/base/wrap.hpp"

namespace preflight::cli {
namespace {

constexpr std::string_view kExitStatus =
    "0 if all is well, 1 if a command that judges has found an error, 2 if the command could not run.";

// Terms, and what they mean.
using Glossary = std::vector<std::pair<std::string, std::string>>;

std::string usageOf(const CLI::App& command) {
  std::string usage = fullNameOf(command) + (commandsOf(command).empty() ? " [OPTIONS]" : " COMMAND");
  for (const CLI::Option* option : command.get_options()) {
    if (!option->get_positional()) continue;
    const auto name = option->get_name() + (option->get_expected_max() > 1 ? "..." : "");
    usage += option->get_required() ? " " + name : fmt::format(" [{}]", name);
  }
  return usage;
}

Glossary optionsOf(const CLI::App& command, bool positional) {
  Glossary glossary;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_positional() != positional) continue;
    const auto value = valueOf(*option);
    std::string meaning = option->get_description();
    if (positional && contains(value, "|")) meaning += ": " + replaceAll(value, "|", ", ");
    if (!positional && option->get_required()) meaning += " (required)";
    if (!value.empty() && !option->get_default_str().empty())
      meaning += fmt::format(" (default: {})", option->get_default_str());
    glossary.emplace_back(positional ? option->get_name() : trim(join(flagsOf(*option)) + " " + value), meaning);
  }
  return glossary;
}

std::string helpSection(std::string_view title, const Glossary& glossary, std::size_t width) {
  if (glossary.empty()) return {};
  std::size_t longest = 0;
  for (const auto& entry : glossary) longest = std::max(longest, entry.first.size());
  const std::string margin(std::min<std::size_t>(longest, 24) + 4, ' ');
  std::string text = fmt::format("\n{}:\n", title);
  for (const auto& [term, meaning] : glossary) {
    std::string lines = wrapped(margin + meaning, width, margin);
    const bool fits = term.size() + 4 <= margin.size();
    text += (fits ? lines.replace(2, term.size(), term) : fmt::format("  {}\n{}", term, lines)) + "\n";
  }
  return text;
}

std::string roff(std::string_view text) {
  return replaceAll(replaceAll(replaceAll(std::string(text), "\\", "\\e"), "-", "\\-"), "~", "\\(ti");
}

std::string roffExamples(const CLI::App& command) {
  return fmt::format(".EX\n{}\n.EE\n", roff(command.get_footer()));
}

}  // namespace

void setExamples(CLI::App& command, const Strings& examples) {
  command.footer("gpu-preflight " + join(examples, "\ngpu-preflight "));
}

std::string helpOf(const CLI::App& command, std::size_t width) {
  Glossary commands;
  for (const CLI::App* child : commandsOf(command)) commands.emplace_back(child->get_name(), child->get_description());
  return fmt::format(
      "{}\n\nUsage: {}\n{}{}{}\nExamples:\n  {}\n\n{}\n", wrapped(command.get_description() + ".", width, ""),
      usageOf(command), helpSection("Commands", commands, width),
      helpSection("Arguments", optionsOf(command, true), width),
      helpSection("Options", optionsOf(command, false), width), replaceAll(command.get_footer(), "\n", "\n  "),
      wrapped(fmt::format("Exit status: {}", kExitStatus), width, "  "));
}

std::string manualPage(const CLI::App& app) {
  std::string page = fmt::format(
      ".TH GPU\\-PREFLIGHT 1 \"\" \"gpu\\-preflight {}\"\n.nh\n.ad l\n.SH NAME\ngpu\\-preflight \\- {}\n"
      ".SH SYNOPSIS\n{}\n.SH EXAMPLES\n{}.SH COMMANDS\n",
      PREFLIGHT_VERSION, roff(app.get_description()), roff(usageOf(app)), roffExamples(app));
  for (const CLI::App* command : commandTree(app)) {
    if (!commandsOf(*command).empty()) continue;
    page += fmt::format(".SS {}\n{}.\n.PP\n{}", roff(usageOf(*command)), roff(command->get_description()),
                        roffExamples(*command));
    for (const bool positional : {true, false}) {
      for (const auto& [term, meaning] : optionsOf(*command, positional))
        page += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(meaning));
    }
  }
  return page + fmt::format(
                    ".SH ENVIRONMENT\n.TP\n.B KUBECONFIG\nThe cluster, as for kubectl\n.TP\n.B NO_COLOR\nTurns colour "
                    "off\n.TP\n.B HTTPS_PROXY, NO_PROXY\nThe proxy for clusters and registries\n.SH EXIT STATUS\n{}\n",
                    roff(kExitStatus));
}

std::vector<const CLI::App*> commandsOf(const CLI::App& parent) {
  return parent.get_subcommands([](const CLI::App*) { return true; });
}

Strings namesUnder(const CLI::App& parent) {
  Strings names;
  for (const CLI::App* command : commandsOf(parent)) names.push_back(command->get_name());
  return names;
}

std::vector<const CLI::App*> commandTree(const CLI::App& top) {
  std::vector tree{&top};
  for (const CLI::App* command : commandsOf(top)) std::ranges::copy(commandTree(*command), std::back_inserter(tree));
  return tree;
}

std::string fullNameOf(const CLI::App& command) {
  return (command.get_parent() != nullptr ? fullNameOf(*command.get_parent()) + " " : "") + command.get_name();
}

Strings flagsOf(const CLI::Option& option) {
  Strings flags;
  for (const auto& name : option.get_snames()) flags.push_back("-" + name);
  for (const auto& name : option.get_lnames()) flags.push_back("--" + name);
  return flags;
}

std::string valueOf(const CLI::Option& option) {
  if (option.get_items_expected_max() == 0) return {};
  // CLI11 shows choices only in the name of the type, as TEXT:{text,json}.
  const std::string type = option.get_type_name();
  const auto brace = type.find('{');
  return brace == std::string::npos ? type : replaceAll(type.substr(brace + 1, type.size() - brace - 2), ",", "|");
}

}  // namespace preflight::cli
