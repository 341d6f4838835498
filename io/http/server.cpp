#include "io/http/server.hpp"

#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <deque>
#include <span>
#include <thread>

#include "io/http/session.hpp"
#include "io/system/error.hpp"

namespace preflight::http {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

tcp::endpoint endpointOf(const std::string& listen) {
  const auto colon = listen.rfind(':');
  const std::string port = colon == std::string::npos ? "" : listen.substr(colon + 1);
  std::string host = listen.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  error_code error;
  const auto address = asio::ip::make_address(host.empty() ? "::" : (host == "localhost" ? "127.0.0.1" : host), error);
  if (error || !isDigits(port) || port.size() > 5 || std::stoi(port) > 65535) {
    throw UserError(
        fmt::format("cannot listen on \"{}\": give an address and a port, such as 127.0.0.1:9443 or :9443", listen));
  }
  return {address, static_cast<std::uint16_t>(std::stoi(port))};
}

// The API server offers h2 to a loopback URL, and must be told no.
int chooseHttp11(SSL* /*ssl*/, const unsigned char** chosen, unsigned char* chosenSize, const unsigned char* offered,
                 unsigned offeredSize, void* /*data*/) {
  static constexpr std::array<unsigned char, 9> ours{8, 'h', 't', 't', 'p', '/', '1', '.', '1'};
  if (std::ranges::search(std::span(offered, offeredSize), ours).empty()) return SSL_TLSEXT_ERR_NOACK;
  *chosen = &ours[1];
  *chosenSize = ours[0];
  return SSL_TLSEXT_ERR_OK;
}

std::shared_ptr<asio::ssl::context> makeServerContext(const certs::KeyPair& pair,
                                                      const std::string& clientAuthorities) {
  auto context = std::make_shared<asio::ssl::context>(asio::ssl::context::tls_server);
  SSL_CTX* native = context->native_handle();
  SSL_CTX_set_min_proto_version(native, TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(native, "ECDHE+AESGCM:ECDHE+CHACHA20");
  // The API server resumes no sessions, so keeping them would only cost memory.
  SSL_CTX_set_options(native, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_session_cache_mode(native, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(native, 0);
  SSL_CTX_set_alpn_select_cb(native, chooseHttp11, nullptr);
  context->use_certificate_chain(asio::buffer(pair.certificate));
  context->use_private_key(asio::buffer(pair.key), asio::ssl::context::pem);
  if (!clientAuthorities.empty()) {
    context->add_certificate_authority(asio::buffer(clientAuthorities));
    // The authority may be an intermediate.
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(native), X509_V_FLAG_PARTIAL_CHAIN);
    context->set_verify_mode(asio::ssl::verify_peer | asio::ssl::verify_fail_if_no_peer_cert);
  }
  return context;
}

}  // namespace

// One event loop for each thread, so that a connection needs no lock. The first also accepts.
class Server::Listener {
 public:
  explicit Listener(ServerOptions options)
      : state_(std::move(options)), loops_(state_.options.threads), acceptor_(loops_.front()) {
    listen();
    if (state_.options.waitingThreads > 0) state_.waitingPool = &waitingPool_.emplace(state_.options.waitingThreads);
    for (auto& pulse : pulses_) pulse = Clock::now();
    accept();
    sweep();
    for (auto& loop : loops_) {
      threads_.emplace_back([&loop] {
        const auto keepRunning = asio::make_work_guard(loop);
        loop.run();
      });
    }
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  ~Listener() {
    for (auto& loop : loops_) loop.stop();
    threads_.clear();
  }

  const std::string& address() const { return address_; }

  void useCertificate(const certs::KeyPair& pair) {
    auto context = makeServerContext(pair, state_.options.clientAuthorities);
    const std::lock_guard lock(tlsMutex_);
    tls_ = std::move(context);
  }

  bool responsive() const {
    const auto since = Clock::now() - state_.options.requestTimeout;
    return std::ranges::all_of(pulses_, [&](const auto& pulse) { return pulse.load() > since; });
  }

  void beginDrain() { state_.draining = true; }

  void finish(Clock::duration patience) {
    constexpr std::chrono::milliseconds pause{100};
    beginDrain();
    asio::post(loops_.front(), [this] {
      error_code ignored;
      std::ignore = acceptor_.close(ignored);
    });
    const auto deadline = Clock::now() + patience;
    // A connection that has just been made gets a moment to send its request.
    for (std::this_thread::sleep_for(pause); state_.table.size() > 0 && Clock::now() < deadline;
         std::this_thread::sleep_for(pause)) {
      state_.table.closeIdle();
    }
  }

 private:
  void listen() {
    auto endpoint = endpointOf(state_.options.listen);
    error_code error;
    // A host without IPv6 takes "every address" as IPv4.
    if (acceptor_.open(endpoint.protocol(), error) && state_.options.listen.starts_with(':')) {
      endpoint.address(asio::ip::address_v4::any());
      std::ignore = acceptor_.open(endpoint.protocol(), error);
    }
    if (!error && endpoint.address().is_v6()) std::ignore = acceptor_.set_option(asio::ip::v6_only(false), error);
    if (error || acceptor_.set_option(tcp::acceptor::reuse_address(true), error) || acceptor_.bind(endpoint, error) ||
        acceptor_.listen(tcp::acceptor::max_listen_connections, error) || acceptor_.non_blocking(true, error)) {
      throw UserError(fmt::format("cannot listen on {}: {}", state_.options.listen, error.message()));
    }
    const auto host = endpoint.address().to_string();
    address_ = fmt::format("{}:{}", endpoint.address().is_v6() ? fmt::format("[{}]", host) : host,
                           acceptor_.local_endpoint().port());
  }

  void accept() {
    error_code error;
    Socket socket = acceptor_.accept(loops_[accepted_ % loops_.size()].get_executor(), error);
    const auto again = [this](error_code /*error*/) {
      if (acceptor_.is_open()) accept();
    };
    if (error == asio::error::would_block) return acceptor_.async_wait(tcp::acceptor::wait_read, again);
    if (error) {
      // Most likely out of descriptors. Giving up here would end the server without a word.
      state_.table.makeRoom();
      retryTimer_.expires_after(std::chrono::milliseconds(2));
      return retryTimer_.async_wait(again);
    }
    ++accepted_;
    std::ignore = socket.set_option(tcp::no_delay(true), error);
    const std::lock_guard lock(tlsMutex_);
    if (tls_ || !state_.options.tls) startSession(std::move(socket), tls_, state_);
    asio::post(loops_.front(), [again] { again({}); });
  }

  // One timer for all is cheaper than arming one for each read and write.
  void sweep() {
    state_.table.closeOverdue(Clock::now());
    for (std::size_t index = 0; index < pulses_.size(); ++index) {
      const auto beat = [this, index] { pulses_[index] = Clock::now(); };
      index < loops_.size() ? asio::post(loops_[index], beat) : asio::post(*waitingPool_, beat);
    }
    sweepTimer_.expires_after(std::min<Clock::duration>(std::chrono::seconds(1), state_.options.requestTimeout / 4));
    sweepTimer_.async_wait([this](error_code) { sweep(); });
  }

  ServerState state_;
  // When each loop, and then the waiting pool, last took up work.
  std::vector<std::atomic<Clock::time_point>> pulses_{state_.options.threads +
                                                      std::min<std::size_t>(state_.options.waitingThreads, 1)};
  std::deque<asio::io_context> loops_;
  tcp::acceptor acceptor_;
  asio::steady_timer sweepTimer_{loops_.front()};
  asio::steady_timer retryTimer_{loops_.front()};
  std::optional<asio::thread_pool> waitingPool_;
  std::vector<std::jthread> threads_;
  std::string address_;
  std::size_t accepted_ = 0;
  std::mutex tlsMutex_;
  std::shared_ptr<asio::ssl::context> tls_;
};

Server::Server(ServerOptions options) : listener_(std::make_unique<Listener>(std::move(options))) {}

Server::~Server() = default;

std::string Server::address() const {
  return listener_->address();
}

void Server::useCertificate(const certs::KeyPair& pair) {
  listener_->useCertificate(pair);
}

bool Server::responsive() const {
  return listener_->responsive();
}

void Server::beginDrain() {
  listener_->beginDrain();
}

void Server::finish(Clock::duration patience) {
  listener_->finish(patience);
}

}  // namespace preflight::http
