#include "rules/plan/plan.hpp"

#include "rules/chart/user_values.hpp"
#include "rules/plan/steps.hpp"
#include "rules/predict/issue_table.hpp"
#include "rules/predict/plugin_setup.hpp"
#include "rules/predict/support.hpp"
#include "rules/remedy/judgement.hpp"

namespace preflight::rules {
namespace {

// Much further back, a chart passes only because less is known of it.
constexpr std::size_t kMostReleasesTried = 3;

std::string nameOfRelease(const Version& release) {
  return "v" + release.str();
}

// Kubernetes or containerd would have to move first.
std::vector<Unsupported> obstaclesTo(const Version& release, const Context& context) {
  auto gaps = unsupportedAmong(context.targets(kValidator), context.catalog(), release);
  std::erase_if(gaps, [](const Unsupported& gap) { return !gap.outdated || gap.system; });
  return gaps;
}

bool allStand(const RuleIds& errors, const UpgradeConstraints& constraints) {
  return std::ranges::includes(constraints.standingErrors, errors);
}

class Planner {
 public:
  Planner(PlannedCluster planned, const PlanWish& wish)
      : planned_(std::move(planned)),
        wish_(wish),
        cluster_(planned_.stored.snapshot()),
        environment_{*planned_.configuration, *cluster_, planned_.now, planned_.images},
        asItIs_(environment_, cluster_->activePolicy(), Subject::ClusterPolicy) {}

  Plan run() {
    if (asItIs_.allNodes().empty()) throw std::invalid_argument("the cluster has no node to plan for");
    if (asItIs_.gpuNodes().empty())
      plan_.assumptions.emplace_back(
          cluster_->autoscales() ? "the chart's defaults suit the GPU nodes that the autoscaler will bring, of which "
                                   "nothing is known; describe them with --assume gpu=MODEL --assume os=SYSTEM"
                                 : "GPU nodes are yet to come, as no node shows a GPU; plan again when one has joined");
    for (const View plugin : otherPlugins(asItIs_)) {
      plan_.assumptions.push_back(
          fmt::format("you want the GPU Operator, which is all that plan is for, although {} already runs a device "
                      "plugin; remove that one once the operator's runs, or keep it and judge it with check and audit",
                      ObjectName::of(plugin).describe()));
    }
    if (!cluster_->objects(Kind::GpuCluster).empty())
      throw std::invalid_argument("the cluster has a GPUCluster, and plan knows only installs with a ClusterPolicy");
    if (wish_.to.known() && (wish_.to.count < 3 || !hasChartOfSeries(wish_.to))) {
      throw std::invalid_argument(fmt::format("the catalog has no chart v{}; it has v{} to {}", wish_.to.str(),
                                              catalog().chart().releases.front().str(),
                                              catalog().releases.back().name));
    }
    // An unknown rival would turn errors into warnings, and so pass for a cure.
    if (!cluster_->known(Kind::ClusterPolicy)) {
      plan_.assumptions.push_back("the operator is not installed, as " + cluster_->whyUnknown(Kind::ClusterPolicy));
    } else if (!cluster_->known(Kind::NvidiaDriver) && asItIs_.policy().usesDriverResource()) {
      plan_.assumptions.push_back("you have no NVIDIADriver of your own, as " +
                                  cluster_->whyUnknown(Kind::NvidiaDriver));
    }
    for (const Kind kind : {Kind::ClusterPolicy, Kind::NvidiaDriver, Kind::GpuCluster}) planned_.stored.markKnown(kind);
    if (asItIs_.object().present()) {
      planUpgrade();
    } else {
      planInstall();
    }
    return std::move(plan_);
  }

 private:
  const Catalog& catalog() const { return planned_.catalog(); }

  // A patch release that the catalog lacks is planned as the last one before it, as check judges it.
  bool hasChartOfSeries(const Version& release) const {
    const Version modelled = Chart(catalog(), release).version();
    return modelled <= release && seriesOf(modelled) == seriesOf(release);
  }

  std::string helmRelease() const {
    const auto name = labelsOf(asItIs_.object())["app.kubernetes.io/instance"].str();
    return std::string(name.empty() ? "gpu-operator" : name);
  }

  void planInstall() {
    // The command that creates and labels the namespace also serves if it exists.
    if (enforcesBaselineByDefault(asItIs_)) planned_.stored.markKnown(Kind::Namespace);
    given_ = base_.values = wish_.values;
    // The newest without an error, and of those the newest that NVIDIA supports here.
    std::vector<Version> releases;
    const Version& oldest = catalog().chart().releases.front();
    for (const auto* last = lastOfNextSeries(catalog(), oldest); last != nullptr;
         last = lastOfNextSeries(catalog(), last->version))
      releases.insert(releases.begin(), last->version);
    std::ranges::stable_partition(releases, [&](const Version& some) { return obstaclesTo(some, asItIs_).empty(); });
    releases.resize(std::min(releases.size(), kMostReleasesTried));
    if (wish_.to.known() || releases.empty())
      releases = {wish_.to.known() ? wish_.to : catalog().releases.back().version};
    const RuleIds unmended = rulesLeft(releases.front(), {}, Severity::Error);
    const auto sound = std::ranges::find_if(releases, [&](const Version& some) {
      if (some == releases.front()) return unmended.empty();
      // It is no cure that an older release makes the same fault less certain.
      const RuleIds left = rulesLeft(some, {}, Severity::Warning);
      return rulesLeft(some, {}, Severity::Error).empty() &&
             std::ranges::none_of(unmended, [&](const std::string& rule) { return left.contains(rule); });
    });
    const Version release = sound != releases.end() ? *sound : releases.front();
    takeStep({}, release, {});
    if (const Version& newest = catalog().releases.back().version; !wish_.to.known() && release != newest)
      noteWhyNot(newest, plan_.steps.back().notes);
  }

