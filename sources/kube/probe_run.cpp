#include "sources/kube/probe_run.hpp"

#include <csignal>
#include <deque>
#include <random>

#include "io/system/error.hpp"
#include "rules/cluster/node_set.hpp"
#include "sources/kube/probe_pods.hpp"

namespace preflight::kube {
namespace {

constexpr std::size_t kMostProbePods = 64;
constexpr std::chrono::milliseconds kProbePoll{300};
constexpr std::array kInterruptions{SIGINT, SIGTERM, SIGHUP};

volatile std::sig_atomic_t interruption = 0;

// Holds those signals back while it lives, and then lets the one that came take its course.
class DeferredSignals {
 public:
  DeferredSignals() {
    for (const int number : kInterruptions) {
      before_[number] = std::signal(number, [](int received) { interruption = received; });
      // Under nohup, a hang-up is no interruption.
      if (number == SIGHUP && before_[number] == SIG_IGN) std::ignore = std::signal(number, SIG_IGN);
    }
  }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals() {
    for (const auto& [number, handler] : before_) std::ignore = std::signal(number, handler);
    if (interruption != 0) std::ignore = std::raise(interruption);
  }

 private:
  std::map<int, void (*)(int)> before_;
};

// Found by way of its webhook configuration: a Deployment with the right labels is anyone's to make.
Json installedDeployment(Api& api) {
  Json service;
  try {
    http::Call call = api.prepare("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations");
    call.url.with("labelSelector", "app.kubernetes.io/name=gpu-preflight");
    api.list(call, [&](View configuration) {
      for (const View webhook : configuration["webhooks"].items()) service = copyOf(webhook.at("clientConfig.service"));
    });
    if (service.is_null()) return nullptr;
    return api.get(
        api.prepare(fmt::format("{}/{}", collectionPath(rules::Kind::Deployment, View(service)["namespace"].str()),
                                View(service)["name"].str())));
  } catch (const ApiError& error) {
    if (error.status() != 403) throw;
    return nullptr;
  }
}

// As harmless as the pods of the chart's DaemonSet, which a test holds it to.
Json probePod(Api& api, const ProbeRun& run, std::chrono::seconds timeout) {
  Json pod = Json::parse(R"({"apiVersion": "v1", "kind": "Pod",
    "metadata": {"labels": {"app.kubernetes.io/name": "gpu-preflight-probe"}},
    "spec": {
      "restartPolicy": "Never", "automountServiceAccountToken": false, "enableServiceLinks": false,
      "tolerations": [{"operator": "Exists"}],
      "securityContext": {"seccompProfile": {"type": "RuntimeDefault"}},
      "containers": [{
        "name": "probe", "args": ["probe", "--root=/host", "--termination-log=/dev/termination-log"],
        "resources": {"requests": {"cpu": "1m", "memory": "16Mi"}, "limits": {"memory": "96Mi"}},
        "securityContext": {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true,
                            "capabilities": {"drop": ["ALL"]}},
        "volumeMounts": [{"name": "host", "mountPath": "/host", "readOnly": true}]}],
      "volumes": [{"name": "host", "hostPath": {"path": "/", "type": "Directory"}}]}})");
  Json& spec = pod["spec"];
  const int user = run.asRoot ? 0 : 65532;
  spec["securityContext"].update({{"runAsUser", user}, {"runAsGroup", user}, {"runAsNonRoot", !run.asRoot}});
  spec["activeDeadlineSeconds"] = timeout.count();

