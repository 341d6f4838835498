#include "rules/engine/context.hpp"
#include "rules/predict/support.hpp"

namespace preflight::rules {
namespace {

// Both are unknown unless both are known.
std::pair<Version, Version> releaseChangeOf(const Context& context) {
  const View stored = context.oldObject().present() ? context.oldObject() : context.runningObject();
  const Version from = runningRelease(context.catalog(), context.environment().cluster, stored);
  // The webhook's own --operator-version says what runs, and not what comes.
  const Version to =
      context.behindApiServer() ? labelledRelease(context.catalog(), context.object()) : context.release().stated;
  return from.known() && to.known() ? std::pair(from, to) : std::pair<Version, Version>();
}

void findSkippedSeries(const Context& context, Findings& findings) {
  const auto [from, to] = releaseChangeOf(context);
  const OperatorRelease* next = from.known() ? lastOfNextSeries(context.catalog(), from) : nullptr;
  if (next == nullptr || seriesOf(to) <= seriesOf(next->version)) return;
  findings.push_back({
      .path = "metadata",
      .subject = to.str(),
      .message = fmt::format("v{} to v{} skips a series, and NVIDIA supports upgrades only to the next, {}", from.str(),
                             to.str(), next->name),
      .advice = fmt::format("upgrade to {} first; gpu-preflight plan --to v{} gives each step", next->name, to.str()),
  });
}

void findDowngrade(const Context& context, Findings& findings) {
  const auto [from, to] = releaseChangeOf(context);
  if (to >= from || (to.count < 3 && seriesOf(to) == seriesOf(from))) return;
  findings.push_back({
      .path = "metadata",
      .subject = to.str(),
      .message = fmt::format("v{} is a downgrade from v{}, which the cluster runs; the CRDs stay as they are, and the "
                             "operator's pods, with any driver that is not pinned, go back too",
                             to.str(), from.str()),
      .advice = fmt::format("keep the chart at v{}, unless you mean to roll back", from.str()),
  });
}

}  // namespace

Rule releaseSkipsSeries() {
  return {
      .id = "release-skips-series",
      .summary = "An upgrade jumps over a series of the operator",
      .severity = "warning",
      .details =
          "NVIDIA supports an upgrade within a series, such as 25.3, or to the next. The release that runs is "
          "read from the stored policy.",
      .symptoms = {"unknown field", "nil pointer evaluating interface"},
      .fix = "Take the steps that gpu-preflight plan gives.",
      .checks = {{{Subject::ClusterPolicy, Subject::GpuCluster}, findSkippedSeries}},
  };
}

Rule releaseDowngrade() {
  return {
      .id = "release-downgrade",
      .summary = "The chart is older than the one that runs",
      .severity = "warning",
      .details = "A rollback gets this warning too, and is never denied for it.",
      .symptoms = {"driver pods restart with an older version after a sync"},
      .fix = "Keep the chart's version, unless you mean to roll back.",
      .checks = {{{Subject::ClusterPolicy, Subject::GpuCluster}, findDowngrade}},
  };
}

}  // namespace preflight::rules