  Json valuesInUse(const Chart& chart) const {
    Json values = chart.valuesBehind(asItIs_.object());
    const View driver = cluster_->find(Kind::NvidiaDriver, "", "default");
    if (driver.present() && madeByChart(driver, Subject::NvidiaDriver, asItIs_.object())) {
      mergeValues(values, chart.valuesBehind(driver));
    } else if (asItIs_.policy().usesDriverResource() && cluster_->known(Kind::NvidiaDriver)) {
      slotAt(values, "driver.nvidiaDriverCRD.deployDefaultCR") = false;
    }
    for (const auto& [key, filledIn] : catalog().upgrades.crdDefaults) {
      if (View(values).at(key).str() == filledIn) eraseKey(values, key);
    }
    return values;
  }

  void planUpgrade() {
    Version at = planned_.configuration->operatorVersion;
    if (!at.known()) at = asItIs_.release().known ? asItIs_.release().stated : Version();
    if (!at.known()) throw std::invalid_argument("nothing shows which release runs; state it with --operator-version");
    if (wish_.to.known() && wish_.to < at)
      throw std::invalid_argument(fmt::format("v{} runs, and plan makes no downgrade; see helm rollback", at.str()));
    if (!hasChartOfSeries(at))
      throw std::invalid_argument(fmt::format("v{} runs, and the catalog has no chart of its series", at.str()));
    plan_.from = nameOfRelease(at);
    base_.values = valuesInUse(Chart(catalog(), at));
    const auto running = planned_.judge(at, base_.values);
    UpgradeConstraints constraints{running->rulesThatFire(Severity::Error), running->rulesThatFire(Severity::Warning),
                                   false, false};
    mergeValues(base_.values, wish_.values);
    given_ = base_.values;
    // In one upgrade with the release, the old operator would delete every driver pod at once.
    const bool wantsSwitch = View(base_.values).at(kDriverResourceKey).flag() && !asItIs_.policy().usesDriverResource();
    if (wantsSwitch) eraseKey(base_.values, kDriverResourceKey);

    const Version target = wish_.to.known() ? wish_.to : newestThatSuits(at);
    constraints.replaces = true;
    while (at < target) {
      const Version next = lastSoundPatch(at, target, constraints);
      if (!takeStep(std::exchange(at, next), next, constraints)) return;
    }
    // What was wrong before, and a change of values alone, come last.
    const bool broken = !plan_.steps.empty() && std::ranges::any_of(plan_.steps.back().findings, &Finding::isError);
    constraints.migrates = catalog().has(Trait::MigratesDrivers, at);
    constraints.replaces = constraints.migrates;
    if (wantsSwitch && constraints.migrates) slotAt(base_.values, kDriverResourceKey) = true;
    constraints.standingErrors.clear();
    if (plan_.steps.empty() || broken || (wantsSwitch && constraints.migrates)) takeStep(at, at, constraints);
    Strings& notes = plan_.steps.back().notes;
    if (wantsSwitch && !constraints.migrates)
      notes.push_back(
          fmt::format("{} is left off, as this release cannot take over running drivers", kDriverResourceKey));
    if (const auto* next = lastOfNextSeries(catalog(), at); next != nullptr && !wish_.to.known())
      noteWhyNot(next->version, notes);
  }

  Version newestThatSuits(const Version& running) const {
    Version newest = running;
    for (const auto& release : catalog().releases) {
      if (release.version > running &&
          (seriesOf(release.version) == seriesOf(running) || obstaclesTo(release.version, asItIs_).empty()))
        newest = release.version;
    }
    return newest;
  }

  Version lastSoundPatch(const Version& from, const Version& target, const UpgradeConstraints& constraints) const {
    const Version next = seriesOf(from) == seriesOf(target) ? target : lastOfNextSeries(catalog(), from)->version;
    const Version last = seriesOf(next) == seriesOf(target) ? target : next;
    if (last == wish_.to) return last;
    for (auto release = catalog().releases.rbegin(); release != catalog().releases.rend(); ++release) {
      const bool possible =
          release->version > from && release->version <= last && seriesOf(release->version) == seriesOf(last);
      if (possible &&
          (last == target || allStand(rulesLeft(release->version, constraints, Severity::Error), constraints)))
        return release->version;
    }
    return last;
  }

