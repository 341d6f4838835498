#include "rules/engine/doubts.hpp"

#include "rules/base/secrets.hpp"

namespace preflight::rules {
namespace {

bool sameItem(View given, View stored) {
  return given == stored || stored.str() == kWithheld ||
         (stored["value"].str() == kWithheld && given["name"] == stored["name"]);
}

// The stored version also has the CRD's defaults, which are never lists or parts of an image's name.
bool sameSettings(View given, View stored) {
  // A snapshot withholds only what no rule reads.
  if (stored.str() == kWithheld) return given.present();
  if (given.isArray() && stored.isArray()) return std::ranges::equal(given.items(), stored.items(), sameItem);
  if (!given.isObject() && !stored.isObject()) return given == stored || (given.empty() && stored.empty());
  const auto agrees = [&](const View::Member& entry) {
    return !entry.second.present() || sameSettings(entry.second, stored[entry.first]);
  };
  const auto wasDefaulted = [&](const View::Member& entry) {
    if (given[entry.first].present() || entry.second.empty()) return true;
    return entry.second.isObject() ? sameSettings({}, entry.second)
                                   : !entry.second.isArray() && !isOneOf(entry.first, {"repository", "version"}) &&
                                         !(entry.first.starts_with("use") && entry.second.flag());
  };
  return std::ranges::all_of(given.entries(), agrees) && std::ranges::all_of(stored.entries(), wasDefaulted);
}

bool runsTheseSettings(const Context& context) {
  const View given = context.object();
  const View stored = context.runningObject();
  if (!stored.present() || labelsOf(given)["helm.sh/chart"] != labelsOf(stored)["helm.sh/chart"]) return false;
  if (context.subject() != Subject::ClusterPolicy) return sameSettings(given["spec"], stored["spec"]);
  return std::ranges::all_of(
      std::array{"driver", "toolkit", "cdi", "operator", "hostPaths", "validator"},
      [&](const char* section) { return sameSettings(given["spec"][section], stored["spec"][section]); });
}

}  // namespace

void weighGuesses(const Context& context, Findings& findings) {
  std::map<std::string, std::size_t> failing;
  for (const auto& finding : findings) {
    if (finding.isError() && finding.nodes.guessedAmong > 0) failing[finding.path] += finding.nodes.count;
  }
  for (auto& finding : findings) {
    if (!finding.isError() || finding.nodes.guessedAmong == 0) continue;
    if (context.gpuNodesMayCome()) {
      finding.demote("no GPU node is known yet, and those to come may differ");
    } else if (failing[finding.path] < finding.nodes.guessedAmong) {
      finding.demote("no GPU node is known yet, and the GPUs may all be in other nodes");
    }
  }
}

void weighStandIns(const Check& check, const Context& context, Findings& findings) {
  const auto acts = [](const Finding& finding) {
    return finding.isError() || finding.strict || std::ranges::any_of(finding.candidates, &Candidate::unasked);
  };
  if (!context.behindApiServer() || !context.environment().cluster.nodes().anyStandIn() ||
      std::ranges::none_of(findings, acts))
    return;
  Environment ofRealNodes = context.environment();
  ofRealNodes.withoutStandIns = true;
  Findings certain;
  check.run(Context(ofRealNodes, context.object(), context.subject(), context.oldObject()), certain);
  for (auto& finding : findings) {
    if (!acts(finding)) continue;
    const auto same = std::ranges::find_if(certain, [&](const Finding& other) {
      return other.subject == finding.subject && other.path == finding.path && acts(other);
    });
    if (same != certain.end()) {
      finding = *same;
      continue;
    }
    finding.strict = false;
    finding.onlyAdvise();
    if (finding.isError()) finding.demote("it is about a pool that has no node yet");
  }
}

void weighReleases(const Check& check, const Context& context, Findings& findings) {
  if (context.release().known || context.subject() == Subject::DevicePlugin ||
      std::ranges::none_of(findings, &Finding::isError))
    return;
  Context other = context;
  for (const auto& version : context.catalog().distinctReleases) {
    other.assume(version);
    Findings theirs;
    check.run(other, theirs);
    weighGuesses(other, theirs);
    for (auto& finding : findings) {
      const auto agrees = [&](const Finding& their) { return their.isError() && their.path == finding.path; };
      if (finding.isError() && std::ranges::none_of(theirs, agrees))
        finding.demote("it depends on the operator release, which is unknown (state it with --operator-version)");
    }
  }
}

void believeWhatWorks(const Context& context, Findings& findings) {
  if (std::ranges::none_of(findings, &Finding::refutable)) return;
  const View spec = context.object()["spec"];
  const bool resource = context.subject() == Subject::NvidiaDriver;
  const auto wanted = (resource ? spec : spec["driver"])["version"].text();
  const bool stored = runsTheseSettings(context);
  std::erase_if(findings, [&](Finding& finding) {
    if (!finding.refutable) return false;
    // Driver pods are replaced one by one, so a node may still run the version before. Its label says which it runs.
    const bool ofDriver = finding.path == (resource ? "spec.version" : "spec.driver.version");
    const auto confirms = [&](const NodeProfile& node) {
      return ofDriver && node.driverVersion == wanted && !wanted.empty() && node.deployLabel(kDriver) == "true";
    };
    const NodeSet working = context.gpuNodes().among(finding.nodes.bits).where([&](const NodeProfile& node) {
      const bool otherDriver = ofDriver && !node.driverVersion.empty() && !isWithinPath(node.driverVersion, wanted);
      return node.allocatableGpu &&
             (stored ? !otherDriver
                     : confirms(node) && !spec.at("driver.usePrecompiled").flag() && !spec["usePrecompiled"].flag());
    });
    if (working.empty()) return false;
    if (finding.refutedByAnyNode && working.any(confirms)) return true;
    if (working.count() >= finding.nodes.count && (!finding.isError() || working.all(confirms))) return true;
    if (finding.isError())
      finding.demote(fmt::format("GPUs are on offer with these very settings, on {}", working.describe()));
    return false;
  });
}

}  // namespace preflight::rules
