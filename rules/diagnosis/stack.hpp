#pragma once

#include "rules/diagnosis/pod_health.hpp"

namespace preflight::rules {

// The links of the chain, each of which waits for the one before.
inline constexpr std::array kChain{Operand::Driver, Operand::Toolkit, Operand::Validator, Operand::DevicePlugin};
std::string_view toString(Operand operand);

enum class LinkState { Off, Absent, Starting, Waiting, Failing, Ready };
std::string_view toString(LinkState state);

// A pod that fails for a reason of its own.
struct Failure {
  Operand link = Operand::None;
  View pod;
  std::string container;
  // The telling line.
  std::string quote;
  // Null if no known failure matches.
  const KnownFailure* known = nullptr;
};

// The operator's pods on one node, and how far they get.
struct NodeStack {
  std::string node;
  std::vector<View> pods;
  std::array<LinkState, kChain.size()> links{};
  // The first broken link's failure, or those of the pods beyond the chain when it is whole.
  std::vector<Failure> failures;
  // The pods that show the same failure as the first, which one command should mend together.
  std::vector<View> alike;
};

// The known failure that a text shows, and the line that shows it.
std::pair<const KnownFailure*, std::string> recognise(const Context& context, std::string_view container,
                                                      std::string_view text);

// One for each node that has operator pods, by name.
std::vector<NodeStack> diagnoseStacks(const Context& context);

}  // namespace preflight::rules
