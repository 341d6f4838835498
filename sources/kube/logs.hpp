#pragma once

#include "rules/diagnosis/scene.hpp"
#include "sources/kube/api.hpp"

namespace preflight::kube {

// Reads the head and the tail of containers' logs, within a budget: one fault on 200 nodes has few logs worth reading.
class LogReader {
 public:
  explicit LogReader(Api& api) : api_(api) {}

  // Nothing if it cannot be had, or is not worth the request. Asking again gives the same answer.
  std::optional<std::string> read(const rules::LogName& name, const std::string& likeness);
  const auto& answers() const { return answers_; }

 private:
  std::optional<std::string> fetch(const rules::LogName& name, const char* tailLines, std::size_t bytes);

  Api& api_;
  std::map<rules::LogName, std::optional<std::string>> answers_;
  // By likeness, container and run.
  std::map<std::tuple<std::string, std::string, bool>, int> asked_;
  Clock::duration wasted_{};
};

}  // namespace preflight::kube
