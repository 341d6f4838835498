#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "io/http/client.hpp"
#include "io/http/connection_table.hpp"
#include "io/http/server.hpp"
#include "io/http/url.hpp"
#include "tests/unit/expect.hpp"

namespace preflight::tests {
namespace {

using namespace std::chrono_literals;

// Sends bytes that no well-behaved client would, and gives all that comes back before the server hangs up.
std::string exchangeWith(const http::Server& server, std::string_view request, bool thenStall = false) {
  const auto port = std::stoi(server.address().substr(server.address().rfind(':') + 1));
  const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
  // Only so that a server which never hangs up fails the test instead of blocking it.
  const timeval patience{.tv_sec = 60};
  const int descriptor = socket(AF_INET, SOCK_STREAM, 0);
  setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  expect(connect(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0, "the server listens");
  send(descriptor, request.data(), request.size(), MSG_NOSIGNAL);
  if (!thenStall) shutdown(descriptor, SHUT_WR);
  std::string reply;
  std::array<char, 4096> block{};
  ssize_t size = 0;
  while ((size = recv(descriptor, block.data(), block.size(), 0)) > 0) {
    reply.append(block.data(), static_cast<std::size_t>(size));
  }
  expect(size == 0 || errno == ECONNRESET, "the server hangs up");
  close(descriptor);
  return reply;
}

http::Response echo(const http::Request& request) {
  if (request.path == "/throw") throw std::runtime_error("thrown on purpose by a test");
  return {200, fmt::format("[{} {}]", request.path, request.body)};
}

// Notes which connections a table has closed, by letter.
struct WatchedTable {
  using Phase = http::ConnectionTable::Phase;

  http::ConnectionTable::Ticket admit(char name, Phase phase = Phase::Reading) {
    const auto ticket = table.admit([this, name] { closed += name; }, 1h);
    table.enter(ticket, phase, 1h);
    return ticket;
  }

  http::ConnectionTable table{3, 100};
  std::string closed;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(http_server)

BOOST_AUTO_TEST_CASE(each_request_gets_its_status) {
  const http::Server server({.listen = "127.0.0.1:0", .largestBody = 10, .handler = echo});
  const auto post = [&](std::string_view path, std::string_view rest) {
    return exchangeWith(server, fmt::format("POST {} HTTP/1.1\r\nConnection: close\r\n{}", path, rest));
  };
  expectContains(post("/a?timeout=1s", "Content-Length: 10\r\n\r\n0123456789"), "[/a 0123456789]");
  expectContains(post("/a", "Content-Length: 11\r\n\r\n"), "HTTP/1.1 413");
  expectContains(post("/throw", "\r\n"), "HTTP/1.1 500");
  const auto both = exchangeWith(server, "GET /a HTTP/1.1\r\n\r\nGET /b HTTP/1.1\r\nConnection: close\r\n\r\n");
  expect(contains(both, "[/a ]") && both.ends_with("[/b ]"), both);
  expectContains(exchangeWith(server, "\x16\x03\x01 is TLS\r\n\r\n"), "HTTP/1.1 400");
}

BOOST_AUTO_TEST_CASE(silent_and_stalled_clients_are_closed) {
  const http::Server server({.listen = "127.0.0.1:0", .requestTimeout = 50ms, .handler = echo});
  expectEqual(exchangeWith(server, "", true), "");
  expectEqual(exchangeWith(server, "POST /a HTTP/1.1\r\nContent-Length: 2\r\n\r\nx", true), "");
}

BOOST_AUTO_TEST_CASE(a_stuck_thread_of_any_sort_is_noticed) {
  // The first connection goes to the loop that also accepts.
  for (const auto& stuck : Strings{"first loop", "second loop", "waiting pool"}) {
    std::promise<void> release;
    const auto hang = [released = release.get_future().share()] {
      released.wait();
      return http::Response();
    };
    const auto handler = [&](const http::Request& request) {
      if (request.path == "/ok") return http::Response();
      return stuck == "waiting pool" ? http::Response{.later = hang} : hang();
    };
    const http::Server server(
        {.listen = "127.0.0.1:0", .threads = 2, .waitingThreads = 1, .requestTimeout = 200ms, .handler = handler});
    const auto get = [&](std::string_view path) {
      const auto url = http::Url::parse(fmt::format("http://{}{}", server.address(), path)).value_or(http::Url());
      errorOf([&] { http::Client({}).send({.url = url, .deadline = Clock::now() + 1min}); });
    };
    const auto becomes = [&](bool responsive) {
      const auto deadline = Clock::now() + 20s;
      while (server.responsive() != responsive && Clock::now() < deadline) sleepFor(5ms, {});
      return Clock::now() < deadline;
    };
    if (stuck == "second loop") get("/ok");
    const std::jthread client(get, "/hang");
    expect(becomes(false), stuck + " is noticed");
    release.set_value();
    expect(becomes(true), stuck + " recovers");
  }
}

BOOST_AUTO_TEST_CASE(a_crowd_of_idlers_never_displaces_a_client_that_was_served) {
  WatchedTable watched;
  watched.table.enter(watched.admit('a', WatchedTable::Phase::Answering), WatchedTable::Phase::Idle, 1h);
  for (const char name : {'b', 'c', 'd', 'e'}) watched.admit(name);
  expectEqual(watched.closed, "bc");
  watched.table.closeIdle();
  expectEqual(watched.closed, "bca");
  watched.table.closeOverdue(Clock::now() + 2h);
  expectEqual(watched.closed, "bcade");
}

BOOST_AUTO_TEST_CASE(the_largest_unfinished_body_makes_room) {
  WatchedTable watched;
  const auto large = watched.admit('a');
  const auto small = watched.admit('b');
  expect(watched.table.hold(large, 90) && watched.table.hold(small, 20), "both find room in turn");
  expectEqual(watched.closed, "a");
  expect(!watched.table.hold(small, 101), "one body over the limit is refused");
  watched.table.release(large);
  expect(watched.table.size() == 1 && watched.table.hold(small, 100), "all room is given back");
}

BOOST_AUTO_TEST_CASE(no_proxy_covers_names_domains_ports_and_ranges) {
  const Json exempt = yaml(R"({
      "https://example.com": yes, "https://A.Example.com": yes, "https://notexample.com": no,
      "https://a.corp": yes, "https://corp": no, "https://api:6443": yes, "https://api": no,
      "https://10.15.0.1": yes, "https://10.16.0.1": no, "https://[fd00::1]:6443": yes, "https://[fe00::1]": no})");
  for (const auto& [text, expected] : View(exempt).entries()) {
    const auto url = http::Url::parse(text).value_or(http::Url());
    expectEqual(isExemptFromProxy(url, "EXAMPLE.com, .corp,api:6443,10.0.0.0/12,fd00::/8,1/x"), expected.flag(), text);
    expect(isExemptFromProxy(url, "*") && !isExemptFromProxy(url, ""), text);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace preflight::tests
