#include "rules/diagnosis/operand_pods.hpp"

namespace preflight::rules {
namespace {

using std::chrono::minutes;
using std::chrono::seconds;

// For a container that no row gives a limit; to pull an image, or to end; and for the longest start of all, the
// driver's.
constexpr minutes kUsualStart{5};
constexpr minutes kSlowStep{15};
constexpr minutes kWholeStart{25};
// What failed for want of an operand takes this long to notice it, and a crash's back-off up to this long.
constexpr seconds kNoticing{45};
constexpr minutes kLongestBackOff{6};
// The scheduler and the kubelet retry, and often succeed.
constexpr minutes kSettingUp{2};

// The operands that a pod needs at its present container.
struct Needs {
  bool unmet = false;
  // The Ready pods among them, and when the last of them came through.
  std::vector<const ObservedPod*> met;
  Moment metAt;
  // One that its container waits for by name, and that has no pod.
  const OperandRow* missing = nullptr;
};

class PodJudge {
 public:
  PodJudge(Scene& scene, const std::string& node) : scene_(scene), node_(node) {
    const auto& all = scene.operandPods(node);
    const auto someReady = [&](const OperandRow* operand) {
      return std::ranges::any_of(all, [&](const auto* pod) { return pod->operand == operand && pod->ready; });
    };
    std::ranges::copy_if(all, std::back_inserter(result_.pods), [&](const ObservedPod* pod) {
      if (pod->deleted) return scene.older(pod->deleted, kSlowStep);
      // Failed pods and test pods stay behind after a later attempt has succeeded.
      if (!pod->operand->partOf.empty()) return !someReady(scene.model.operand(pod->operand->partOf));
      return pod->failure.empty() || !someReady(pod->operand);
    });
  }

  OperandPods run() {
    for (const auto* pod : result_.pods) {
      const OperandRow* link = pod->operand->partOf.empty() ? pod->operand : scene_.model.operand(pod->operand->partOf);
      const LinkState state = stateOf(*pod);
      // A test pod that has completed does not make up for a validator that is missing.
      if (link == pod->operand || state != LinkState::Ready)
        result_.states[link] = std::max(result_.states[link], state);
    }
    // A lost marker is only a guess, so any failure that shows is the better explanation.
    if (result_.faults.empty() && lostMarker_) result_.faults.push_back(std::move(*lostMarker_));
    for (auto& fault : result_.faults) addPodsThatFailAlike(fault);
    return std::move(result_);
  }

 private:
  const ContainerRow& rowOf(const ObservedPod& pod, const ContainerState* container) const {
    return scene_.model.container(pod.operand->name, container != nullptr ? container->name : "");
  }

  void addNeed(std::string_view need, bool byName, Needs& needs) const {
    const auto slash = need.find('/');
    const OperandRow* operand = scene_.model.operand(need.substr(0, slash));
    const auto step = slash == std::string_view::npos ? "" : need.substr(slash + 1);
    if (byName && operand->partOf.empty() && needs.missing == nullptr && result_.podOf(operand) == nullptr &&
        !operand->label.empty())
      needs.missing = operand;
    for (const auto* pod : result_.pods) {
      if (pod->operand != operand) continue;
      const auto at = std::ranges::find(pod->containers, step, &ContainerState::name);
      const bool passed = at != pod->containers.end() && at->passed();
      needs.unmet = needs.unmet || !(pod->ready || passed);
      needs.metAt = std::max(needs.metAt, passed && at->ended ? at->ended->at : pod->readyChanged);
      if (pod->ready && !has(needs.met, pod)) needs.met.push_back(pod);
    }
  }

  Needs needsOf(const ObservedPod& pod, const ContainerRow& row) const {
    Needs needs;
    for (const auto& need : row.waitsFor) addNeed(need, true, needs);
    for (const auto& need : pod.operand->after) addNeed(need, false, needs);
    return needs;
  }

