#include "rules/cluster/node_set.hpp"
#include "sources/kube/probe_pods.hpp"
#include "sources/probe/toml.hpp"
#include "tests/support/scenario.hpp"
#include "tests/unit/expect.hpp"

namespace preflight::tests {
namespace {

rules::StateBuilder probedCluster() {
  return clusterOf(yaml("{nodes: [{base: unlabelled, name: a, host: bare-host}]}"));
}

bool believesFacts(rules::StateBuilder& builder) {
  return builder.snapshot()->nodes().find("a")->profile->host().probed;
}

// It reported that long ago, and is now in this state.
Json probePodAfter(std::chrono::seconds age, std::string_view state, std::string_view name = "probe-1") {
  Json status = yaml(fmt::format("{{name: probe, state: {}, lastState: {{terminated: {{exitCode: 0}}}}}}", state));
  status["lastState"]["terminated"]["finishedAt"] = formatTime(fixedNow() - age);
  status["lastState"]["terminated"]["message"] = dump(hostFacts(Json("bare-host"), "a"));
  Json pod = yaml("{spec: {nodeName: a}, status: {conditions: [{type: Ready, status: 'True'}]}}");
  pod["metadata"]["name"] = name;
  pod["status"]["containerStatuses"].push_back(std::move(status));
  return pod;
}

bool isFresh(const Json& pod) {
  return !kube::freshReportOf(pod, fixedNow()).is_null();
}

constexpr std::string_view kWatching = "{running: {startedAt: '2026-09-01T11:00:00Z'}}";
constexpr std::string_view kBackingOff = "{waiting: {reason: CrashLoopBackOff}}";

}  // namespace

BOOST_AUTO_TEST_SUITE(host_facts)

BOOST_AUTO_TEST_CASE(like_hosts_share_a_profile_whatever_their_counts_and_boots) {
  auto builder = clusterOf(yaml("{nodes: []}"));
  for (int number = 0; number < 50; ++number) {
    const auto name = fmt::format("node-{}", number);
    Json facts = hostFacts(Json(number < 40 ? "bare-host" : "driver-host"), name);
    facts["bootID"] = name;
    facts["time"] = formatTime(fixedNow() + std::chrono::seconds(number));
    facts["facts"]["pci"][0]["count"] = number;
    // Either may come first.
    if (number % 2 == 0) builder.put(rules::Kind::HostFacts, facts);
    builder.put(rules::Kind::Node, nodeObject(Json("ubuntu"), name));
    builder.put(rules::Kind::HostFacts, facts);
  }
  expectEqual(builder.snapshot()->nodes().groups().size(), 2, "groups");
}

BOOST_AUTO_TEST_CASE(a_node_without_its_facts_is_as_it_was) {
  auto builder = probedCluster();
  expect(builder.snapshot()->nodes().find("a")->label("nvidia.com/gpu.present").has_value(), "facts show the GPU");
  expect(!builder.put(rules::Kind::HostFacts, hostFacts(Json("bare-host"), "a")), "the same facts are no change");
  expect(builder.keepOnly(rules::Kind::HostFacts, {}), "their going is one");
  const auto cluster = builder.snapshot();
  expect(!cluster->nodes().anyGpuNode() && !cluster->nodes().find("a")->label("nvidia.com/gpu.present"), "no GPU");
}

BOOST_AUTO_TEST_CASE(a_reboot_ends_the_facts) {
  auto builder = probedCluster();
  Json facts = hostFacts(Json("bare-host"), "a");
  Json node = nodeObject(Json("unlabelled"), "a");
  facts["bootID"] = node["status"]["nodeInfo"]["bootID"] = "first";
  builder.put(rules::Kind::HostFacts, facts);
  builder.put(rules::Kind::Node, node);
  expect(believesFacts(builder), "of this boot");
  node["status"]["nodeInfo"]["bootID"] = "second";
  builder.put(rules::Kind::Node, node);
  expect(!believesFacts(builder) && contains(join(builder.doubtsOfHosts(fixedNow())), "another boot"), "of the last");
}

BOOST_AUTO_TEST_CASE(one_wrong_type_spoils_the_document) {
  const Json sound = hostFacts(Json("leftover-host"), "a");
  for (const auto& [name, value] : View(sound)["facts"].entries()) {
    auto builder = probedCluster();
    Json spoilt = sound;
    spoilt["facts"][name] = 7;
    builder.put(rules::Kind::HostFacts, spoilt);
    expect(!believesFacts(builder) && contains(join(builder.doubtsOfHosts(fixedNow())), name), name);
  }
}

BOOST_AUTO_TEST_CASE(a_report_holds_while_its_pod_watches_or_for_a_minute) {
  using std::chrono::seconds;
  expect(isFresh(probePodAfter(seconds(7200), kWatching)), "watching");
  expect(isFresh(probePodAfter(seconds(60), kBackingOff)), "a minute old");
  expect(!isFresh(probePodAfter(seconds(61), kBackingOff)), "older");
  expect(!isFresh(probePodAfter(seconds(-3600), kBackingOff)), "from a clock that is ahead");
  expect(!isFresh(probePodAfter(seconds(1), "{terminated: {exitCode: 137}}")), "killed since");
  Json silent = probePodAfter(seconds(7200), kWatching);
  silent["status"]["conditions"][0]["status"] = "False";
  expect(!isFresh(silent), "on a node that has fallen silent");
  Json forged = probePodAfter(seconds(1), kWatching);
  forged["spec"]["nodeName"] = "b";
  expect(!isFresh(forged), "about another node");
  expect(
      kube::isCatchingUp(probePodAfter(seconds(300), "{running: {startedAt: '2026-09-01T11:59:59Z'}}"), fixedNow()) &&
          !kube::isCatchingUp(probePodAfter(seconds(7200), kWatching), fixedNow()),
      "just back from a long pause");
}

BOOST_AUTO_TEST_CASE(an_old_pod_does_not_take_its_successors_report_away) {
  kube::ProbeSieve sieve;
  const Json old = probePodAfter(std::chrono::seconds(9), kWatching, "old");
  const Json next = probePodAfter(std::chrono::seconds(1), kWatching, "next");
  expect(!sieve.sift(old, false, fixedNow())->gone && !sieve.sift(next, false, fixedNow())->gone, "both report");
  expect(!sieve.sift(old, true, fixedNow()), "the old one goes");
  expect(sieve.sift(next, true, fixedNow())->gone, "the last one goes");
}

// The sanitizers' build tells whether the right answer is luck.
BOOST_AUTO_TEST_CASE(a_letter_of_any_script_is_no_space_in_toml) {
  for (const std::string_view letter : {"é", "д", "あ", "\uFB50", "𝄞"}) {
    expectEqual(probe::parseToml(fmt::format("root = \"\"\"/\\\n  {}\"\"\"", letter)),
                {{"root", fmt::format("/{}", letter)}}, "after a folded line");
    expectEqual(probe::parseToml(fmt::format("version{}= 3", letter)), nullptr, "in a bare key");
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace preflight::tests
