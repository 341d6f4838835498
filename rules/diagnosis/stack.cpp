#include "rules/diagnosis/stack.hpp"

namespace preflight::rules {
namespace {

bool mentionsAny(std::string_view lowerText, std::string_view alternatives) {
  return std::ranges::any_of(split(alternatives, '|'), [&](auto words) { return contains(lowerText, words); });
}

std::string lastLine(std::string_view text) {
  const auto lines = split(text, '\n');
  return lines.empty() ? std::string() : std::string(lines.back());
}

// The validator's test pods stay behind after a failed attempt.
bool isTestPod(View pod) {
  return isOneOf(labelsOf(pod)["app"].str(), {"nvidia-cuda-validator", "nvidia-device-plugin-validator"});
}

std::vector<View> podsOf(const NodeStack& stack, Operand link) {
  std::vector<View> pods;
  std::ranges::copy_if(stack.pods, std::back_inserter(pods), [&](View pod) { return operandOf(pod) == link; });
  if (std::ranges::any_of(pods, [](View pod) { return !isTestPod(pod) && isReady(pod); }))
    std::erase_if(pods, isTestPod);
  return pods;
}

class Diagnosis {
 public:
  Diagnosis(const Context& context, const EventIndex& events, NodeStack& stack)
      : context_(context), events_(events), stack_(stack) {
    const auto toolkits = podsOf(stack, Operand::Toolkit);
    toolkitDone_ = toolkits.empty() ? !context.policy().on("toolkit") : isReady(toolkits.front());
    if (!toolkits.empty()) toolkitReadySince_ = readySince(toolkits.front());
  }

  void run() {
    for (std::size_t index = 0; index < kChain.size(); ++index) stack_.links[index] = judgeLink(kChain[index]);
    const bool chainBroken = !stack_.failures.empty();
    for (const View pod : stack_.pods) {
      const Operand operand = operandOf(pod);
      if (operand != Operand::Operator && (operand != Operand::Other || chainBroken)) continue;
      if (auto failure = failureOf(pod, operand)) stack_.failures.push_back(std::move(*failure));
    }
    if (!chainBroken || stack_.failures.front().known == nullptr) return;
    const LogTails noLogs;
    for (const View pod : stack_.pods) {
      const auto matches = [&](const Evidence& item) {
        return recognise(context_, item.container, item.text).first == stack_.failures.front().known;
      };
      if (std::ranges::any_of(evidenceOf(pod, events_, noLogs), matches)) stack_.alike.push_back(pod);
    }
  }

 private:
  LinkState judgeLink(Operand link) {
    const auto pods = podsOf(stack_, link);
    if (pods.empty()) {
      const std::string_view section =
          link == Operand::Driver ? "driver" : (link == Operand::Toolkit ? "toolkit" : "devicePlugin");
      return link != Operand::Validator && context_.policy().exists() && !context_.policy().on(section)
                 ? LinkState::Off
                 : LinkState::Absent;
    }
    if (std::ranges::all_of(pods, isReady)) return LinkState::Ready;
    if (!stack_.failures.empty()) return LinkState::Waiting;

    std::optional<Failure> best;
    for (const View pod : pods) {
      auto failure = failureOf(pod, link);
      if (failure && (!best || (best->known == nullptr && failure->known != nullptr))) best = std::move(failure);
    }
    if (best) {
      stack_.failures.push_back(std::move(*best));
      return LinkState::Failing;
    }
    return std::exchange(earlierLinkStarting_, true) ? LinkState::Waiting : LinkState::Starting;
  }

  std::optional<Failure> failureOf(View pod, Operand link) const {
    std::optional<Failure> unrecognised;
    for (const auto& item : evidenceOf(pod, events_, context_.logs())) {
      auto match = recognise(context_, item.container, item.text);
      if (match.first == nullptr) match = recognise(context_, item.container, item.log);
      if (match.first != nullptr) {
        const bool outdated = !item.time.empty() && item.time < toolkitReadySince_;
        if (match.first->afterToolkit && (!toolkitDone_ || outdated)) continue;
        return Failure{link, pod, item.container, std::move(match.second), match.first};
      }
      if (unrecognised) continue;
      const auto logLine = lastLine(item.log);
      unrecognised = {link, pod, item.container,
                      logLine.empty() ? lastLine(item.text) : fmt::format("{}: {}", lastLine(item.text), logLine)};
    }
    // Later pods crash and retry while an earlier link starts, but none of them needs it to pull its image.
    const bool mayPass = earlierLinkStarting_ && link != Operand::Operator && unrecognised &&
                         !contains(lowercase(unrecognised->quote), "pull");
    return mayPass ? std::nullopt : unrecognised;
  }

  const Context& context_;
  const EventIndex& events_;
  NodeStack& stack_;
  bool toolkitDone_ = false;
  std::string_view toolkitReadySince_;
  bool earlierLinkStarting_ = false;
};

}  // namespace

std::string_view toString(Operand operand) {
  constexpr std::array<std::string_view, 7> names{"",          "operator",      "driver", "toolkit",
                                                  "validator", "device plugin", "operand"};
  return names[static_cast<std::size_t>(operand)];
}

std::string_view toString(LinkState state) {
  constexpr std::array<std::string_view, 6> names{"off", "no pod", "starting", "waiting", "failing", "ready"};
  return names[static_cast<std::size_t>(state)];
}

std::pair<const KnownFailure*, std::string> recognise(const Context& context, std::string_view container,
                                                      std::string_view text) {
  const std::string lower = lowercase(text);
  const bool hostDriver = context.policy().exists() && !context.policy().on("driver");
  for (const auto& failure : context.catalog().failures) {
    if (!isOneOf(failure.container, {"", container}) || failure.hostDriver.value_or(hostDriver) != hostDriver) continue;
    // Within one line, so that two unrelated lines of a log cannot add up to a match.
    const auto lines = split(lower, '\n');
    const auto line = std::ranges::find_if(lines, [&](auto candidate) {
      return std::ranges::all_of(failure.text, [&](const auto& words) { return mentionsAny(candidate, words); });
    });
    if (line != lines.end())
      return {&failure, std::string(text.substr(static_cast<std::size_t>(line->data() - lower.data()), line->size()))};
  }
  return {nullptr, ""};
}

std::vector<NodeStack> diagnoseStacks(const Context& context) {
  std::map<std::string, NodeStack> byNode;
  for (const auto& [key, entry] : context.objects(Kind::Pod)) {
    const View pod = entry.view();
    if (!pod.at("metadata.deletionTimestamp").present() && !nodeNameOf(pod).empty())
      byNode[std::string(nodeNameOf(pod))].pods.push_back(pod);
  }
  const EventIndex events(context.objects(Kind::Event));
  std::vector<NodeStack> stacks;
  for (auto& [node, stack] : byNode) {
    stack.node = node;
    Diagnosis(context, events, stack).run();
    stacks.push_back(std::move(stack));
  }
  return stacks;
}

}  // namespace preflight::rules
