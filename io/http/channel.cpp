#include "io/http/channel.hpp"

#include <netinet/tcp.h>
#include <poll.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <future>
#include <thread>

namespace preflight::http {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

bool isHostName(const std::string& host) {
  error_code error;
  asio::ip::make_address(host, error);
  return error.failed();
}

// getaddrinfo cannot be interrupted, so it runs on a thread that may be left behind.
std::vector<tcp::endpoint> resolveHost(const Url& url, Clock::time_point deadline, const std::stop_token& stop) {
  std::packaged_task<std::vector<tcp::endpoint>()> task([url] {
    asio::io_context context;
    error_code error;
    const auto results =
        tcp::resolver(context).resolve(url.host, url.portOrDefault(), tcp::resolver::numeric_service, error);
    requireNoError(error, fmt::format("resolve {}", url.host));
    return std::vector<tcp::endpoint>(results.begin(), results.end());
  });
  auto endpoints = task.get_future();
  isHostName(url.host) ? std::thread(std::move(task)).detach() : task();
  while (endpoints.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
    if (stop.stop_requested() || Clock::now() >= deadline)
      requireNoError(asio::error::timed_out, fmt::format("resolve {}", url.host));
  }
  return endpoints.get();
}

class TcpChannel : public Channel {
 public:
  explicit TcpChannel(const Call& call) : call_(call) {}

  executor_type get_executor() override { return context_.get_executor(); }

  error_code connect(const tcp::endpoint& endpoint, Clock::duration patience) {
    error_code error;
    socket_ = tcp::socket(context_);
    if (socket_.open(endpoint.protocol(), error) || socket_.non_blocking(true, error)) return error;
    // Asio's own connect would wait without a deadline.
    if (::connect(socket_.native_handle(), endpoint.data(), static_cast<socklen_t>(endpoint.size())) != 0 &&
        errno != EINPROGRESS) {
      return {errno, boost::system::system_category()};
    }
    if (!await(POLLOUT, patience, error)) return error;
    int failure = 0;
    socklen_t size = sizeof failure;
    getsockopt(socket_.native_handle(), SOL_SOCKET, SO_ERROR, &failure, &size);
    // HTTP/1.1 has no ping, so TCP must notice a dead peer: after 30 s of silence and three probes 5 s apart.
    std::ignore = socket_.set_option(asio::socket_base::keep_alive(true), error);
    for (const auto& [option, value] :
         {std::pair{TCP_KEEPIDLE, 30}, {TCP_KEEPINTVL, 5}, {TCP_KEEPCNT, 3}, {TCP_NODELAY, 1}}) {
      setsockopt(socket_.native_handle(), IPPROTO_TCP, option, &value, sizeof value);
    }
    return {failure, boost::system::system_category()};
  }

 private:
  bool await(short events, Clock::duration patience, error_code& error) {
    const auto until = std::min(call_.deadline, Clock::now() + patience);
    const int descriptor = socket_.native_handle();
    const std::stop_callback wake(call_.stop, [descriptor] { ::shutdown(descriptor, SHUT_RDWR); });
    while (!call_.stop.stop_requested()) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - Clock::now()).count();
      if (left <= 0) break;
      pollfd request{descriptor, events, 0};
      if (::poll(&request, 1, static_cast<int>(left)) > 0) return true;
    }
    error = call_.stop.stop_requested() ? asio::error::operation_aborted : asio::error::timed_out;
    return false;
  }

  template <typename Transfer>
  std::size_t whenReady(short events, error_code& error, const Transfer& transfer) {
    while (await(events, call_.longestSilence, error)) {
      const std::size_t size = transfer();
      if (error != asio::error::would_block) return size;
    }
    return 0;
  }

  std::size_t receive(asio::mutable_buffer buffer, error_code& error) override {
    return whenReady(POLLIN, error, [&] { return socket_.read_some(buffer, error); });
  }
  std::size_t transmit(asio::const_buffer buffer, error_code& error) override {
    return whenReady(POLLOUT, error, [&] { return socket_.write_some(buffer, error); });
  }

  const Call& call_;
  asio::io_context context_{1};
  tcp::socket socket_{context_};
};

class TlsChannel : public Channel {
 public:
  TlsChannel(std::unique_ptr<Channel> below, asio::ssl::context& context)
      : below_(std::move(below)), stream_(*below_, context) {}

  executor_type get_executor() override { return below_->get_executor(); }

  void handshake(const std::string& name, bool verify) {
    SSL* ssl = stream_.native_handle();
    // SNI is not sent for an address.
    if (isHostName(name)) SSL_set_tlsext_host_name(ssl, name.c_str());
    stream_.set_verify_mode(verify ? asio::ssl::verify_peer : asio::ssl::verify_none);
    if (SSL_set1_host(ssl, name.c_str()) != 1) throw TransportError(fmt::format("cannot verify the name {}", name));

    error_code error;
    std::ignore = stream_.handshake(asio::ssl::stream_base::client, error);
    if (!error) return;
    if (const long result = SSL_get_verify_result(ssl); verify && result != X509_V_OK) {
      throw TransportError(
          fmt::format("cannot trust the certificate of {}: {}", name, X509_verify_cert_error_string(result)));
    }
    if (error.category() == asio::error::get_ssl_category() &&
        ERR_GET_REASON(static_cast<unsigned long>(error.value())) == SSL_R_WRONG_VERSION_NUMBER) {
      throw TransportError(fmt::format("{} does not speak TLS", name), TransportError::Cause::NotTls);
    }
    requireNoError(error, fmt::format("start TLS with {}", name));
  }

 private:
  std::size_t receive(asio::mutable_buffer buffer, error_code& error) override {
    const std::size_t size = stream_.read_some(buffer, error);
    // Many servers close without a TLS goodbye; HTTP's own framing shows whether the reply was whole.
    if (error == asio::ssl::error::stream_truncated) error = asio::error::eof;
    return size;
  }
  std::size_t transmit(asio::const_buffer buffer, error_code& error) override {
    return stream_.write_some(buffer, error);
  }

  std::unique_ptr<Channel> below_;
  asio::ssl::stream<Channel&> stream_;
};

}  // namespace

void requireNoError(const error_code& error, std::string_view doing) {
  if (!error) return;
  throw TransportError(fmt::format("cannot {}: {}", doing, error.message()), error == asio::error::timed_out
                                                                                 ? TransportError::Cause::TimedOut
                                                                                 : TransportError::Cause::Other);
}

std::unique_ptr<Channel> connectTo(const Url& url, const Call& call) {
  constexpr std::chrono::seconds patience{10};
  auto channel = std::make_unique<TcpChannel>(call);
  error_code error = asio::error::host_not_found;
  for (const auto& endpoint : resolveHost(url, std::min(call.deadline, Clock::now() + patience), call.stop)) {
    error = channel->connect(endpoint, patience);
    if (!error) break;
  }
  requireNoError(error, fmt::format("connect to {}", url.authority()));
  return channel;
}

std::unique_ptr<Channel> startTls(std::unique_ptr<Channel> below, asio::ssl::context& context, const std::string& name,
                                  bool verify) {
  auto channel = std::make_unique<TlsChannel>(std::move(below), context);
  channel->handshake(name, verify);
  return channel;
}

}  // namespace preflight::http
