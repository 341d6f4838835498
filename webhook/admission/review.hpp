#pragma once

#include "rules/engine/finding.hpp"

namespace preflight::admission {

// The body is no AdmissionReview: HTTP 400.
class MalformedReview : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The request of an AdmissionReview, less what no rule reads. The body must outlive it.
class Review {
 public:
  explicit Review(std::string_view body);

  View request() const { return View(document_)["request"]; }
  View object() const { return request()["object"]; }
  bool isUpdate() const { return request()["operation"].str() == "UPDATE" && request()["oldObject"].isObject(); }
  // Deletions, subresources and mirror pods are admitted unread.
  bool needsJudging() const;

  // Only the old object's waivers and toolkit.env.
  View oldSummary() const { return request()["oldObject"]; }
  // All of it. This reads the body again, which a clean update never needs.
  View oldObject() const;

  // The stored HelmChartConfig of a HelmChart, or null if it has none. Empty until that has been asked.
  std::optional<Json> chartConfig;

 private:
  std::string_view body_;
  Json document_;
  mutable Json old_;
};

// Why findings that would be denied are not.
enum class Excuse { HelmJob, Unconfirmed };
inline const char* labelOf(Excuse excuse) {
  return excuse == Excuse::HelmJob ? "helm-job" : "unconfirmed";
}

struct Verdict {
  bool allowed() const { return blocking.empty(); }

  std::string denial;
  // RFC 6902, or null.
  Json patch;
  Strings warnings;
  // What was found, what was repaired, and what the denial rests on.
  rules::Findings findings;
  rules::Findings repairs;
  rules::Findings blocking;
  rules::Findings excused;
  Excuse excuse = Excuse::Unconfirmed;
  // A sentence, if the denial rests on anything that was not read just now.
  std::string stateAge;
};

// The AdmissionReview that answers a request. Every response is finished here.
std::string respond(const Review& review, const Verdict& verdict);

}  // namespace preflight::admission
