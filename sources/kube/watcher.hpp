#pragma once

#include <atomic>
#include <random>

#include "sources/kube/api.hpp"
#include "sources/kube/claim_sieve.hpp"
#include "sources/kube/live_state.hpp"
#include "sources/kube/probe_pods.hpp"

namespace preflight::kube {

// Lists and watches one kind into the live state, from construction to destruction.
class Watcher {
 public:
  // A watch that is silent for `longestSilence` is opened again, in case it is dead. HostFacts come from `probes`.
  Watcher(Api& api, LiveState& state, rules::Kind kind, Clock::duration longestSilence, ProbePods probes = {});

  rules::Kind kind() const { return kind_; }
  // Whether it has listed once, or learnt that it cannot.
  bool synced() const { return synced_; }
  // Since the API server last confirmed this kind.
  Clock::duration age() const { return Clock::now() - lastContact_.load(); }

 private:
  void run(const std::stop_token& stop);
  // These give how long to wait before the next step.
  Clock::duration step(const std::stop_token& stop);
  Clock::duration afterRefusal(const ApiError& error);
  Clock::duration afterFailure(std::string_view cause);
  http::Call prepare(const std::stop_token& stop) const;
  // What of a listed object is to be stored; absent if nothing.
  View sift(View listed, Json& storage);
  void list(const std::stop_token& stop);
  // False if it ended at once without an event.
  bool watch(const std::stop_token& stop);
  void apply(View event);
  void forget(std::string_view why);

  Api& api_;
  LiveState& state_;
  const rules::Kind kind_;
  const Clock::duration longestSilence_;
  // Only for claims and their templates.
  std::optional<ClaimSieve> sieve_;
  // Only for HostFacts.
  const ProbePods probes_;
  ProbeSieve reports_;
  // Where the next watch starts; empty when a list is due.
  std::string version_;
  bool listed_ = false;
  Clock::duration backoff_{};
  Clock::time_point lastFailure_;
  std::minstd_rand random_{std::random_device()()};
  std::atomic<bool> synced_ = false;
  std::atomic<Clock::time_point> lastContact_ = Clock::now();
  std::jthread thread_;
};

}  // namespace preflight::kube