  const Json deployment = installedDeployment(api);
  const View installed = View(deployment).at("spec.template.spec");
  std::string ns = run.ns.empty() ? std::string(rules::namespaceOf(deployment)) : run.ns;
  if (ns.empty()) ns = api.access().ns.empty() ? "default" : api.access().ns;
  pod["metadata"]["namespace"] = ns;
  if (ns == rules::namespaceOf(deployment)) spec["imagePullSecrets"] = copyOf(installed["imagePullSecrets"]);
  const View webhook = installed["containers"].named("webhook");
  if (run.image.empty() && !webhook.present()) {
    throw UserError(
        "--probe needs gpu-preflight's image, and this login sees no installed chart that names one; give "
        "it with --probe-image, or run gpu-preflight probe on each node and give the output with --cluster");
  }
  spec["containers"][0]["image"] = run.image.empty() ? webhook["image"].text() : run.image;
  spec["containers"][0]["imagePullPolicy"] = run.image.empty() ? webhook["imagePullPolicy"].text() : "IfNotPresent";
  return pod;
}

// Why a pod will bring no facts; empty while it may.
std::string failureOf(View pod) {
  const View state = pod.at("status.containerStatuses").named(kProbeContainer)["state"];
  const auto waiting = state.at("waiting.reason").str();
  if (contains(waiting, "Err") || isOneOf(waiting, {"ImagePullBackOff", "InvalidImageName"}))
    return fmt::format("its pod is in {}: {}", waiting, clip(state.at("waiting.message").str()));
  if (const View end = state["terminated"]; end.present()) {
    return fmt::format("its pod ended with status {} and no facts; is the image of a gpu-preflight that has probe?",
                       end["exitCode"].text());
  }
  return pod.at("status.phase").str() == "Failed" ? "its pod failed: " + clip(pod.at("status.message").str()) : "";
}

class Probing {
 public:
  Probing(Api& api, Json pod, std::chrono::seconds timeout, const ProbeListener& listener)
      : api_(api),
        pod_(std::move(pod)),
        path_(collectionPath(rules::Kind::Pod, rules::namespaceOf(pod_))),
        run_(fmt::format("{:08x}", std::random_device()())),
        timeout_(timeout),
        listener_(listener) {
    pod_["metadata"]["labels"]["gpu-preflight/probe-run"] = run_;
  }
  Probing(const Probing&) = delete;
  Probing& operator=(const Probing&) = delete;
  ~Probing() {
    while (!flying_.empty()) remove(flying_.begin()->first);
  }

  void run(std::deque<std::string> nodes) {
    const std::size_t all = nodes.size();
    while ((!nodes.empty() || !flying_.empty()) && interruption == 0) {
      for (; !nodes.empty() && flying_.size() < kMostProbePods && interruption == 0; nodes.pop_front())
        create(fmt::format("gpu-preflight-probe-{}-{}", run_, all - nodes.size()), nodes.front());
      sleepFor(kProbePoll, {});
      collect();
      listener_.onProgress(all - nodes.size() - flying_.size(), all);
    }
  }

  std::map<std::string, Json> reports;
  std::map<std::string, rules::AffectedNodes> failures;

 private:
  struct Flight {
    std::string node;
    Clock::time_point deadline;
  };

  void create(const std::string& name, const std::string& node) {
    Json pod = pod_;
    pod["metadata"]["name"] = name;
    pod["spec"]["nodeName"] = node;
    pod["spec"]["containers"][0]["args"].push_back("--node=" + node);
    // Noted first: a request that fails on the way back may still have made it.
    flying_[name] = {node, Clock::now() + timeout_};
    const http::Reply reply = api_.write("POST", path_, "application/json", pod, {});
    if (reply.status == 201) return;
    if (reply.status < 500) flying_.erase(name);
    throw UserError(
        fmt::format("cannot create a probe pod: {}. The namespace must let this login create, list and "
                    "delete pods that mount the host; --probe-namespace names another",
                    ApiError(reply).what()));
  }

