#pragma once

#include <memory>

#include "io/system/system.hpp"
#include "rules/stack/node_state.hpp"
#include "webhook/admission/verdict.hpp"

namespace preflight::serve {

// Every label value is one of our own constants or the name of a Node, never text from a request. Safe to share between
// threads.
class Metrics {
 public:
  explicit Metrics(Time catalogDate);
  ~Metrics();
  Metrics(const Metrics&) = delete;
  Metrics& operator=(const Metrics&) = delete;

  void countReview(admission::Phase phase, View object, const admission::Verdict& verdict, Clock::duration taken);
  void countRefusal(unsigned status);
  void setCertificateExpiry(Time expiry);
  void setStoredFindings(const rules::Findings& findings);
  struct GpuNodes {
    std::map<rules::NodeState, std::size_t> byState;
    // By node, for those that lack some.
    std::map<std::string, std::int64_t> missing;
  };
  void setGpuNodes(const GpuNodes& nodes);
  // In Prometheus' text format. One caller at a time.
  std::string render(const rules::ClusterState& cluster, Clock::duration stateAge);

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace preflight::serve