  // When the clock of its present container started. Unknown if the pod gives no time.
  Moment clockOf(const ObservedPod& pod, const ContainerState* container, const Needs& needs) const {
    Moment since = std::max(pod.started, pod.readyChanged);
    for (const auto& other : pod.containers) {
      if (other.init && other.passed() && other.ended) since = std::max(since, other.ended->at);
    }
    // Its own restarts do not set the clock back, but a reboot does.
    if (container != nullptr && (!container->last || container->last->reason == "Unknown"))
      since = std::max(since, container->startedAt);
    const auto node = scene_.seen.nodes.find(pod.node);
    if (!since) return since;
    return std::max({since, needs.metAt, node != scene_.seen.nodes.end() ? node->second.readyChanged : Moment()});
  }

  // In a move to NVIDIADrivers, each new driver pod is Pending until the upgrade takes the old one off its node.
  bool waitsForOldDriver(const ObservedPod& pod) const {
    const auto isOld = [&](const ObservedPod* other) {
      return other->operand == pod.operand && other->unschedulable.empty();
    };
    return pod.operand->label == kDriver && !pod.unschedulable.empty() && std::ranges::any_of(result_.pods, isOld);
  }

  LinkState stateOfNewDriver(const ObservedPod& pod) {
    const Node* node = scene_.context.node(node_);
    const auto upgrade = node != nullptr ? node->label("nvidia.com/gpu-driver-upgrade-state").value_or("") : "";
    // The operator queues every node within seconds, and then takes them one by one.
    if (!isOneOf(upgrade, {"", "upgrade-done"}) ||
        !scene_.older(pod.created, upgrade.empty() ? kWholeStart : kUsualStart))
      return LinkState::Starting;
    result_.faults.push_back(
        {.rule = kNodeChangeStuck,
         .subject = "move",
         .operand = pod.operand,
         .node = node_,
         .object = pod.name,
         .what =
             "the move to NVIDIADrivers has stalled on {nodes}, where the new driver pod waits for the old one to go",
         .cause = upgrade.empty()
                      ? "automatic upgrades are off, so nothing removes the old driver pod"
                      : "the operator has not queued these nodes for the upgrade, and still labels them upgrade-done",
         .advice = upgrade.empty() ? "drain each node in turn, and delete its old driver pod"
                                   : "restart the operator, which then replaces the drivers and evicts GPU pods node "
                                     "by node: kubectl rollout restart deployment -n {namespace} gpu-operator"});
    return LinkState::Failing;
  }

  LinkState stateOf(const ObservedPod& pod) {
    if (pod.deleted) return fail(pod, nullptr, fmt::format("has been terminating for {}", scene_.age(pod.deleted)));
    if (!pod.ready && scene_.beingReplaced.contains(&pod)) return LinkState::Starting;
    if (pod.ready) {
      const ContainerState* flapping = flappingContainer(scene_, pod);
      return flapping != nullptr ? fail(pod, flapping, "is Ready only between crashes") : LinkState::Ready;
    }
    if (waitsForOldDriver(pod)) return stateOfNewDriver(pod);
    const ContainerState* container = currentContainer(pod);
    const ContainerRow& row = rowOf(pod, container);
    const Needs needs = needsOf(pod, row);
    const Trouble trouble = troubleOf(scene_, pod, needs.metAt);
    const Moment since = clockOf(pod, container, needs);
    const auto within = [&](seconds limit) { return since && !scene_.older(since, limit); };
    if (trouble == Trouble::CannotBegin)
      return within(kSettingUp) && !glanceAt(scene_, pod).firm ? LinkState::Starting : fail(pod, container, "fails");
    if (needs.unmet) return LinkState::Waiting;
    if (needs.metAt && !scene_.older(needs.metAt, kNoticing)) return LinkState::Starting;

    const bool begun = container != nullptr && container->hasRun();
    const minutes limit = !begun ? kSlowStep : (row.minutes > 0 ? minutes(row.minutes) : kUsualStart);
    if (trouble == Trouble::None) return stateOfQuiet(pod, container, needs, since, limit);

    Fault fault = examine(scene_, pod, container, kOperandFailing);
    const KnownFailure* known = fault.reading.known;
    const OperandRow* toolkit = scene_.model.operand("toolkit");
    if (known != nullptr && known->afterToolkit && result_.podOf(toolkit) == nullptr && expects(*toolkit))
      return scene_.older(since, kSettingUp) ? orphan(pod, container, toolkit, std::move(fault)) : LinkState::Starting;
    const bool crashedForWant = trouble == Trouble::Crashes && container != nullptr && container->last &&
                                container->last->at && needs.metAt && *container->last->at < *needs.metAt + kNoticing;
    if (crashedForWant && !scene_.older(needs.metAt, kLongestBackOff)) return LinkState::Starting;
    if (!fault.reading.firm && within(trouble == Trouble::NotSetUp ? kSettingUp : limit)) {
      const bool normal = trouble == Trouble::NotSetUp || !needs.met.empty() || (known != nullptr && known->transient);
      // One exit may have been bad luck, if it runs again.
      if (normal || (container != nullptr && container->running && container->restarts < 2)) return LinkState::Starting;
    }
    return fail(pod, container, "fails", std::move(fault), needs);
  }

