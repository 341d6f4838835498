#pragma once

#include "sources/kube/access.hpp"
#include "sources/kube/probe_run.hpp"
#include "sources/probe/pod_mode.hpp"
#include "sources/registry/client.hpp"
#include "webhook/serve/service.hpp"

namespace preflight::cli {

// The command line, parsed. Each command reads its own part.
struct Arguments {
  Strings clusterFiles;
  kube::KubeconfigChoice kubeconfig;
  bool live = false;
  std::string operatorNamespace;
  kube::ProbeRun probeRun;

  Strings ignored;
  std::string operatorVersion;
  std::string pluginVersion;
  std::string catalogFile;
  Strings rulesFiles;
  registry::Options registry;

  std::string output = "text";
  std::string failOn = "error";
  bool quiet = false;
  bool verbose = false;

  Strings paths;
  Strings valuesFiles;
  Strings setValues;
  Strings setStrings;
  Strings variables;
  Strings excluded;
  std::string chart;
  int commandTimeout = 20;
  bool fix = false;
  bool allowEmpty = false;

  Strings assumptions;
  std::string plannedVersion;

  bool allNamespaces = false;
  std::string podNamespace;
  std::string wait;
  std::string saveFile;
  // Unset for status, which also does without the pods that it may not list.
  bool readsLogs = true;
  bool eachNode = false;
  bool withPods = false;

  serve::Options serve;
  std::string injectedClass;
  probe::Options probe;

  std::string ruleId;
  std::string page;
  std::string os;
  std::string driver;
  std::string repository = "nvidia/driver";
  std::string outputFile;

  Strings topic;
  bool manual = false;
  std::string shell;
};

// Each gives the exit status, or throws UserError.
int serveCommand(const Arguments& arguments);
int checkCommand(const Arguments& arguments);
int planCommand(const Arguments& arguments);
int auditCommand(const Arguments& arguments);
int statusCommand(const Arguments& arguments);
int explainCommand(const Arguments& arguments);
int snapshotCommand(const Arguments& arguments);
int probeCommand(const Arguments& arguments);
int rulesCommand(const Arguments& arguments);
int catalogShowCommand(const Arguments& arguments);
int catalogRenderCommand(const Arguments& arguments);
int catalogRefreshCommand(const Arguments& arguments);

}  // namespace preflight::cli
