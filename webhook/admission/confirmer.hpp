#pragma once

#include "rules/engine/context.hpp"
#include "sources/kube/rereader.hpp"
#include "webhook/admission/review.hpp"

namespace preflight::admission {

// A watch may lag, so a denial stands only once the objects that it depends on have been read again.
// Safe to share between threads.
class Confirmer {
 public:
  // `nodesAge` tells how long ago the watch of Nodes was last heard from.
  Confirmer(const rules::Configuration& configuration, kube::LiveState& state, kube::Fetch fetch,
            std::function<Clock::duration()> nodesAge);

  // A denial, and the snapshot that it was judged on.
  struct Case {
    const Review& review;
    Verdict& verdict;
    kube::Snapshot& cluster;
  };
  using Judge = std::function<Verdict(const rules::ClusterState&)>;

  // Never waits. True if reads are being rationed and this very denial was confirmed within the last second.
  bool repeats(const Case& denial);
  // Judges again on what it reads, and excuses what it could not confirm by the deadline.
  void confirm(const Case& denial, const Judge& judge, Clock::time_point arrived, Clock::time_point deadline);

 private:
  kube::Targets groundsOf(const rules::Finding& finding, const Case& denial) const;
  void excuseUnconfirmed(const Case& denial, const Judge& judge, const kube::Targets& read) const;
  std::string ageOfOtherNodes(const Case& denial) const;

  const rules::Configuration& configuration_;
  const kube::Snapshot nothingKnown_;
  const std::function<Clock::duration()> nodesAge_;
  kube::Rereader rereader_;
  std::mutex mutex_;
  // When the grounds of each recent denial were read, by its fingerprint.
  std::map<std::string, Clock::time_point> confirmed_;
};

}  // namespace preflight::admission