  void collect() {
    http::Call call = api_.prepare(path_);
    call.url.with("labelSelector", "gpu-preflight/probe-run=" + run_);
    Strings over;
    api_.list(call, [&](View pod) {
      const auto flight = flying_.find(std::string(rules::nameOf(pod)));
      if (flight == flying_.end()) return;
      Json report = reportOf(pod);
      const auto failure = report.is_null() ? failureOf(pod) : "";
      if (report.is_null() && failure.empty()) return;
      over.push_back(flight->first);
      if (!failure.empty()) return failures[failure].add({{flight->second.node}, 1});
      reports[flight->second.node] = std::move(report);
    });
    for (const auto& [name, flight] : flying_) {
      if (has(over, name) || Clock::now() < flight.deadline) continue;
      over.push_back(name);
      failures["its pod did not finish within --probe-timeout"].add({{flight.node}, 1});
    }
    for (const auto& name : over) remove(name);
  }

  void remove(std::string name) {
    flying_.erase(name);
    if (removalFailed_) return;
    try {
      const auto reply =
          api_.write("DELETE", fmt::format("{}/{}", path_, name), "application/json", {{"gracePeriodSeconds", 0}}, {});
      if (reply.status >= 300 && reply.status != 404) throw ApiError(reply);
    } catch (const std::exception& error) {
      // Each further try might take as long to fail.
      removalFailed_ = dynamic_cast<const ApiError*>(&error) == nullptr;
      listener_.onNote(
          fmt::format("a probe pod is left ({}); run {}", error.what(),
                      shellCommand({"kubectl", "delete", "pod", "-n", std::string(rules::namespaceOf(pod_)), "-l",
                                    "gpu-preflight/probe-run=" + run_})));
    }
  }

  Api& api_;
  Json pod_;
  const std::string path_;
  const std::string run_;
  const std::chrono::seconds timeout_;
  const ProbeListener& listener_;
  // By the pod's name.
  std::map<std::string, Flight> flying_;
  bool removalFailed_ = false;
};

// Once NFD has looked at a node, its labels say whether the operator will go there.
std::deque<std::string> nodesWorthProbing(Api& api, const rules::Catalog& catalog, const ProbeListener& listener) {
  std::deque<std::string> nodes;
  rules::AffectedNodes down;
  api.list(api.prepare(collectionPath(rules::Kind::Node)), [&](View node) {
    const auto profile = rules::NodeProfile::of(node, catalog);
    if (!profile.isLinux || (profile.scannedByNfd && !profile.gpu)) return;
    const auto isSilent = [](View condition) {
      return condition["type"].str() == "Ready" && condition["status"].str() == "Unknown";
    };
    const std::string name(rules::nameOf(node));
    std::ranges::any_of(node.at("status.conditions").items(), isSilent) ? down.add({{name}, 1}) : nodes.push_back(name);
  });
  if (down.count > 0)
    listener.onNote(fmt::format("no host facts for {}: its kubelet does not report", down.describe()));
  return nodes;
}

}  // namespace

std::vector<Json> probeNodes(Api& api, const rules::Catalog& catalog, const ProbeRun& run,
                             const ProbeListener& listener) {
  const auto timeout = std::max(parseDuration(run.timeout).value_or(std::chrono::seconds(0)), std::chrono::seconds(1));
  Json pod = probePod(api, run, timeout);
  auto nodes = nodesWorthProbing(api, catalog, listener);
  if (nodes.empty()) return {};
  listener.onNote(fmt::format("probing {} with {}, in namespace {}", counted(nodes.size(), "node"),
                              View(pod["spec"]["containers"][0])["image"].str(), rules::namespaceOf(pod)));
  const DeferredSignals deferred;
  Probing probing(api, std::move(pod), timeout, listener);
  probing.run(std::move(nodes));
  if (interruption != 0) throw UserError("interrupted");

  Strings failures;
  for (const auto& [why, failed] : probing.failures)
    failures.push_back(fmt::format("no host facts for {}: {}", failed.describe(), why));
  if (probing.reports.empty()) throw UserError(failures.front());
  for (const auto& failure : failures) listener.onNote(failure);
  std::vector<Json> documents;
  documents.reserve(probing.reports.size());
  for (auto& [node, report] : probing.reports) documents.push_back(std::move(report));
  return documents;
}

}  // namespace preflight::kube