  // It shows no trouble, so only time and its log can tell.
  LinkState stateOfQuiet(const ObservedPod& pod, const ContainerState* container, const Needs& needs, Moment since,
                         minutes limit) {
    const ContainerRow& row = rowOf(pod, container);
    const bool loops = row.loops && container != nullptr && container->running;
    // Such a loop is meant to last as long as all that comes before it.
    const bool excused = loops && !needs.met.empty() && pod.started && !scene_.older(pod.started, kWholeStart);
    const bool overdue = scene_.older(since, limit) && !excused;
    if (!since) scene_.doubts.insert("some pods that are not Ready do not say since when");
    if (!overdue && (!loops || row.onlyWaits)) return LinkState::Starting;

    Fault fault = examine(scene_, pod, container, kOperandFailing);
    if (!overdue && !fault.reading.firm) return LinkState::Starting;
    if (loops && !fault.reading.firm && needs.missing != nullptr)
      return orphan(pod, container, needs.missing, std::move(fault));
    if (loops && row.onlyWaits) return lackMarker(pod, *container, needs, since);
    if (container != nullptr && !container->hasRun() && fault.reading.quotes.empty()) {
      fault.cause =
          "no event says why; a container stays like this if the runtime restarted between creating and starting it";
      fault.advice = "have the pod made again: kubectl delete pod";
    }
    const std::string how =
        container != nullptr && container->hasRun() ? "has not finished starting" : "has not started";
    return fail(pod, container, overdue ? fmt::format("{} in {}", how, scene_.age(since)) : "fails", std::move(fault),
                needs);
  }

  bool expects(const OperandRow& operand) const {
    const Node* node = scene_.context.node(node_);
    return scene_.context.policy().on(operand.section) && (node == nullptr || node->profile->wants(operand.label));
  }

  LinkState fail(const ObservedPod& pod, const ContainerState* container, std::string_view how) {
    return fail(pod, container, how, examine(scene_, pod, container, kOperandFailing), {});
  }

  LinkState fail(const ObservedPod& pod, const ContainerState* container, std::string_view how, Fault fault,
                 const Needs& needs) {
    if (!fault.reading.firm && blameReadyPod(pod, needs, fault)) return LinkState::Waiting;
    fault.what = fmt::format("the {} pod {}{}{}", pod.operand->name, how, pod.node.empty() ? "" : " on {nodes}",
                             container != nullptr ? ", in " + container->name : "");
    if (fault.reading.known == nullptr && container != nullptr) fault.subject = container->name;
    result_.faults.push_back(std::move(fault));
    return LinkState::Failing;
  }

