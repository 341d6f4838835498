#pragma once

#include <memory>

#include "io/system/system.hpp"
#include "webhook/admission/verdict.hpp"

namespace preflight::serve {

// Every label value is one of our own constants, never text from a request. Safe to share between threads.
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
  // In Prometheus' text format. One caller at a time.
  std::string render(const rules::ClusterState& cluster, Clock::duration stateAge);

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace preflight::serve
