#pragma once

#include <condition_variable>
#include <thread>

#include "sources/kube/api.hpp"
#include "webhook/admission/review.hpp"

namespace preflight::serve {

// Records an Event for each fault that was admitted from a Helm job, whose warnings end in a log that nobody reads.
// A review never waits for it, and no caller can make it write more than two a second.
class Notices {
 public:
  explicit Notices(kube::Api& api);

  void tell(const admission::Review& review, const admission::Verdict& verdict);

 private:
  void run(const std::stop_token& stop);

  kube::Api& api_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  // By name.
  std::map<std::string, Json> waiting_;
  std::jthread thread_;
};

}  // namespace preflight::serve
