#include "webhook/kube/exec_plugin.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "webhook/manifest/json_reader.hpp"
#include "webhook/system/error.hpp"

namespace preflight::kube {
namespace {

std::vector<char*> pointersTo(Strings& words) {
  std::vector<char*> pointers;
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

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
std::string pluginOutput(Strings command, Strings environment, bool interactive, std::string_view installHint) {
  std::array<int, 2> pipeEnds{};
  if (pipe2(pipeEnds.data(), O_CLOEXEC) != 0) throw UserError("cannot make a pipe for the credential plugin");
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pipeEnds[1], STDOUT_FILENO);
  if (!interactive) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, command.front().c_str(), &actions, nullptr, pointersTo(command).data(),
                                   pointersTo(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  close(pipeEnds[1]);

  std::string output;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; output.size() < (1U << 20U) && (size = read(pipeEnds[0], block.data(), block.size())) > 0;) {
    output.append(block.data(), static_cast<std::size_t>(size));
  }
  close(pipeEnds[0]);
  if (failure != 0) {
    throw UserError(fmt::format("cannot run the kubeconfig's credential plugin {}: {}. {}", command.front(),
                                std::generic_category().message(failure), trim(installHint)));
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0)
    throw UserError(fmt::format("the kubeconfig's credential plugin {} failed", command.front()));
  return output;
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
