#include <future>

#include "io/http/client.hpp"
#include "io/http/server.hpp"
#include "tests/support/scenario.hpp"
#include "tests/unit/expect.hpp"
#include "webhook/admission/endpoint.hpp"

namespace preflight::tests {
namespace {

constexpr int kReviewsPerClient = 40;

// Boost.Test's assertions are not thread-safe, so a client only counts the replies that say what they should.
int countRightReplies(const http::Client& client, http::Call call, std::string_view expected) {
  int right = 0;
  for (int sent = 0; sent < kReviewsPerClient; ++sent) {
    call.deadline = Clock::now() + std::chrono::minutes(2);
    if (contains(client.send(call).body, expected)) ++right;
  }
  return right;
}

// Every node is k3s on Debian, so each snapshot gives the same verdicts, though its profiles come and go.
void churnNodes(kube::LiveState& state, int round) {
  Json node = nodeObject(yaml("{base: k3s, os: Debian GNU/Linux 12}"), fmt::format("churn-{}", round % 20));
  node["status"]["nodeInfo"]["kernelVersion"] = fmt::format("6.1.{}", round);
  state.note(rules::Kind::Node, node, round % 3 == 0);
  if (round % 5 != 0) return;
  state.change(rules::Kind::Node, [](rules::StateBuilder& builder) { return builder.markKnown(rules::Kind::Node); });
  state.publishNow();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(concurrency)

BOOST_AUTO_TEST_CASE(reviews_hold_against_node_churn_and_certificate_reloads) {
  using enum admission::Phase;
  kube::LiveState state(clusterOf(yaml("nodes: [{base: k3s, os: Debian GNU/Linux 12}]")));
  const Json lasting = nodeObject(yaml("{base: k3s, os: Debian GNU/Linux 12}"), "node-1");
  const auto fetch = [&](const kube::Target& target, const std::stop_token&) {
    return std::vector<Json>(target.kind == rules::Kind::Node ? 1 : 0, lasting);
  };
  admission::Confirmer confirmer(stockConfiguration(), state, fetch, [] { return Clock::duration(); });
  const admission::Endpoint endpoint{stockConfiguration(), state, {admission::Mode::Strict}, nullptr, &confirmer};
  const auto handler = [&](const http::Request& request) {
    return endpoint.handle(request.path == "/mutate" ? Mutate : Validate, request.body);
  };
  http::Server server({.listen = "127.0.0.1:0",
                       .tls = true,
                       .threads = 2,
                       .waitingThreads = 2,
                       .requestTimeout = std::chrono::minutes(2),
                       .handler = handler});
  const auto authority = certs::makeAuthority(currentTime(), std::chrono::days(1));
  const auto reload = [&] {
    server.useCertificate(issueServingPair(authority, {"127.0.0.1"}, currentTime(), std::chrono::days(1)));
  };
  reload();

  const http::Client client({.authorities = authority.certificate});
  const auto callOf = [&](std::string_view path, const Json& review) {
    const auto url = http::Url::parse(fmt::format("https://{}{}", server.address(), path)).value_or(http::Url());
    http::Call call{.method = "POST", .url = url, .body = dump(review)};
    call.deadline = Clock::now() + std::chrono::minutes(2);
    return call;
  };
  // OpenSSL decodes the CA's extensions at its first handshake, and publishes them by an atomic that TSan cannot see.
  expectEqual(client.send(callOf("/mutate", reviewOf(policyOf({})))).status, 200);

  std::vector<std::future<int>> clients;
  const auto start = [&](std::string_view path, const Json& review, std::string_view expected) {
    clients.push_back(
        std::async(std::launch::async, countRightReplies, std::cref(client), callOf(path, review), expected));
  };
  // On a slow machine a read may come too late, and the denial is then a warning.
  start("/mutate", reviewOf(policyOf({})), "JSONPatch");
  start("/validate", reviewOf(policyOf({})), "driver-image-missing");
  start("/validate", reviewOf(policyOf({}), policyOf(yaml("release: v24.6.2"))), "driver-image-missing");
  start("/validate", reviewOf(preset(Json("gpu-deployment"))), "runtime-class-missing");

  int round = 0;
  for (auto& running : clients) {
    while (running.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
      churnNodes(state, ++round);
      if (round % 4 == 0) reload();
    }
    expectEqual(running.get(), kReviewsPerClient);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace preflight::tests
