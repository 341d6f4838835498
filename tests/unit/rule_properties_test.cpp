#include "tests/support/generator.hpp"
#include "tests/support/scenario.hpp"
#include "tests/unit/expect.hpp"
#include "webhook/system/system.hpp"

namespace preflight::tests {
namespace {

using Property = void (*)(const Json& given, const Json& object, const rules::Findings&, const std::string& name);

// A failure names its seed, which alone makes the case again. PROPERTY_SCALE=100 makes a long run.
void forGeneratedCases(std::uint32_t count, Property property) {
  const auto scale = environmentVariable("PROPERTY_SCALE");
  if (isDigits(scale)) count *= static_cast<std::uint32_t>(std::stoul(scale));
  for (std::uint32_t seed = 1; seed <= count; ++seed) {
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
    Json blind = given;
    blind["unknown"].push_back(kind.name);
    for (const auto& finding : Scenario(blind).judge(object)) {
      const auto same = [&](const rules::Finding& known) { return known.isError() && known.rule == finding.rule; };
      expect(!finding.isError() || std::ranges::any_of(findings, same),
             fmt::format("{}: unknown {} add {}", name, kind.plural, finding.message));
    }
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

BOOST_AUTO_TEST_SUITE_END()

}  // namespace preflight::tests
