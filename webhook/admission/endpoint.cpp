#include "webhook/admission/endpoint.hpp"

namespace preflight::admission {
namespace {

// One review, from its arrival to its answer.
class Exchange {
 public:
  Exchange(const Endpoint& endpoint, Phase phase, std::string_view body)
      : endpoint_(endpoint),
        phase_(phase),
        review_(body),
        inquiry_(endpoint.lookups),
        cluster_(endpoint.state.current()) {
    judge();
  }

  bool needsOutsideAnswers() const { return inquiry_.wantsMore() || absentClass() != nullptr; }

  void askOutside() {
    if (inquiry_.wantsMore()) {
      inquiry_.fetchWanted(arrived_ + registry::kLookupTime);
      judge();
    }
    // Our cache may lag behind a class that was created a moment ago.
    if (const auto* finding = absentClass();
        finding != nullptr &&
        !endpoint_.confirmsClassAbsent(rules::podTemplateOf(review_.object()).pod.at("spec.runtimeClassName").text()))
      judge({finding->rule});
  }

  http::Response answer() const {
    http::Response response{200, respond(review_, verdict_), "application/json"};
    if (endpoint_.onVerdict) endpoint_.onVerdict(phase_, review_, verdict_, Clock::now() - arrived_);
    return response;
  }

 private:
  void judge(const rules::RuleIds& waived = {}) {
    const rules::Environment environment{endpoint_.configuration, *cluster_, currentTime(), inquiry_.answers(), true};
    verdict_ = decide(phase_, review_, environment, endpoint_.policy, waived);
    // Only a denial reads the old object, whose images must then be asked about in the same round as the new one's.
    if (inquiry_.wantsMore() && review_.isUpdate())
      rules::evaluate(review_.oldObject(), environment, {.onItsOwn = true});
  }

  const rules::Finding* absentClass() const {
    const auto found = std::ranges::find(verdict_.blocking, "runtime-class-missing", &rules::Finding::rule);
    return endpoint_.confirmsClassAbsent && found != verdict_.blocking.end() ? &*found : nullptr;
  }

  const Endpoint& endpoint_;
  const Phase phase_;
  const Clock::time_point arrived_ = Clock::now();
  const Review review_;
  registry::Inquiry inquiry_;
  const kube::Snapshot cluster_;
  Verdict verdict_;
};

}  // namespace

http::Response Endpoint::handle(Phase phase, std::string_view body) const {
  try {
    const auto exchange = std::make_shared<Exchange>(*this, phase, body);
    if (!exchange->needsOutsideAnswers()) return exchange->answer();
    return {.later = [exchange] {
      exchange->askOutside();
      return exchange->answer();
    }};
  } catch (const MalformedReview& error) {
    return {400, fmt::format("gpu-preflight: {}\n", error.what())};
  }
}

}  // namespace preflight::admission
