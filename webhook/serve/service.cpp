#include "webhook/serve/service.hpp"

#include <unistd.h>

#include <csignal>
#include <deque>

#include "io/system/error.hpp"
#include "io/system/log.hpp"
#include "sources/kube/chart_config.hpp"
#include "sources/kube/watcher.hpp"
#include "webhook/admission/endpoint.hpp"
#include "webhook/serve/certificate_keeper.hpp"
#include "webhook/serve/drift.hpp"
#include "webhook/serve/gpu_watch.hpp"
#include "webhook/serve/notices.hpp"

namespace preflight::serve {
namespace {

using admission::Phase;

// Each waits for a registry. Waiting for the API server takes only a few, since reviews share what is read.
constexpr std::size_t kWaitingThreads = 32;
constexpr std::string_view kStuck = "a thread that answers reviews is stuck";
// In seconds, after the shutdown delay.
constexpr unsigned kLongestExit = 10;

void logFindings(std::string_view event, const admission::Review& review, const rules::Findings& findings,
                 Json fields = Json::object()) {
  if (findings.empty()) return;
  Strings ruleIds;
  for (const auto& finding : findings) ruleIds.push_back(finding.rule);
  const View request = review.request();
  const auto& object = findings.front().object;
  fields.update({{"uid", clip(request["uid"].str(), 64)},
                 {"operation", request["operation"].str()},
                 {"kind", object.kind},
                 {"namespace", object.ns},
                 {"name", object.name},
                 {"user", clip(request.at("userInfo.username").str())},
                 {"dryRun", request["dryRun"].flag()},
                 {"rules", ruleIds}});
  logInfo(event, fields);
}

void logVerdict(const admission::Review& review, const admission::Verdict& verdict) {
  logFindings("repaired", review, verdict.repairs);
  logFindings("denied", review, verdict.blocking);
  if (!verdict.excused.empty())
    logFindings("not denied", review, verdict.excused, {{"reason", labelOf(verdict.excuse)}});
}

// Members are destroyed last to first, so each thread stops before what it uses does.
class Service {
 public:
  Service(const Options& options, const rules::Configuration& configuration, rules::StateBuilder state, kube::Api* api,
          registry::Lookups* lookups)
      : options_(options),
        api_(api),
        metrics_(configuration.catalog.date),
        state_(std::move(state)),
        endpoint_{configuration, state_, options.policy, lookups} {
    endpoint_.onVerdict = [this](Phase phase, const admission::Review& review, const admission::Verdict& verdict,
                                 Clock::duration taken) {
      metrics_.countReview(phase, review.object(), verdict, taken);
      logVerdict(review, verdict);
      if (notices_) notices_->tell(review, verdict);
    };
    if (api != nullptr) {
      for (const auto kind : rules::kWatchedKinds)
        watchers_.emplace_back(*api, state_, kind, std::chrono::seconds(options.watchSilence));
      const kube::ProbePods probes{ownNamespace(), options.name};
      if (options.hostFacts)
        watchers_.emplace_back(*api, state_, rules::Kind::HostFacts, std::chrono::seconds(options.watchSilence),
                               probes);
      endpoint_.confirmer = &confirmer_.emplace(configuration, state_, kube::fetchFrom(*api, probes), [this] {
        return std::ranges::find(watchers_, rules::Kind::Node, &kube::Watcher::kind)->age();
      });
      endpoint_.readChartConfig = std::bind_front(kube::readChartConfig, std::ref(*api));
      if (options.events) notices_.emplace(*api);
    }
    http::Server& webhook = webhook_.emplace(webhookOptions());
    provideCertificate(webhook);
    if (!options.metricsListen.empty()) {
      probes_.emplace(
          http::ServerOptions{.listen = options.metricsListen,
                              .largestBody = 1024,
                              .mostConnections = 64,
                              .handler = [this](const http::Request& request) { return answerProbe(request, true); }});
    }
    drift_.emplace(configuration, state_, lookups, metrics_, options.events ? api : nullptr);
    gpus_.emplace(configuration, state_, metrics_, notices_ ? &*notices_ : nullptr,
                  std::chrono::seconds(options.missingGpusAfter));
    started_ = true;
    logInfo("listening", {{"address", webhook.address()},
                          {"metrics", probes_ ? probes_->address() : ""},
                          {"version", PREFLIGHT_VERSION},
                          {"catalog", formatDate(configuration.catalog.date)}});
    if (const auto warning = configuration.catalog.ageWarning(currentTime()); !warning.empty())
      logWarning("old catalog", {{"message", warning}});
  }
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;

  // The Service goes on sending us requests until it has noticed that we are not ready.
  void drain(Clock::duration delay) {
    logInfo("draining");
    draining_ = true;
    if (!webhook_) return;
    webhook_->beginDrain();
    std::this_thread::sleep_for(delay);
    webhook_->finish(std::chrono::seconds(5));
  }

 private:
  std::string ownNamespace() const {
    if (!options_.ns.empty()) return options_.ns;
    return api_ != nullptr && !api_->access().ns.empty() ? api_->access().ns : "gpu-preflight";
  }

  http::ServerOptions webhookOptions() {
    const auto clientAuthorities =
        options_.clientAuthoritiesFile.empty() ? "" : readSmallFile(options_.clientAuthoritiesFile);
    if (!options_.clientAuthoritiesFile.empty() && !certs::expiryOf(clientAuthorities)) {
      throw UserError(fmt::format("{}: holds no PEM certificate", options_.clientAuthoritiesFile));
    }
    return {.listen = options_.listen,
            .tls = true,
            .clientAuthorities = clientAuthorities,
            .threads = options_.threads > 0 ? options_.threads
                                            : std::clamp<std::size_t>(std::thread::hardware_concurrency(), 2, 4),
            .waitingThreads = endpoint_.lookups != nullptr ? kWaitingThreads : 4,
            .handler = [this](const http::Request& request) { return route(request); },
            .onRefusal = [this](unsigned status) { metrics_.countRefusal(status); }};
  }

