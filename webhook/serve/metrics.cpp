#include "webhook/serve/metrics.hpp"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>
#include <mutex>

#include "io/system/log.hpp"

namespace preflight::serve {
namespace {

double inSeconds(Clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

std::string kindLabel(View object) {
  const auto kind = object["kind"].str();
  const bool ours = isOneOf(kind, {"ClusterPolicy", "NVIDIADriver", "Pod", "Deployment", "StatefulSet", "DaemonSet",
                                   "Job", "CronJob", "HelmChart", "HelmRelease", "Application"});
  return std::string(ours ? kind : "other");
}

}  // namespace

struct Metrics::Families {
  template <typename Metric>
  prometheus::Family<Metric>& add(prometheus::detail::Builder<Metric> builder, std::string_view name,
                                  const std::string& help) {
    return builder.Name(fmt::format("gpu_preflight_{}", name)).Help(help).Register(registry);
  }

  // Finding a series by its labels is slow beside a pod's review, so each is found once.
  template <typename MakeLabels>
  void count(prometheus::Family<prometheus::Counter>& family, std::string key, const MakeLabels& makeLabels) {
    const std::lock_guard lock(seriesMutex);
    prometheus::Counter*& counter = series[std::move(key)];
    if (counter == nullptr) counter = &family.Add(makeLabels());
    counter->Increment();
  }

  std::mutex seriesMutex;
  std::map<std::string, prometheus::Counter*> series;
  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& reviews =
      add(prometheus::BuildCounter(), "reviews_total", "Admission reviews answered");
  prometheus::Family<prometheus::Counter>& findings =
      add(prometheus::BuildCounter(), "findings_total", "Findings raised or repaired in reviews");
  prometheus::Family<prometheus::Counter>& refusals =
      add(prometheus::BuildCounter(), "refused_requests_total", "Requests answered with an HTTP error");
  prometheus::Family<prometheus::Counter>& excused =
      add(prometheus::BuildCounter(), "not_denied_total", "Reviews with an error that was excused");
  prometheus::Counter& droppedLines =
      add(prometheus::BuildCounter(), "log_lines_dropped_total", "Log lines that were not read in time").Add({});
  prometheus::Family<prometheus::Gauge>& known =
      add(prometheus::BuildGauge(), "kind_known", "Whether rules can read this kind");
  prometheus::Family<prometheus::Gauge>& stored =
      add(prometheus::BuildGauge(), "stored_findings", "Findings on the stored policies now");
  prometheus::Family<prometheus::Gauge>& gpuNodes =
      add(prometheus::BuildGauge(), "gpu_nodes", "GPU nodes in this state");
  prometheus::Family<prometheus::Gauge>& missingGpus =
      add(prometheus::BuildGauge(), "node_missing_gpus", "GPUs that a node should offer and does not");
  prometheus::Histogram& latency =
      add(prometheus::BuildHistogram(), "review_duration_seconds", "Time from a whole request to its answer")
          .Add({},
               prometheus::Histogram::BucketBoundaries{0.0001, 0.00025, 0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5});
  prometheus::Gauge& age =
      add(prometheus::BuildGauge(), "cluster_state_age_seconds", "Time since the API server confirmed the stalest kind")
          .Add({});
  prometheus::Gauge& probed =
      add(prometheus::BuildGauge(), "probed_nodes", "Nodes whose host facts are believed").Add({});
  prometheus::Gauge& expiry =
      add(prometheus::BuildGauge(), "certificate_expiry_timestamp_seconds", "When the serving certificate expires")
          .Add({});
  prometheus::Gauge& catalogDate =
      add(prometheus::BuildGauge(), "catalog_date_timestamp_seconds", "The date of the catalog in use").Add({});
  // A finding that clears must read 0, not vanish, or its alert would linger.
  std::map<prometheus::Labels, double> storedCounts;
  std::map<std::string, prometheus::Gauge*> missingByNode;
};

Metrics::Metrics(Time catalogDate) : families_(std::make_unique<Families>()) {
  families_->catalogDate.Set(inSeconds(catalogDate.time_since_epoch()));
}

Metrics::~Metrics() = default;

void Metrics::countReview(admission::Phase phase, View object, const admission::Verdict& verdict,
                          Clock::duration taken) {
  const char* outcome = "allowed";
  if (!verdict.warnings.empty()) outcome = "warned";
  if (!verdict.repairs.empty()) outcome = "repaired";
  if (!verdict.allowed()) outcome = "denied";
  const std::string kind(kindLabel(object));
  const char* step = phase == admission::Phase::Mutate ? "mutate" : "validate";
  families_->count(families_->reviews, kind + step + outcome, [&] {
    return prometheus::Labels{{"kind", kind}, {"phase", step}, {"verdict", outcome}};
  });
  for (const auto& finding : verdict.repairs.empty() ? verdict.findings : verdict.repairs) {
    const std::string severity(toString(finding.severity));
    families_->count(families_->findings, finding.rule + " " + severity, [&] {
      return prometheus::Labels{{"rule", finding.rule}, {"severity", severity}};
    });
  }
  if (!verdict.excused.empty()) families_->excused.Add({{"reason", labelOf(verdict.excuse)}}).Increment();
  families_->latency.Observe(inSeconds(taken));
}

void Metrics::countRefusal(unsigned status) {
  families_->refusals.Add({{"code", std::to_string(status)}}).Increment();
}

void Metrics::setCertificateExpiry(Time expiry) {
  families_->expiry.Set(inSeconds(expiry.time_since_epoch()));
}

void Metrics::setStoredFindings(const rules::Findings& findings) {
  auto& counts = families_->storedCounts;
  for (auto& entry : counts) entry.second = 0;
  for (const auto& finding : findings)
    ++counts[{{"rule", finding.rule}, {"severity", std::string(toString(finding.severity))}}];
  for (const auto& [labels, count] : counts) families_->stored.Add(labels).Set(count);
}

void Metrics::setGpuNodes(const GpuNodes& nodes) {
  using enum rules::NodeState;
  for (const auto state : {Ready, MissingGpus, NotReady, Cordoned, Waived, Unknown}) {
    const auto count = nodes.byState.contains(state) ? nodes.byState.at(state) : 0;
    families_->gpuNodes.Add({{"state", std::string(toString(state))}}).Set(static_cast<double>(count));
  }
  std::erase_if(families_->missingByNode, [&](const auto& entry) {
    if (!nodes.missing.contains(entry.first)) families_->missingGpus.Remove(entry.second);
    return !nodes.missing.contains(entry.first);
  });
  for (const auto& [node, count] : nodes.missing) {
    prometheus::Gauge& gauge = families_->missingGpus.Add({{"node", node}});
    gauge.Set(static_cast<double>(count));
    families_->missingByNode[node] = &gauge;
  }
}

std::string Metrics::render(const rules::ClusterState& cluster, Clock::duration stateAge) {
  families_->droppedLines.Increment(static_cast<double>(droppedLogLines()) - families_->droppedLines.Value());
  families_->age.Set(inSeconds(stateAge));
  const auto isProbed = [](const rules::NodeProfile& node) { return node.host().probed; };
  families_->probed.Set(static_cast<double>(rules::NodeSet(cluster.nodes()).where(isProbed).count()));
  for (const auto kind : rules::kWatchedKinds)
    families_->known.Add({{"kind", std::string(rules::infoOf(kind).name)}}).Set(cluster.known(kind) ? 1 : 0);
  return prometheus::TextSerializer().Serialize(families_->registry.Collect());
}

}  // namespace preflight::serve
