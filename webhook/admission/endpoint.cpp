#include "webhook/admission/endpoint.hpp"

#include "webhook/admission/messages.hpp"
#include "webhook/admission/release.hpp"

namespace preflight::admission {
namespace {

// For all the waiting of one review. The API server gives it five seconds.
constexpr std::chrono::milliseconds kReviewTime{3500};

// Such a review is judged on a thread of its own, or it would hold up the other connections of its event loop.
bool isCostly(const Review& review, std::size_t bytes) {
  constexpr std::size_t largePolicy = 64U << 10U;
  return isRelease(review.object()) ||
         (bytes > largePolicy && rules::subjectOf(review.object()) == rules::Subject::ClusterPolicy);
}

// One review, from its arrival to its answer.
class Exchange {
 public:
  Exchange(const Endpoint& endpoint, Phase phase, Review review, Clock::time_point arrived)
      : endpoint_(endpoint),
        phase_(phase),
        arrived_(arrived),
        review_(std::move(review)),
        inquiry_(endpoint.lookups),
        cluster_(endpoint.state.current()),
        verdict_(judge(*cluster_)) {}

  bool settlesAtOnce() {
    return !inquiry_.wantsMore() && !needsChartConfig() &&
           (!needsConfirming() || endpoint_.confirmer->repeats({review_, verdict_, cluster_}));
  }

  void askOutside() {
    const auto withAnswers = [this](const rules::ClusterState& cluster) {
      Verdict verdict = judge(cluster);
      if (!inquiry_.wantsMore()) return verdict;
      inquiry_.fetchWanted(arrived_ + registry::kLookupTime);
      return judge(cluster);
    };
    if (inquiry_.wantsMore()) {
      inquiry_.fetchWanted(arrived_ + registry::kLookupTime);
      verdict_ = judge(*cluster_);
    }
    if (needsChartConfig()) {
      review_.chartConfig = endpoint_.readChartConfig(review_.object(), arrived_ + kReviewTime);
      if (!review_.chartConfig) {
        verdict_.excused = std::exchange(verdict_.blocking, {});
      } else if (!review_.chartConfig->is_null()) {
        verdict_ = withAnswers(*cluster_);
      }
    }
    if (needsConfirming())
      endpoint_.confirmer->confirm({review_, verdict_, cluster_}, withAnswers, arrived_, arrived_ + kReviewTime);
  }

  http::Response answer() {
    putIntoWords(verdict_, review_, environmentOf(*cluster_));
    http::Response response{200, respond(review_, verdict_), "application/json"};
    if (endpoint_.onVerdict) endpoint_.onVerdict(phase_, review_, verdict_, Clock::now() - arrived_);
    return response;
  }

 private:
  rules::Environment environmentOf(const rules::ClusterState& cluster) {
    return {endpoint_.configuration, cluster, currentTime(), inquiry_.answers(), true};
  }

  Verdict judge(const rules::ClusterState& cluster) {
    const rules::Environment environment = environmentOf(cluster);
    Verdict verdict = decide(phase_, review_, environment, endpoint_.policy);
    // Only a denial reads the old object, whose images must then be asked about in the same round as the new one's.
    if (inquiry_.wantsMore() && review_.isUpdate())
      rules::evaluate(review_.oldObject(), environment, {.onItsOwn = true});
    return verdict;
  }

  // Its values override the HelmChart's own, and may be what makes those right.
  bool needsChartConfig() const {
    return endpoint_.readChartConfig && !verdict_.allowed() && startsHelmJob(review_.object());
  }

  bool needsConfirming() const { return endpoint_.confirmer != nullptr && !verdict_.allowed(); }

  const Endpoint& endpoint_;
  const Phase phase_;
  const Clock::time_point arrived_;
  Review review_;
  registry::Inquiry inquiry_;
  kube::Snapshot cluster_;
  Verdict verdict_;
};

}  // namespace

http::Response Endpoint::handle(Phase phase, std::string_view body) const {
  const auto arrived = Clock::now();
  try {
    if (Review review(body); !isCostly(review, body.size())) {
      if (Exchange exchange(*this, phase, std::move(review), arrived); exchange.settlesAtOnce())
        return exchange.answer();
    }
  } catch (const MalformedReview& error) {
    return {400, fmt::format("gpu-preflight: {}\n", error.what())};
  }
  // It starts afresh, so that a queue of reviews holds only their bodies, which the server bounds.
  return {.later = [this, phase, body, arrived] {
    Exchange exchange(*this, phase, Review(body), arrived);
    exchange.askOutside();
    return exchange.answer();
  }};
}

}  // namespace preflight::admission
