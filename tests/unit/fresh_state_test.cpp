#include "sources/kube/claim_sieve.hpp"
#include "tests/support/scenario.hpp"
#include "tests/unit/expect.hpp"
#include "webhook/admission/endpoint.hpp"

namespace preflight::tests {
namespace {

// A webhook whose watches have stopped at one state, in a cluster that has moved on to `truth`.
struct LaggingWebhook {
  explicit LaggingWebhook(const Json& watched) : state(clusterOf(watched)) {}

  Json review(const Json& object) const {
    const std::string body = dump(reviewOf(object));
    const auto response = endpoint.handle(admission::Phase::Validate, body);
    return Json::parse(response.later ? response.later().body : response.body).at("response");
  }

  std::vector<Json> fetch(const kube::Target& target) {
    const std::lock_guard lock(mutex);
    asked.push_back(fmt::format("{} {}", rules::infoOf(target.kind).name, target.name));
    if (unreadable.contains(target.kind)) throw std::runtime_error("refused on purpose by a test");
    std::vector<Json> found;
    std::ranges::copy_if(truth, std::back_inserter(found), [&](View object) {
      return rules::kindOf(object) == target.kind && isOneOf(target.name, {"", rules::nameOf(object)});
    });
    return found;
  }

  std::vector<Json> truth;
  std::set<rules::Kind> unreadable;
  std::mutex mutex;
  Strings asked;
  kube::LiveState state;
  admission::Confirmer confirmer{stockConfiguration(), state,
                                 [this](const kube::Target& target, const std::stop_token&) { return fetch(target); },
                                 [] { return std::chrono::seconds(42); }};
  admission::Endpoint endpoint{stockConfiguration(), state, {admission::Mode::Strict}, nullptr, &confirmer};
};

// Fifty nodes, of which only the last is on Debian.
Json largeCluster() {
  std::vector<std::string> nodes(50, "ubuntu");
  nodes.back() = "debian";
  return {{"nodes", nodes}};
}

Json namespaceNamed(const std::string& name, const std::string& level) {
  return {{"metadata", {{"name", name}, {"labels", {{"pod-security.kubernetes.io/enforce", level}}}}}};
}

kube::Snapshot snapshotWith(const kube::LiveState& state, std::string_view ns) {
  kube::Snapshot seen = state.current();
  const auto deadline = Clock::now() + std::chrono::seconds(20);
  while (!seen->find(rules::Kind::Namespace, "", ns).present() && Clock::now() < deadline)
    seen = state.waitForChange(seen, std::chrono::seconds(1), {});
  return seen;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(fresh_state)

BOOST_AUTO_TEST_CASE(a_large_cluster_has_only_a_few_nodes_read_again) {
  LaggingWebhook webhook(largeCluster());
  const Json ordinary = nodeObject(Json("ubuntu"), "node-1");
  webhook.truth = {ordinary, nodeObject(Json("debian"), "node-50")};
  const Json denied = webhook.review(policyOf({}));
  expectContains(View(denied).at("status.message").str(), "42 s old");
  expect(has(webhook.asked, "Node node-50") && !has(webhook.asked, "Node "), join(webhook.asked));

  for (const auto& now :
       {std::vector{ordinary, nodeObject(Json("ubuntu"), "node-50")}, std::vector<Json>(1, ordinary)}) {
    LaggingWebhook later(largeCluster());
    later.truth = now;
    const Json answer = later.review(policyOf({}));
    expect(View(answer)["allowed"].flag() && !contains(dump(answer), "driver-"), dump(answer));
  }
}

BOOST_AUTO_TEST_CASE(nodes_that_differ_are_confirmed_by_one_of_each_sort) {
  // Both systems have an image, so the mix is the only fault, and the odd node is not among the first by name.
  Json watched;
  watched["nodes"] = Strings(50, "ubuntu");
  watched["nodes"].back() = "noble";
  for (const bool gone : {false, true}) {
    LaggingWebhook webhook(watched);
    webhook.truth = {nodeObject(Json("ubuntu"), "node-1"), nodeObject(Json("noble"), "node-50")};
    if (gone) webhook.truth.pop_back();
    expectEqual(webhook.review(policyOf({}))["allowed"], gone);
  }
}

BOOST_AUTO_TEST_CASE(what_cannot_be_read_again_denies_nothing_but_the_objects_own_faults_do) {
  LaggingWebhook webhook(yaml("nodes: [debian]"));
  webhook.unreadable = {rules::Kind::Node};
  const Json excused = webhook.review(policyOf({}));
  expectEqual(excused["allowed"], true);
  expectContains(dump(excused), "driver-image-missing: not denied, because the objects that it depends on");

  const Json denied = webhook.review(policyOf(yaml("spec: {driver: {version: '550.9'}}")));
  expectContains(View(denied).at("status.message").str(), "[driver-version-malformed]");
}

BOOST_AUTO_TEST_CASE(a_flood_of_denials_is_rationed_and_hides_no_change_from_another) {
  LaggingWebhook webhook(yaml("{nodes: [debian], cluster: [policy]}"));
  webhook.truth = {nodeObject(Json("debian"), "node-1"), policyOf({})};
  const auto started = Clock::now();
  int repeats = 0;
  for (int sent = 0; sent < 200; ++sent) {
    const Json answer = webhook.review(policyOf({}));
    expectEqual(answer["allowed"], false);
    repeats += contains(dump(answer), "rests on state up to 1 s old") ? 1 : 0;
  }
  const auto allowance = 45 + (Clock::now() - started) / std::chrono::milliseconds(100);
  expect(repeats > 0 && std::ssize(webhook.asked) <= allowance, counted(webhook.asked.size(), "request"));

  webhook.truth.pop_back();
  expectEqual(webhook.review(policyOf(yaml("{metadata: {name: second}, spec: {driver: {enabled: false}}}")))["allowed"],
              true);
}

BOOST_AUTO_TEST_CASE(news_that_arrives_during_a_read_has_the_last_word) {
  using enum rules::Kind;
  kube::LiveState state(clusterOf({}));
  const Json doomed = namespaceNamed("doomed", "baseline");
  const auto read = state.applyFreshRead({Namespace}, [&] {
    state.note(Namespace, doomed, true);
    state.note(Namespace, namespaceNamed("later", "baseline"), false);
    // Time enough for the publisher, were it free to act.
    state.waitForChange(state.current(), std::chrono::milliseconds(50), {});
    return [&](rules::StateBuilder& builder) { return builder.put(Namespace, doomed); };
  });
  expect(read->find(Namespace, "", "doomed").present(), "the reader gets what it read");
  expectEqual(snapshotWith(state, "later")->objects(Namespace).size(), 1);
}

BOOST_AUTO_TEST_CASE(other_kinds_are_published_while_news_of_nodes_waits) {
  using enum rules::Kind;
  kube::LiveState state(clusterOf({}));
  state.applyFreshRead({Node}, [&] {
    state.note(Node, nodeObject(Json("debian"), "joined"), false);
    state.note(Namespace, namespaceNamed("team", "baseline"), false);
    const auto seen = snapshotWith(state, "team");
    expect(seen->find(Namespace, "", "team").present() && seen->nodes().find("joined") == nullptr, "it went ahead");
    return [](rules::StateBuilder&) { return false; };
  });
}

BOOST_AUTO_TEST_CASE(only_so_many_claims_are_kept_and_only_nvidias) {
  const auto claim = [](std::size_t number, std::string_view deviceClass) {
    Json made = nested("spec.devices.requests", Json::array({nested("exactly.deviceClassName", deviceClass)}));
    made["metadata"] = {{"name", std::to_string(number)}, {"namespace", "team"}};
    return made;
  };
  kube::ClaimSieve sieve(rules::Kind::Claim);
  Json generated = claim(0, "gpu.nvidia.com");
  generated["metadata"]["annotations"]["resource.kubernetes.io/pod-claim-name"] = "gpu";
  expect(sieve.keep(generated).is_null() && sieve.keep(claim(0, "gpu.example.com")).is_null(), "neither is of use");
  std::size_t kept = 0;
  for (std::size_t number = 0; number < kube::ClaimSieve::kMostKept + 10; ++number)
    kept += sieve.keep(claim(number, "gpu.nvidia.com")).is_null() ? 0U : 1U;
  expectEqual(kept, kube::ClaimSieve::kMostKept);
  expect(sieve.drop(claim(0, "")) && !sieve.keep(claim(9999, "mig.nvidia.com")).is_null(), "a deletion makes room");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace preflight::tests
