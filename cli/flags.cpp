#include "cli/flags.hpp"

namespace preflight::cli {
namespace {

std::string durationFault(const std::string& text) {
  return parseDuration(text) ? "" : "takes a time such as 90s, 30m or 1h30m";
}

const CLI::Validator& dnsLabel() {
  static const CLI::Validator validator(
      [](const std::string& text) { return isDnsLabel(text) ? "" : "is not a valid Kubernetes name"; }, "");
  return validator;
}

// Each use of the flag takes one word, so that it cannot swallow the paths after it.
CLI::Option* addRepeatable(CLI::App& command, const std::string& flag, Strings& values, const std::string& type,
                           const std::string& help) {
  return command.add_option(flag, values, help + " (repeatable)")->type_name(type)->allow_extra_args(false)->take_all();
}

void addKubeconfigFlags(CLI::App& command, Arguments& arguments) {
  command.add_option("--kubeconfig", arguments.kubeconfig.path, "A live cluster; by default found as kubectl finds it")
      ->type_name("FILE");
  command.add_option("--context", arguments.kubeconfig.context, "The kubeconfig's context to use")->type_name("NAME");
}

void addCatalogFlag(CLI::App& command, Arguments& arguments) {
  command.add_option("--catalog", arguments.catalogFile, "Newer data, as catalog refresh writes it")->type_name("FILE");
}

void addOwnRulesFlag(CLI::App& command, Arguments& arguments) {
  addRepeatable(command, "--rules", arguments.rulesFiles, "FILE", "Rules of your own, beside the built-in ones");
}

void addRegistryFlags(CLI::App& command, Arguments& arguments) {
  addRepeatable(command, "--registry", arguments.registry.hosts, "HOST",
                "Allow image look-ups at this host; none by default");
  command.add_option("--registry-config", arguments.registry.dockerConfig, "A Docker config file with logins")
      ->type_name("FILE")
      ->needs("--registry");
  command.add_option("--registry-ca", arguments.registry.authoritiesFile, "Further certificate authorities to trust")
      ->type_name("FILE")
      ->needs("--registry");
}

void addJudgingFlags(CLI::App& command, Arguments& arguments) {
  addKubeconfigFlags(command, arguments);
  addRepeatable(command, "--cluster", arguments.clusterFiles, "FILE",
                "Cluster state from snapshot or kubectl get -o yaml|json")
      ->excludes("--kubeconfig", "--context");
  addRepeatable(command, "--ignore", arguments.ignored, "RULE", "Waive a rule");
  command
      .add_option("--operator-version", arguments.operatorVersion,
                  "The operator's release, where the objects do not show it")
      ->type_name("V");
  addCatalogFlag(command, arguments);
  addOwnRulesFlag(command, arguments);
  addRegistryFlags(command, arguments);
}

// With explain, -n is the pod's.
void addNamespaceFlag(CLI::App& command, Arguments& arguments) {
  const bool taken = command.get_option_no_throw("--namespace") != nullptr;
  command
      .add_option(taken ? "--operator-namespace" : "-n,--namespace,--operator-namespace", arguments.operatorNamespace,
                  "The operator's namespace, where nothing shows it")
      ->type_name("NAME")
      ->check(dnsLabel());
}

CLI::Option* addProbeRunFlags(CLI::App& command, kube::ProbeRun& run) {
  auto* probe = command.add_flag("--probe", run.wanted, "Read the live cluster's hosts too, through short-lived pods");
  command.add_option("--probe-image", run.image, "gpu-preflight's image; by default the installed chart's")
      ->type_name("IMAGE")
      ->needs(probe);
  command.add_option("--probe-namespace", run.ns, "Where they run; by default the chart's, else the kubeconfig's")
      ->type_name("NAME")
      ->check(dnsLabel())
      ->needs(probe);
  command.add_flag("--probe-as-root", run.asRoot, "Read root's files too; such a pod could control its node")
      ->needs(probe);
  command.add_option("--probe-timeout", run.timeout, "How long each pod may take")
      ->type_name("DURATION")
      ->check(durationFault)
      ->capture_default_str()
      ->needs(probe);
  return probe;
}

void addDetailFlags(CLI::App& command, Arguments& arguments) {
  auto* quiet =
      command.add_flag("-q,--quiet", arguments.quiet,
                       "In a text report, only findings and fixes; what was not judged goes to standard error");
  command.add_flag("-v,--verbose", arguments.verbose, "In a text report, every possible cause, and each skipped rule")
      ->excludes(quiet);
}

void addReportFlags(CLI::App& command, Arguments& arguments, const Strings& moreFormats = {}) {
  Strings formats{"text", "json", "sarif", "junit", "github", "markdown"};
  formats.insert(formats.end(), moreFormats.begin(), moreFormats.end());
  addJudgingFlags(command, arguments);
  addNamespaceFlag(command, arguments);
  command.add_flag("--live", arguments.live, "Read the cluster of the current kubeconfig")->excludes("--cluster");
  command.add_flag("--allow-empty", arguments.allowEmpty, "Pass even if no rule reads any of the input");
  command.add_option("-o,--output", arguments.output, "The report's format")
      ->check(CLI::IsMember(formats))
      ->capture_default_str();
  command.add_option("--fail-on", arguments.failOn, "The least severity that gives exit status 1")
      ->check(CLI::IsMember({"error", "warning"}))
      ->capture_default_str();
  addDetailFlags(command, arguments);
}

void addValuesFlags(CLI::App& command, Arguments& arguments) {
  addRepeatable(command, "--values", arguments.valuesFiles, "FILE", "The operator's Helm values");
  addRepeatable(command, "--set", arguments.setValues, "KEY=VALUE", "A value, as Helm's flag takes it");
  addRepeatable(command, "--set-string", arguments.setStrings, "KEY=VALUE", "The same, always as text");
}

void addAssumeFlag(CLI::App& command, Arguments& arguments) {
  addRepeatable(command, "--assume", arguments.assumptions, "[SELECTOR:]FACT=VALUE",
                "Take nodes to have this host-driver (yes or no), os, kernel, containerd, kubernetes or gpu");
}

}  // namespace

void addPlanFlags(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--to", arguments.plannedVersion, "The chart's version; by default the newest that suits the cluster")
      ->type_name("V")
      ->check([](const std::string& text) {
        return Version::parse(text).count == 3 ? "" : "takes a release such as v25.10.1";
      });
  addValuesFlags(command, arguments);
  addAssumeFlag(command, arguments);
  addJudgingFlags(command, arguments);
  addNamespaceFlag(command, arguments);
  command.add_flag("--live", arguments.live, "Read the cluster of the current kubeconfig, as by default")
      ->excludes("--cluster");
  addProbeRunFlags(command, arguments.probeRun)->excludes("--cluster");
  command.add_option("-o,--output", arguments.output, "The format")
      ->check(CLI::IsMember({"text", "json"}))
      ->capture_default_str();
  addDetailFlags(command, arguments);
}

void addCheckFlags(CLI::App& command, Arguments& arguments) {
  command
      .add_option("PATH", arguments.paths,
                  "A repository, folders or files, or - for standard input; none to judge Helm values alone")
      ->type_name("PATH")
      ->take_all();
  addReportFlags(command, arguments);
  addProbeRunFlags(command, arguments.probeRun)->excludes("--cluster");
  addValuesFlags(command, arguments);
  command
      .add_option("--plugin-version", arguments.pluginVersion,
                  "The values are for this release of the chart nvidia-device-plugin")
      ->type_name("V")
      ->check([](const std::string& text) {
        return Version::parse(text).count == 3 ? "" : "takes a release such as v0.20.0";
      });
  addRepeatable(command, "--var", arguments.variables, "NAME=VALUE", "What ${NAME} stands for in the files");
  addRepeatable(command, "--exclude", arguments.excluded, "GLOB", "Leave these out of a folder");
  command
      .add_option("--command-timeout", arguments.commandTimeout,
                  "How long kubectl kustomize or helm may run; by default 20")
      ->type_name("SECONDS")
      ->check(CLI::Range(1, 86400).description(""));
  command.add_option("--chart", arguments.chart, "Render with this chart and Helm, instead of the built-in model")
      ->type_name("PATH");
  addAssumeFlag(command, arguments);
  command.add_flag("--fix", arguments.fix, "Write the repaired manifests to standard output, unless an error remains")
      ->needs("PATH");
}

void addAuditFlags(CLI::App& command, Arguments& arguments) {
  addReportFlags(command, arguments, {"html"});
  addProbeRunFlags(command, arguments.probeRun)->excludes("--cluster");
  command.add_flag("-A,--all-namespaces", arguments.allNamespaces, "Judge users' GPU pods too, in every namespace");
  command.add_option("--wait", arguments.wait, "Wait this long for the stack to be ready or to fail")
      ->type_name("DURATION")
      ->check(durationFault)
      ->excludes("--cluster");
  command.add_option("--save", arguments.saveFile, "Write all that was read, less secrets, as a file for --cluster")
      ->type_name("FILE")
      ->excludes("--cluster");
}

void addStatusFlags(CLI::App& command, Arguments& arguments) {
  addJudgingFlags(command, arguments);
  addNamespaceFlag(command, arguments);
  command.add_flag("--live", arguments.live, "Read the cluster of the current kubeconfig, as by default")
      ->excludes("--cluster");
  addProbeRunFlags(command, arguments.probeRun)->excludes("--cluster");
  command.add_flag("--nodes", arguments.eachNode, "Give every node a row of its own");
  command.add_flag("--pods", arguments.withPods, "List the pods that hold GPUs or wait for one");
  command.add_option("-o,--output", arguments.output, "The format")
      ->check(CLI::IsMember({"text", "json", "html"}))
      ->capture_default_str();
}

void addExplainFlags(CLI::App& command, Arguments& arguments) {
  command
      .add_option("WHAT", arguments.paths,
                  "pod/NAME, node/NAME, deployment/NAME, statefulset/NAME or job/NAME; or files, folders or archives, "
                  "or - for standard input")
      ->type_name("PATH")
      ->required()
      ->take_all();
  command.add_option("-n,--namespace", arguments.podNamespace, "The object's namespace; by default the kubeconfig's")
      ->type_name("NAME")
      ->check(dnsLabel());
  addReportFlags(command, arguments);
}

void addServeFlags(CLI::App& command, Arguments& arguments) {
  serve::Options& options = arguments.serve;
  addJudgingFlags(command, arguments);
  command.add_option("--listen", options.listen, "TLS: /mutate and /validate")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  command
      .add_option("--metrics-listen", options.metricsListen,
                  "Plain HTTP: /healthz, /readyz and /metrics; off by default")
      ->type_name("HOST:PORT");
  const auto setMode = [&](const std::string& mode) {
    options.policy.mode = mode == "warn" ? admission::Mode::Warn
                                         : (mode == "strict" ? admission::Mode::Strict : admission::Mode::Enforce);
  };
  command.add_option_function<std::string>("--mode", setMode, "What to deny")
      ->check(CLI::IsMember({"warn", "enforce", "strict"}))
      ->default_str("enforce");
  command.add_flag_callback(
      "--no-repair", [&] { options.policy.repair = false; }, "Deny what could be repaired");
  command.add_flag_callback(
      "--no-events", [&] { options.events = false; }, "Write no Events; the metrics stay");
  command
      .add_option("--inject-runtime-class", arguments.injectedClass,
                  "Give this RuntimeClass to new GPU pods that name none")
      ->type_name("NAME")
      ->check([](const std::string& text) { return isDnsName(text) ? "" : "is not a valid name for a RuntimeClass"; });
  command.add_flag("--host-facts", options.hostFacts, "Take host facts from the chart's probe pods in its namespace")
      ->excludes("--cluster");
  command.add_option("-n,--namespace", options.ns, "Its own namespace")->type_name("NAME")->check(dnsLabel());
  command.add_option("--name", options.name, "The name of its Service, Secret and webhook configurations")
      ->type_name("NAME")
      ->check(dnsLabel())
      ->capture_default_str();
  auto* certificate =
      command.add_option("--tls-cert", options.certificateFile, "Use this certificate instead of a self-managed one")
          ->type_name("FILE");
  certificate->needs(
      command.add_option("--tls-key", options.keyFile, "Its key")->type_name("FILE")->needs(certificate));
  command
      .add_option("--client-ca", options.clientAuthoritiesFile, "Admit only clients with a certificate from this CA")
      ->type_name("FILE");
  const auto addSeconds = [&](const char* flag, unsigned& value, unsigned least, const char* help) {
    command.add_option(flag, value, help)
        ->type_name("SECONDS")
        ->check(CLI::Range(least, 1000000000U).description(""))
        ->capture_default_str();
  };
  addSeconds("--ca-lifetime", options.authorityLifetime, 12, "The life of a self-managed CA");
  addSeconds("--missing-gpus-after", options.missingGpusAfter, 0,
             "Write an Event on a node that has lacked GPUs for this long");
  addSeconds("--shutdown-delay", options.shutdownDelay, 0, "How long to keep serving after SIGTERM");
  addSeconds("--watch-silence", options.watchSilence, 1, "Reopen a watch that is silent for this long");
  command.add_option("--threads", options.threads, "By default one for each core, from 2 to 4")
      ->type_name("N")
      ->check(CLI::Range(1, 64).description(""));
}

void addProbeFlags(CLI::App& command, Arguments& arguments) {
  probe::Options& options = arguments.probe;
  command.add_option("--root", options.root, "Where the host's / is")->type_name("DIR")->capture_default_str();
  command.add_option("--node", options.node, "The node's name; by default the host's")
      ->type_name("NAME")
      ->check([](const std::string& text) { return isDnsName(text) ? "" : "is not a valid name for a node"; });
  command.add_option("--termination-log", options.messageFile, "For a pod: leave the facts in this file instead")
      ->type_name("FILE");
  command.add_option("--until-change", options.memoryFile, "For a pod: wait until they differ from those kept here")
      ->type_name("FILE")
      ->needs("--termination-log");
}

void addSnapshotFlags(CLI::App& command, Arguments& arguments) {
  addKubeconfigFlags(command, arguments);
  addNamespaceFlag(command, arguments);
  addProbeRunFlags(command, arguments.probeRun);
  command.add_option("-o,--output", arguments.output, "The format; JSON reads several times faster")
      ->check(CLI::IsMember({"yaml", "json"}))
      ->default_str("yaml");
}

void addRulesFlags(CLI::App& command, Arguments& arguments) {
  command.add_option("ID", arguments.ruleId, "A rule to explain")->type_name("RULE");
  command.add_option("-o,--output", arguments.output, "The format")->check(CLI::IsMember({"text", "json"}));
  addOwnRulesFlag(command, arguments);
  command
      .add_option("--page", arguments.page, "Print rules, troubleshooting or troubleshooting/COMPONENT from the manual")
      ->type_name("PAGE");
}

void addCatalogShowFlags(CLI::App& command, Arguments& arguments) {
  command.add_option("--os", arguments.os, "The drivers for a system, such as ubuntu24.04 or rhel");
  command.add_option("--driver", arguments.driver, "The systems for a version or branch, such as 580.82.07 or 580");
  addCatalogFlag(command, arguments);
}

void addCatalogRenderFlags(CLI::App& command, Arguments& arguments) {
  addValuesFlags(command, arguments);
  command.add_option("--operator-version", arguments.operatorVersion, "The chart's release")
      ->type_name("V")
      ->required();
  addCatalogFlag(command, arguments);
}

void addCatalogRefreshFlags(CLI::App& command, Arguments& arguments) {
  addRegistryFlags(command, arguments);
  command.get_option("--registry")
      ->required()
      ->description("The registry to list; further hosts are allowed for its login");
  command.add_option("--repository", arguments.repository, "Its driver repository")->capture_default_str();
  command.add_option("-o,--output", arguments.outputFile, "The file to write; by default standard output")
      ->type_name("FILE");
}

void addCompletionFlags(CLI::App& command, Arguments& arguments) {
  command.add_option("SHELL", arguments.shell, "The shell")->check(CLI::IsMember({"bash", "zsh", "fish"}))->required();
}

void addHelpFlags(CLI::App& command, Arguments& arguments) {
  command.add_option("COMMAND", arguments.topic, "The command to describe")->type_name("COMMAND")->take_all();
  command.add_flag("--man", arguments.manual, "Print the manual page of all commands, as roff")->excludes("COMMAND");
}

}  // namespace preflight::cli
