#include "cli/run.hpp"

#include "cli/completion.hpp"
#include "cli/flags.hpp"
#include "cli/help.hpp"
#include "cli/setup.hpp"
#include "io/system/error.hpp"
#include "rules/base/wrap.hpp"

namespace preflight::cli {
namespace {

struct CommandRow {
  // "catalog show" comes after "catalog".
  std::string name;
  std::string summary;
  void (*addFlags)(CLI::App&, Arguments&);
  // Null for a group of commands.
  std::function<int(const Arguments&)> run;
  // What follows the name.
  Strings examples;
};

std::string versionText() {
  const auto catalog = rules::Catalog::builtIn();
  const auto warning = catalog.ageWarning(currentTime());
  return fmt::format("gpu-preflight {} (catalog of {}){}", PREFLIGHT_VERSION, formatDate(catalog.date),
                     warning.empty() ? "" : "\n" + wrapped("note: " + warning, Terminal::ofStdout().width, "    "));
}

int print(std::string_view text) {
  writeStdout(text);
  return 0;
}

const CLI::App& requireCommand(const CLI::App& parent, const std::string& name) {
  for (const CLI::App* command : commandsOf(parent)) {
    if (command->get_name() == name) return *command;
  }
  const auto meant = nearMiss(name, namesUnder(parent));
  throw UserError(fmt::format("there is no command \"{}\"; {}", clip(name),
                              meant ? fmt::format("did you mean {}?", *meant) : "see --help"));
}

std::vector<CommandRow> commandRows(const CLI::App& app) {
  const auto help = [&app](const Arguments& arguments) {
    const CLI::App* command = &app;
    for (const auto& name : arguments.topic) command = &requireCommand(*command, name);
    return print(arguments.manual ? manualPage(app) : helpOf(*command, Terminal::ofStdout().width));
  };
  // clang-format off
  return {
      {"plan", "Print Helm values that work on a cluster, or the steps of its upgrade", addPlanFlags, planCommand,
       {"> values.yaml", "--probe --to v25.10.1", "--values values.yaml --assume os=ubuntu24.04"}},
      {"check", "Judge a repository, manifests or Helm values against a cluster, changing nothing", addCheckFlags,
       checkCommand,
       {". --live", ". --cluster cluster.yaml --output github", "--values values.yaml --operator-version v26.7.0"}},
      {"audit", "Show that the GPU stack of a cluster works, or why it does not", addAuditFlags, auditCommand,
       {"", "--wait 20m", "-A --save audit.json"}},
      {"status", "List the GPU nodes, with their GPUs, drivers, usage and state", addStatusFlags, statusCommand,
       {"", "--pods", "--output html > gpus.html"}},
      {"explain", "Say why a GPU pod or node does not work, or what a log, a report or a must-gather shows", addExplainFlags,
       explainCommand, {"pod/trainer -n team-a", "node/gpu-7", "driver.log", "must-gather.tar.gz"}},
      {"snapshot", "Print the cluster facts that check needs, as YAML fit to commit", addSnapshotFlags, snapshotCommand,
       {"> cluster.yaml", "--probe --output json > cluster.json"}},
      {"probe", "Print what this host's files say about its GPUs, driver and runtime", addProbeFlags, probeCommand,
       {"> facts.json", "--root /host --node worker-1"}},
      {"serve", "Run the admission webhook", addServeFlags, serveCommand,
       {"-n gpu-preflight --mode warn", "--cluster cluster.yaml --tls-cert tls.crt --tls-key tls.key"}},
      {"rules", "List the rules, or explain one", addRulesFlags, rulesCommand, {"", "containerd-socket"}},
      {"catalog", "Show or renew the compatibility data", nullptr, nullptr,
       {"show --os ubuntu24.04", "refresh --registry nvcr.io -o catalog.json"}},
      {"catalog show", "Show which drivers exist for which systems", addCatalogShowFlags, catalogShowCommand,
       {"--os ubuntu24.04", "--driver 580"}},
      {"catalog render", "Print the objects that the built-in chart makes of Helm values", addCatalogRenderFlags,
       catalogRenderCommand, {"--operator-version v26.7.0 --values values.yaml"}},
      {"catalog refresh", "Rebuild the image list from a registry, as a file for --catalog", addCatalogRefreshFlags,
       catalogRefreshCommand, {"--registry nvcr.io -o catalog.json"}},
      {"completion", "Print a shell's completion script", addCompletionFlags,
       [&app](const Arguments& arguments) { return print(completionScript(app, arguments.shell)); },
       {"bash > ~/.local/share/bash-completion/completions/gpu-preflight", R"(zsh > "${fpath[1]}/_gpu-preflight")",
        "fish > ~/.config/fish/completions/gpu-preflight.fish"}},
      {"version", "Print the version, and the date of the catalog", nullptr,
       [](const Arguments&) { return print(versionText() + "\n"); }, {""}},
      {"help", "Describe a command", addHelpFlags, help, {"check", "--man | man -l -"}},
  };
  // clang-format on
}

void addCommand(CLI::App& app, const CommandRow& row, Arguments& arguments, const CommandRow*& chosen) {
  const auto names = split(row.name, ' ');
  CLI::App& parent = names.size() > 1 ? *app.get_subcommand(std::string(names.front())) : app;
  CLI::App& command = *parent.add_subcommand(std::string(names.back()), row.summary);
  Strings examples;
  for (const auto& example : row.examples) examples.emplace_back(trim(row.name + " " + example));
  setExamples(command, examples);
  if (row.addFlags != nullptr) row.addFlags(command, arguments);
  if (row.run) {
    command.callback([&] { chosen = &row; });
  } else {
    command.require_subcommand(1);
  }
}

}  // namespace

int run(int argc, char** argv) {
  try {
    Arguments arguments;
    CLI::App app("Finds what keeps NVIDIA GPUs from working on Kubernetes, and says how to fix it", "gpu-preflight");
    app.option_defaults()->take_last();
    app.require_subcommand(0, 1);
    app.set_help_flag("-h,--help", "Print this help");
    app.set_version_flag("--version", versionText, "Print the version");
    app.formatter_fn([](const CLI::App* command, const std::string&, CLI::AppFormatMode) {
      return helpOf(*command, Terminal::ofStdout().width);
    });
    const auto rows = commandRows(app);
    const CommandRow* chosen = nullptr;
    for (const auto& row : rows) addCommand(app, row, arguments, chosen);
    setExamples(app, {"plan > values.yaml", "check . --live", "status", "audit", "explain driver.log", "help check"});

    if (argc > 1 && argv[1][0] != '-') requireCommand(app, argv[1]);
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app.exit(request);
    }
    if (chosen != nullptr) return chosen->run(arguments);
    writeStderr(helpOf(app, Terminal::ofStderr().width));
  } catch (const CLI::ParseError& error) {
    printFault(fmt::format("{}; see --help", error.what()));
  } catch (const std::exception& error) {
    printFault(error.what());
  }
  return 2;
}

}  // namespace preflight::cli
