#pragma once

#include <condition_variable>
#include <thread>

#include "sources/kube/api.hpp"
#include "webhook/admission/review.hpp"

namespace preflight::serve {

Json warningEvent(std::string_view name, std::string_view reason, Json about, std::string_view message);

// Writes Events. A caller never waits for one, and cannot make it write more than two a second.
class Notices {
 public:
  explicit Notices(kube::Api& api);

  // Of each fault that was admitted from a Helm job, whose warnings end in a log that nobody reads.
  void tell(const admission::Review& review, const admission::Verdict& verdict);
  // False if too many are waiting.
  bool post(const std::string& name, std::string_view reason, Json about, std::string_view message);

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
