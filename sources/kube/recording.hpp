#pragma once

#include "sources/kube/logs.hpp"
#include "sources/kube/survey.hpp"

namespace preflight::kube {

// All that an audit read, as a cluster file that gives the same findings elsewhere. It is a snapshot in JSON with
// statuses, pods, events, logs and the time.
class Recording {
 public:
  explicit Recording(const rules::Catalog& catalog) : catalog_(catalog) {}

  // An object that the observations took an interest in.
  void add(rules::Kind kind, View object);
  std::string finish(Survey survey, const rules::Observations& seen, const LogReader& logs, Time now) const;

 private:
  const rules::Catalog& catalog_;
  // As JSON text, which takes a tenth of the memory.
  std::map<rules::ObjectName, std::string> objects_;
};

bool isContainerLog(View document);
// Throws std::runtime_error if it is malformed, or of a later format.
void addContainerLog(View document, rules::Observations& seen);

}  // namespace preflight::kube
