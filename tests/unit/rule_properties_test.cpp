#include "io/system/system.hpp"
#include "rules/remedy/standing.hpp"
#include "tests/support/generator.hpp"
#include "tests/support/scenario.hpp"
#include "tests/unit/expect.hpp"

namespace preflight::tests {
namespace {

using Property = void (*)(const Json& given, const Json& object, const rules::Findings&, const std::string& name);

// A failure names its seed, which alone makes the case again.
void forGeneratedCases(std::uint32_t count, Property property) {
  for (std::uint32_t seed = 1; seed <= scaled(count); ++seed) {
    CaseGenerator generator(seed);
    const Json given = generator.next();
    const Scenario scenario(given);
    Json object = scenario.object();
    if (generator.below(2) == 0) generator.damage(object);
    property(given, object, scenario.judge(object), fmt::format("seed {}, {}", seed, dump(given)));
  }
}

Strings wordsOf(const rules::Findings& findings) {
  Strings words;
  for (const auto& finding : findings) {
    words.push_back(join(Strings{finding.rule, finding.message, finding.fix, dump(finding.patch)}));
  }
  return words;
}

void repairsSettle(const Json& given, const Json& object, const rules::Findings& findings, const std::string& name) {
  for (const auto& finding : findings) expect(!finding.fix.empty(), name);
  const Json patch = combinedPatch(findings);
  if (patch.empty()) return;
  Json repaired;
  expectEqual(errorOf([&] { repaired = object.patch(patch); }), "", name);
  const auto after = Scenario(given).judge(repaired);
  expectEqual(combinedPatch(after), Json::array(), name);
  for (const auto& left : after) {
    const auto same = [&](const rules::Finding& old) { return old.rule == left.rule && old.patch.is_null(); };
    expect(!left.isError() || std::ranges::any_of(findings, same), name + ": the repair leaves " + left.message);
  }
}

void orderIsFree(const Json& given, const Json& object, const rules::Findings& findings, const std::string& name) {
  if (!given.contains("nodes")) return;
  Json reversed = given;
  std::ranges::reverse(reversed["nodes"].get_ref<Json::array_t&>());
  expectEqual(wordsOf(Scenario(reversed).judge(object)), wordsOf(findings), name);
}

void unknownIsSafe(const Json& given, const Json& object, const rules::Findings& findings, const std::string& name) {
  for (const auto& kind : rules::kKinds) {
    // Only the audit reads these.
    if (kind.id == rules::Kind::Pod || kind.id == rules::Kind::Event) continue;
    // Without facts, a host's own driver is the one accepted false denial.
    if (kind.id == rules::Kind::HostFacts) continue;
    Json blind = given;
    blind["unknown"].push_back(kind.name);
    for (const auto& finding : Scenario(blind).judge(object)) {
      // A fault of the object alone is a warning only where the Nodes show that the component runs nowhere.
      const bool ownFault = kind.id == rules::Kind::Node && finding.nodes.count == 0;
      // A policy that does not ask for NVIDIADrivers is taken at its word, so that a node and its facts suffice.
      if (kind.id == rules::Kind::NvidiaDriver && findRule(rules::allRules(), finding.rule)->onHostFacts) continue;
      const auto same = [&](const rules::Finding& known) {
        return known.rule == finding.rule && (known.isError() || (ownFault && known.sameFaultAs(finding)));
      };
      expect(!finding.isError() || std::ranges::any_of(findings, same),
             fmt::format("{}: unknown {} add {}", name, kind.plural, finding.message));
    }
  }
}

Strings causesOf(const rules::Standing& standing) {
  Strings causes;
  for (std::size_t index = 0; index < standing.size(); ++index) {
    for (const auto& finding : standing[index])
      causes.push_back(fmt::format("{} {} {} {}", index, finding.rule, toString(finding.severity), finding.message));
  }
  return causes;
}

// One node after another is replaced or removed, in a cluster of pools that each have an NVIDIADriver.
void expectStandingKeepsUp(std::uint32_t seed) {
  CaseGenerator generator(seed);
  const Json given = generator.next();
  rules::StateBuilder builder = clusterOf(given);
  builder.keepOnly(rules::Kind::Node, {});
  builder.put(rules::Kind::ClusterPolicy, policyOf(given));
  for (const auto* pool : {"0", "1", "2"}) {
    Json driver = preset(Json("nvidia-driver"));
    if (View(given)["object"].present() && rules::kindOf(preset(given["object"])) == rules::Kind::NvidiaDriver)
      driver = preset(given["object"]);
    driver["metadata"]["name"] = pool;
    driver["spec"]["nodeSelector"] = {{"pool", pool}};
    builder.put(rules::Kind::NvidiaDriver, driver);
  }
  std::shared_ptr<const rules::ClusterState> before;
  rules::Standing standing;
  for (int step = 0; step < 8; ++step) {
    Json nodes = generator.next().value("nodes", Json::array());
    Json description = nodes.empty() ? preset(Json("unlabelled")) : nodes.front();
    description["name"] = std::to_string(generator.below(3));
    description["labels"]["pool"] = std::to_string(generator.below(4));
    const Json node = nodeObject(description, "");
    generator.below(5) == 0 ? builder.erase(rules::Kind::Node, node) : builder.put(rules::Kind::Node, node);
    const auto cluster = builder.snapshot();
    const rules::Environment environment{stockConfiguration(), *cluster, fixedNow(), nullptr, true};
    standing = rules::judgeStored(environment, before.get(), standing);
    expectEqual(causesOf(standing), causesOf(rules::judgeStored(environment)), fmt::format("seed {}", seed));
    before = cluster;
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(rule_properties)

BOOST_AUTO_TEST_CASE(repairs_apply_cleanly_and_are_idempotent) {
  forGeneratedCases(500, repairsSettle);
}

BOOST_AUTO_TEST_CASE(node_order_does_not_matter) {
  forGeneratedCases(200, orderIsFree);
}

BOOST_AUTO_TEST_CASE(an_unknown_kind_never_adds_an_error) {
  forGeneratedCases(100, unknownIsSafe);
}

BOOST_AUTO_TEST_CASE(findings_that_are_carried_over_equal_fresh_ones) {
  for (std::uint32_t seed = 1; seed <= scaled(12); ++seed) expectStandingKeepsUp(seed);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace preflight::tests
