#pragma once

#include "rules/chart/render.hpp"
#include "rules/remedy/judgement.hpp"
#include "sources/gitops/discovery.hpp"

namespace preflight::gitops {

// What is to be judged together. The environment's cluster must have the manifests planned.
struct Case {
  // Null for manifests alone.
  const Install* install = nullptr;
  std::vector<const Manifest*> manifests;
  // The built-in model makes the chart's objects, or Helm has, or they are among the manifests.
  enum class Maker { Model, Helm, Nobody };
  Maker maker = Maker::Model;
  std::vector<Json> madeByHelm;
  // The values.yaml of the chart that Helm rendered.
  Json chartDefaults;
};

// The documents of a case, for one set of values and one release, in a cluster where the chart's objects are about
// to exist.
class Staging {
 public:
  Staging(const Case& staged, const rules::Environment& environment, Json values, const Version& release);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  struct Origin {
    // Null for what the chart makes, and for the values.
    const Manifest* manifest = nullptr;
    // Of a pod spec within another kind, its path there. Of an extra object, its key in the values.
    std::string path;
  };
  const std::vector<rules::Document>& documents() const { return documents_; }
  const Origin& originOf(std::size_t document) const { return origins_[document]; }
  const rules::Environment& environment() const { return environment_; }
  const rules::Rendering& rendering() const { return rendering_; }
  View values() const { return View(subject_)["values"]; }
  // The Helm key behind a finding; empty if there is none.
  std::string keyOf(std::size_t document, const rules::Finding& finding) const;

 private:
  void add(View object, rules::Subject subject, Origin origin);

  const Case& case_;
  rules::ClusterState cluster_;
  rules::Environment environment_;
  rules::Rendering rendering_;
  Json subject_;
  std::deque<Json> standIns_;
  std::vector<rules::Document> documents_;
  std::vector<Origin> origins_;
};

// Where a pod spec of another kind stands while it is judged as a Deployment's.
inline constexpr std::string_view kStandInPath = "spec.template.spec";

}  // namespace preflight::gitops
