#include "sources/kube/exec_plugin.hpp"

#include <unistd.h>

#include "io/system/error.hpp"
#include "io/system/process.hpp"
#include "sources/manifest/json_reader.hpp"

namespace preflight::kube {
namespace {

Strings pluginEnvironment(const Access& access, bool interactive) {
  const View exec = access.exec;
  Json request = {
      {"apiVersion", exec["apiVersion"].str()}, {"kind", "ExecCredential"}, {"spec", {{"interactive", interactive}}}};
  if (!access.clusterForExec.is_null()) request["spec"]["cluster"] = access.clusterForExec;

  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    variables.emplace(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
  }
  for (const View variable : exec["env"].items()) variables[variable["name"].text()] = variable["value"].text();
  variables["KUBERNETES_EXEC_INFO"] = dump(request);
  Strings environment;
  for (const auto& [name, value] : variables) environment.push_back(fmt::format("{}={}", name, value));
  return environment;
}

// The plugin keeps our standard error, and our standard input only if it may prompt.
std::string pluginOutput(const Strings& command, Strings environment, bool interactive, std::string_view installHint) {
  // A login may wait for someone to use a browser.
  constexpr std::chrono::minutes timeout(5);
  auto result = runProgram(
      command,
      {.timeout = timeout, .environment = std::move(environment), .keepsStdin = interactive, .keepsStderr = true});
  if (result.startError != 0) {
    throw UserError(fmt::format("cannot run the kubeconfig's credential plugin {}: {}. {}", command.front(),
                                std::generic_category().message(result.startError), trim(installHint)));
  }
  if (!result.succeeded)
    throw UserError(
        fmt::format("the kubeconfig's credential plugin {} {}", command.front(),
                    result.timedOut ? fmt::format("did not finish within {} minutes", timeout.count()) : "failed"));
  return std::move(result.output);
}

}  // namespace

PluginCredential runExecPlugin(const Access& access) {
  const View exec = access.exec;
  Strings command{exec["command"].text()};
  for (const View argument : exec["args"].items()) command.push_back(argument.text());
  const auto mode = exec["interactiveMode"].str();
  const bool interactive = mode != "Never" && isatty(STDIN_FILENO) != 0;
  if (mode == "Always" && !interactive) {
    throw UserError(fmt::format("the credential plugin {} needs a terminal on standard input", command.front()));
  }

  const Json reply = manifest::parseJsonOrNull(
      pluginOutput(command, pluginEnvironment(access, interactive), interactive, exec["installHint"].str()));
  const View status = View(reply)["status"];
  PluginCredential credential{status["token"].text(), status["clientCertificateData"].text(),
                              status["clientKeyData"].text(), parseTime(status["expirationTimestamp"].str())};
  if (credential.token.empty() && credential.certificate.empty()) {
    throw UserError(
        fmt::format("the credential plugin {} printed no ExecCredential with a token or certificate", command.front()));
  }
  return credential;
}

}  // namespace preflight::kube