  void noteWhyNot(const Version& release, Strings& notes) const {
    Strings wanted;
    for (const auto& gap : obstaclesTo(release, asItIs_)) {
      if (!has(wanted, gap.wanted)) wanted.push_back(gap.wanted);
    }
    notes.push_back(fmt::format(
        "v{0} {1}; plan --to v{0} shows more", release.str(),
        wanted.empty() ? "has an error that no values fix" : "is supported only on " + join(wanted, " and ")));
  }

  // Those that still fire when a release is solved.
  RuleIds rulesLeft(const Version& release, const UpgradeConstraints& constraints, Severity severity) const {
    PlannedCluster planned = planned_;
    Solution solution = base_;
    if (!plan_.from.empty()) dropUnread(release, solution);
    solve(release, constraints, planned, solution);
    return planned.judge(release, solution.values)->rulesThatFire(severity);
  }

  // The settings that an older chart read, and this one does not.
  void dropUnread(const Version& release, Solution& solution) const {
    const Chart chart(catalog(), release);
    for (const auto& row : catalog().chart().fields) {
      if (row.key.empty() || !View(solution.values).at(row.key).present() || chart.reads(row.key)) continue;
      eraseKey(solution.values, row.key);
      solution.reasons.erase(row.key);
    }
  }

  // Without its selector, the chart's own NVIDIADriver would spread to every GPU node.
  void keepSelector(const Version& from, const Version& release) {
    constexpr std::string_view key = "driver.nvidiaDriverCRD.nodeSelector";
    const View values = base_.values;
    if (values.at(key).empty() || Chart(catalog(), release).reads(key) || !values.at(kDriverResourceKey).flag() ||
        !values.at("driver.nvidiaDriverCRD.deployDefaultCR").flag(true))
      return;
    Json objects = copyOf(values["extraObjects"]);
    objects.push_back(ownDriverFrom(planned_, from, base_.values));
    base_.set("extraObjects", std::move(objects), "the chart's own NVIDIADriver can no longer have a nodeSelector");
    base_.set("driver.nvidiaDriverCRD.deployDefaultCR", false, "the one in extraObjects takes its place");
  }

  // Puts the catalog's notes to the policy as it is before the step. Those with values set them.
  void applyNotes(const Version& from, const Version& release, PlanStep& step) {
    const auto cluster = planned_.stored.snapshot();
    const Environment before{.configuration = *planned_.configuration, .cluster = *cluster, .release = release};
    const Json stock = {{"spec", Json::object()}};
    const Context context(before, cluster->activePolicy().present() ? cluster->activePolicy() : View(stock),
                          Subject::ClusterPolicy);
    for (const auto& note : catalog().upgrades.notes) {
      const auto heldBefore = [&](const Conditions& group) {
        return group.front().fact == "release" && group.front().versions->contains(from);
      };
      const bool entering = from.known() && std::ranges::none_of(note.issue.when, heldBefore);
      Findings met;
      if ((entering || note.always) && (note.unlessSet.empty() || !View(step.values).at(note.unlessSet).present()))
        matchIssues(context, {note.issue}, note.issue.nodes.has_value(), met);
      if (met.empty()) continue;
      if (note.values.is_null()) {
        step.notes.push_back(met.front().message);
        continue;
      }
      const Json value = copyOf(View(note.values).at(note.unlessSet));
      step.set(note.unlessSet, value, met.front().message);
      if (!note.always) base_.set(note.unlessSet, value, met.front().message);
    }
  }

  // `from` is unknown for an install. Returns whether another step can follow.
  bool takeStep(const Version& from, const Version& release, const UpgradeConstraints& constraints) {
    if (from.known()) keepSelector(from, release);
    PlanStep& step = plan_.steps.emplace_back(PlanStep{base_, nameOfRelease(release)});
    applyNotes(from, release, step);
    if (from.known()) dropUnread(release, step);
    solve(release, constraints, planned_, step);

    const auto install = planned_.judge(release, step.values, {.skipped = &plan_.skipped});
    for (auto& findings : proveFixes(*install).findings) std::ranges::move(findings, std::back_inserter(step.findings));
    sortErrorsFirst(step.findings);
    step.fails = !allStand(install->rulesThatFire(Severity::Error), constraints);
    renderStep({*install, wish_, given_, from, planned_.ns, helmRelease(), plan_.steps.size(), asItIs_.object()}, step,
               plan_.assumptions);
    planned_.store(*install);
    return !step.fails;
  }

  PlannedCluster planned_;
  const PlanWish& wish_;
  std::shared_ptr<const ClusterState> cluster_;
  Environment environment_;
  Context asItIs_;
  Json given_;
  // What every step starts from, so that no pin outlives its cause.
  Solution base_;
  Plan plan_;
};

}  // namespace

Plan makePlan(PlannedCluster planned, const PlanWish& wish) {
  return Planner(std::move(planned), wish).run();
}

}  // namespace preflight::rules
