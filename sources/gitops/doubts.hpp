#pragma once

#include "sources/gitops/staging.hpp"

namespace preflight::gitops {

// The install's values, with something that renders in place of each placeholder.
Json valuesToJudge(const Install& install, const rules::Chart& chart);

// The findings that rest on something unknown: those on an unknown field, and those that go away when an unknown
// value or version is given another.
class Doubts {
 public:
  Doubts(const Case& judged, const Staging& staging, const rules::Environment& environment);

  // Takes them out, or makes warnings of them.
  void amend(rules::Findings& findings) const;
  // The rules that were not heard, and why.
  std::set<rules::Skipped> skipped() const;

 private:
  struct Suspect {
    std::size_t document = 0;
    rules::Finding finding;
    std::string key;
    // Empty while it stands.
    std::string unknown;
    bool onlyDemoted = false;
    // Only the real chart has it, so the model cannot tell what it rests on.
    bool unmodelled = false;
  };

  std::string unknownBehind(const Suspect& suspect) const;
  // By the model, whatever made the objects. Nothing if these values alone do not render.
  std::optional<rules::Findings> findingsWith(Json values, const Version& release) const;
  void vary(Json values, const Version& release, const std::string& unknown, bool onlyDemotes = false);
  void varyKey(const std::string& key);
  void varyManifest(Suspect& suspect) const;

  const Case& case_;
  const Staging& staging_;
  const rules::Environment& environment_;
  std::vector<Suspect> suspects_;
};

}  // namespace preflight::gitops