  void provideCertificate(http::Server& webhook) {
    const UseCertificate use = [this, &webhook](const certs::KeyPair& pair) {
      webhook.useCertificate(pair);
      validFrom_ = certs::startOf(pair.certificate).value_or(Time());
      expiry_ = certs::expiryOf(pair.certificate).value_or(Time());
      metrics_.setCertificateExpiry(expiry_);
    };
    if (!options_.certificateFile.empty()) {
      certificateFiles_ = followCertificateFiles(options_.certificateFile, options_.keyFile, use);
      return;
    }
    const std::string ns = ownNamespace();
    Strings names{fmt::format("{}.{}.svc", options_.name, ns), "localhost", "127.0.0.1", "::1"};
    const auto address = http::Url::parse("https://" + webhook.address()).value_or(http::Url()).host;
    if (!has(names, address) && !isOneOf(address, {"", "::", "0.0.0.0"})) names.push_back(address);

    const certs::Schedule schedule{std::chrono::seconds(options_.authorityLifetime)};
    if (api_ != nullptr) {
      keeper_.emplace(AuthorityStore(*api_, ns, options_.name), schedule, names, use);
      return;
    }
    const auto authority = certs::makeAuthority(currentTime(), schedule.authorityLifetime);
    use(certs::issueServingPair(authority, names, currentTime(), schedule.authorityLifetime));
    writeStdout(authority.certificate);
  }

  http::Response route(const http::Request& request) {
    if (request.path != "/validate" && request.path != "/mutate") return answerProbe(request, false);
    http::Response response =
        request.method == "POST"
            ? endpoint_.handle(request.path == "/mutate" ? Phase::Mutate : Phase::Validate, request.body)
            : http::Response{405, "gpu-preflight: POST an AdmissionReview here\n"};
    if (response.status != 200) metrics_.countRefusal(response.status);
    return response;
  }

  std::string_view whyNotReady() const {
    if (!started_) return "starting";
    if (draining_) return "shutting down";
    if (stuck()) return kStuck;
    const Time now = keeper_ ? keeper_->serverTime() : currentTime();
    if ((keeper_ && !keeper_->ready()) || expiry_.load() <= now) return "no valid certificate yet; see the log";
    if (validFrom_.load() > now) return "the certificate is not yet valid; check the clock";
    // No denial needs claims or pools, so trouble with them must not keep us from the policies.
    const auto awaited = [](const kube::Watcher& watcher) {
      return !watcher.synced() && !rules::isOptionalKind(watcher.kind());
    };
    return std::ranges::any_of(watchers_, awaited) ? "the cluster state has not been read yet; see the log" : "";
  }

  bool stuck() const { return started_ && !webhook_->responsive(); }

  // Liveness does not depend on the API server: a restart would not bring that back.
  http::Response answerProbe(const http::Request& request, bool withMetrics) {
    if (request.path == "/healthz")
      return stuck() ? http::Response{503, fmt::format("{}\n", kStuck)} : http::Response{200, "ok\n"};
    if (request.path == "/readyz") {
      const auto why = whyNotReady();
      return why.empty() ? http::Response{200, "ok\n"} : http::Response{503, fmt::format("{}\n", why)};
    }
    if (request.path != "/metrics" || !withMetrics) return {404, "gpu-preflight: no such route\n"};
    Clock::duration age{};
    for (const auto& watcher : watchers_) {
      if (!rules::isOptionalKind(watcher.kind())) age = std::max(age, watcher.age());
    }
    return {200, metrics_.render(*state_.current(), age), "text/plain; version=0.0.4; charset=utf-8"};
  }

  const Options& options_;
  kube::Api* api_;
  std::atomic<bool> started_ = false;
  std::atomic<bool> draining_ = false;
  std::atomic<Time> validFrom_;
  std::atomic<Time> expiry_;
  Metrics metrics_;
  kube::LiveState state_;
  admission::Endpoint endpoint_;
  std::deque<kube::Watcher> watchers_;
  std::optional<admission::Confirmer> confirmer_;
  std::optional<Notices> notices_;
  std::optional<http::Server> webhook_;
  std::optional<CertificateKeeper> keeper_;
  std::jthread certificateFiles_;
  std::optional<http::Server> probes_;
  std::optional<DriftWatch> drift_;
  std::optional<GpuWatch> gpus_;
};

}  // namespace

void run(const Options& options, const rules::Configuration& configuration, rules::StateBuilder state, kube::Api* api,
         registry::Lookups* lookups) {
  // A log reader that goes away must not end the server.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  // Blocked before any thread exists, so that only sigwait receives them.
  sigset_t signals{};
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  {
    Service service(options, configuration, std::move(state), api, lookups);
    int received = 0;
    sigwait(&signals, &received);
    const unsigned delay = received == SIGTERM ? options.shutdownDelay : 0;
    // A stuck thread cannot be joined. The first process of a container gets no signal that it does not handle.
    std::ignore = std::signal(SIGALRM, [](int) { _exit(2); });
    alarm(delay + kLongestExit);
    service.drain(std::chrono::seconds(delay));
  }
  flushLog(std::chrono::seconds(1));
}

}  // namespace preflight::serve