  // What it waits for may have failed and stayed Ready.
  bool blameReadyPod(const ObservedPod& pod, const Needs& needs, const Fault& own) {
    for (const auto* earlier : needs.met) {
      Fault fault = examineReady(scene_, *earlier, fmt::format("{} before {}", earlier->operand->name, own.likeness));
      const KnownFailure* known = fault.reading.known;
      if (!fault.reading.firm && (known == nullptr || !known->whileReady)) continue;
      fault.rule = kOperandFailing;
      fault.what =
          fmt::format("the {} pod is Ready on {{nodes}}, but its log shows a failure, and the {} pod does not start",
                      earlier->operand->name, pod.operand->name);
      fault.reading.quotes.insert(fault.reading.quotes.end(), own.reading.quotes.begin(), own.reading.quotes.end());
      result_.states[earlier->operand] = LinkState::Failing;
      result_.faults.push_back(std::move(fault));
      return true;
    }
    return false;
  }

  LinkState orphan(const ObservedPod& pod, const ContainerState* container, const OperandRow* missing, Fault fault) {
    fault.what = fmt::format("the {} pod on {{nodes}} waits{} for the {}", pod.operand->name,
                             container != nullptr ? " in " + container->name : "", missing->name);
    result_.orphans.emplace_back(missing, std::move(fault));
    return LinkState::Waiting;
  }

  bool otherPassedSince(std::string_view step, const ObservedPod& validator, Moment since) const {
    return std::ranges::any_of(result_.pods, [&](const ObservedPod* other) {
      const auto at = std::ranges::find(other->containers, step, &ContainerState::name);
      return other != &validator && at != other->containers.end() && at->passed() && at->ended &&
             at->ended->at >= since;
    });
  }

  // A validator deletes its marker files as it stops, and may do so after its successor has written them.
  LinkState lackMarker(const ObservedPod& pod, const ContainerState& container, const Needs& needs, Moment since) {
    const auto awaited = rowOf(pod, &container).waitsFor.front();
    const ObservedPod* validator = result_.podOf(scene_.model.operand(awaited.substr(0, awaited.find('/'))));
    if (validator == nullptr || needs.unmet || otherPassedSince(container.name, *validator, since))
      return LinkState::Waiting;
    if (lostMarker_) return LinkState::Waiting;
    lostMarker_ = Fault{
        .rule = kOperandStalled,
        .subject = "marker",
        .operand = validator->operand,
        .node = node_,
        .object = validator->name,
        .what = fmt::format("the {} pod on {{nodes}} has waited {} in {}, though the {} has passed that step, so its "
                            "marker in /run/nvidia/validations is probably gone",
                            pod.operand->name, scene_.age(since), container.name, validator->operand->name),
        .advice = "have it validate again: kubectl delete pod -n {namespace} {pods}",
        .pods = {validator->name.name},
    };
    return LinkState::Waiting;
  }

  void addPodsThatFailAlike(Fault& fault) const {
    if (fault.reading.known == nullptr) return;
    for (const auto* pod : result_.pods) {
      if (!pod->ready && !has(fault.pods, pod->name.name) && glanceAt(scene_, *pod).known == fault.reading.known)
        fault.pods.push_back(pod->name.name);
    }
  }

  Scene& scene_;
  const std::string& node_;
  OperandPods result_;
  std::optional<Fault> lostMarker_;
};

}  // namespace

std::string_view toString(LinkState state) {
  constexpr std::array<std::string_view, 6> names{"off", "no pod", "ready", "starting", "waiting", "failing"};
  return names.at(static_cast<std::size_t>(state));
}

bool OperandPods::any(LinkState state) const {
  return std::ranges::any_of(states, [&](const auto& entry) { return entry.second == state; });
}

const ObservedPod* OperandPods::podOf(const OperandRow* operand) const {
  const auto found = std::ranges::find(pods, operand, &ObservedPod::operand);
  return found != pods.end() ? *found : nullptr;
}

OperandPods judgeOperandPods(Scene& scene, const std::string& node) {
  return PodJudge(scene, node).run();
}

}  // namespace preflight::rules
