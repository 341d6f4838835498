#include <random>

#include "io/system/system.hpp"
#include "rules/chart/user_values.hpp"
#include "tests/support/generator.hpp"
#include "tests/support/install.hpp"
#include "tests/unit/expect.hpp"

namespace preflight::tests {
namespace {

#ifdef NDEBUG
constexpr std::uint32_t kInstalls = 500;
#else
// Unoptimised and under sanitizers, each takes a hundred times as long.
constexpr std::uint32_t kInstalls = 25;
#endif

// A cluster, and in `values` what is about to be installed on it.
Json drawInstall(std::uint32_t seed) {
  static const Json pool = yamlFile(projectFile("tests/cases/installs.yaml"));
  std::mt19937 random(seed);
  const auto any = [&](const char* list) { return pool.at(list).at(random() % pool.at(list).size()); };
  Json given = {{"release", any("releases")}, {"values", Json::object()}};
  for (auto kinds = 1 + random() % 3; kinds > 0; --kinds) {
    const bool able = random() % 3 != 0;
    Json node = preset(any(able ? "able" : "odd"));
    if (able && random() % 2 == 0) {
      node.merge_patch(
          yaml(R"({works: true, allocatable: {nvidia.com/gpu: "8"}, labels: {nvidia.com/gpu.deploy.driver: "true"}})"));
    }
    node["name"] = fmt::format("node-{}", kinds);
    given["nodes"].push_back(std::move(node));
  }
  for (auto sets = random() % 5; sets > 0; --sets) {
    // What the cluster runs, if that is known, is an earlier state of the same values.
    if (random() % 4 == 0) given["runs"] = given["values"];
    rules::mergeValues(given["values"], any("values"));
  }
  return given;
}

// Read straight from the objects, so that it shares nothing with the code under test. Empty means off.
std::map<std::string, std::string> componentsOf(const std::vector<Json>& objects) {
  const auto specOf = [&](std::string_view kind) {
    const auto found = std::ranges::find(objects, kind, [](View made) { return made["kind"].str(); });
    return found != objects.end() ? View(*found)["spec"] : View();
  };
  const View policy = specOf("ClusterPolicy");
  const bool resource = policy.at("driver.useNvidiaDriverCRD").flag();
  const View driver = resource ? specOf("NVIDIADriver") : policy["driver"];
  const auto imageOf = [](View section) {
    return section.present() && section["enabled"].flag(true)
               ? fmt::format("{}:{}", section["image"].text(), section["version"].text())
               : "";
  };
  return {{"driver", imageOf(driver)},
          {"driver's owner", imageOf(driver).empty() ? "" : (resource ? "resource" : "policy")},
          {"toolkit", imageOf(policy["toolkit"])},
          {"device plugin", imageOf(policy["devicePlugin"])}};
}

bool hasErrorOn(const Install& install, const std::string& node) {
  return std::ranges::any_of(install.findings, [&](const rules::Finding& finding) {
    return finding.isError() && finding.rule != "driver-mixed-os" &&
           (finding.nodes.count == 0 || has(finding.nodes.names, node));
  });
}

// A component may change on a working node only back to what runs, or where the settings cannot be what works there.
void expectNoHarm(const Json& given, const Install& before, const Install& after, const std::string& name) {
  if (!before.renders) return;
  const auto was = componentsOf(before.objects);
  const auto runs = componentsOf(before.stored.empty() ? before.objects : before.stored);
  for (const View node : View(given)["nodes"].items()) {
    for (const auto& [component, now] : node["works"].flag() ? componentsOf(after.objects) : decltype(was)()) {
      if (now == was.at(component) || now == runs.at(component)) continue;
      const bool mended = !now.empty() && component != "driver's owner" && hasErrorOn(before, node["name"].text());
      expect(mended, fmt::format("{}: the {} of {} becomes \"{}\"", name, component, node["name"].str(), now));
    }
  }
}

Install applying(const Json& given, const Json& more) {
  Json values = given.at("values");
  rules::mergeValues(values, more);
  return {given, values};
}

void expectNoNewError(const Install& before, const Install& after, const std::string& name) {
  for (const auto& left : after.findings) {
    const auto same = [&](const rules::Finding& old) { return old.isError() && old.rule == left.rule; };
    // A chart that did not render hid the faults of its objects.
    expect(!left.isError() || !before.renders || std::ranges::any_of(before.findings, same),
           name + " bring " + left.message);
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(remedy_properties)

// A failure names its seed.
BOOST_AUTO_TEST_CASE(offered_values_settle_in_one_pass_and_harm_no_working_node) {
  const auto count = scaled(kInstalls);
  std::size_t offers = 0;
  for (std::uint32_t seed = 1; seed <= count; ++seed) {
    const Json given = drawInstall(seed);
    const auto name = fmt::format("seed {}, {}", seed, dump(given));
    const Install first(given, given.at("values"));
    for (const auto& finding : first.findings) {
      expect(!finding.fix.empty() && !contains(finding.message + finding.fix + dump(finding.values), "hunter2"), name);
      if (finding.values.is_null()) continue;
      const Install mended = applying(given, finding.values);
      expectNoNewError(first, mended, name + ": the values of " + finding.rule);
      expectNoHarm(given, first, mended, name + ": by the values of " + finding.rule);
    }
    const Install second = first.offered.is_null() ? first : applying(given, first.offered);
    offers += first.offered.is_null() ? 0U : 1U;
    expectEqual(second.offered, nullptr, name + ": a second pass");
    expectNoNewError(first, second, name + ": the merged values");
    expectNoHarm(given, first, second, name);
    expect(!contains(dump(first.offered), "hunter2"), name);
    for (const auto& left : second.findings)
      expect(!left.isError() || left.values.is_null(), name + ": values could clear " + left.message);
  }
  expect(offers > count / 4, "many installs are offered values");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace preflight::tests
