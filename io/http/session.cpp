#include "io/http/session.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/core/bind_handler.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include "io/system/log.hpp"

namespace preflight::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using boost::system::error_code;
using Phase = ConnectionTable::Phase;

// One TLS record.
constexpr std::size_t kReadSize = 1U << 14U;

// An internal fault is a 500, which the API server treats as our absence. It must never look like a denial.
template <typename Work>
Response guarded(const ServerState& server, const Work& work) {
  try {
    return work();
  } catch (const std::exception& error) {
    logWarning("internal error", {{"error", clip(error.what())}});
    if (server.options.onRefusal) server.options.onRefusal(500);
    return {500, "gpu-preflight: internal error; its log has the cause\n"};
  }
}

template <typename Stream>
class Session : public std::enable_shared_from_this<Session<Stream>> {
 public:
  template <typename... Arguments>
  explicit Session(ServerState& server, Arguments&&... arguments)
      : server_(server), stream_(std::forward<Arguments>(arguments)...) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { server_.table.release(ticket_); }

  // Called on the accepting thread, so that the table counts the connection at once.
  void start() {
    const auto close = [executor = stream_.get_executor(), weak = this->weak_from_this()] {
      asio::post(executor, [weak] {
        error_code ignored;
        if (const auto self = weak.lock()) self->stream_.lowest_layer().close(ignored);
      });
    };
    ticket_ = server_.table.admit(close, server_.options.requestTimeout);
    asio::post(stream_.get_executor(), then(&Session::greet));
  }

 private:
  template <typename Step>
  auto then(Step step) {
    return beast::bind_front_handler(step, this->shared_from_this());
  }
  void enter(Phase phase) { server_.table.enter(ticket_, phase, server_.options.requestTimeout); }

  void greet() {
    if constexpr (std::is_same_v<Stream, Socket>) {
      onGreeted({});
    } else {
      stream_.async_handshake(asio::ssl::stream_base::server, then(&Session::onGreeted));
    }
  }

  void onGreeted(error_code error) {
    if (!error) awaitRequest(server_.options.requestTimeout);
  }

  // The wait for a first byte is apart from the rest, because only the rest has the short deadline.
  void awaitRequest(Clock::duration timeout) {
    server_.table.enter(ticket_, Phase::Idle, timeout);
    if (buffer_.size() > 0) return onFirstBytes({}, 0);
    stream_.async_read_some(buffer_.prepare(kReadSize), then(&Session::onFirstBytes));
  }

  void onFirstBytes(error_code error, std::size_t size) {
    if (error) return;
    buffer_.commit(size);
    enter(Phase::Reading);
    parser_ = std::make_unique<Parser>();
    parser_->body_limit(server_.options.largestBody);
    continued_ = false;
    readMore();
  }

  void readMore() { beast::http::async_read_some(stream_, buffer_, *parser_, then(&Session::onRead)); }

  void onRead(error_code error, std::size_t /*size*/) {
    using Fault = beast::http::error;
    if (error == Fault::body_limit) return refuse(413, "the body is too large");
    if (error == Fault::header_limit || error == Fault::buffer_overflow)
      return refuse(431, "the headers are too large");
    if (error == Fault::end_of_stream || error == Fault::partial_message) return;
    if (error.category() == make_error_code(Fault::bad_method).category())
      return refuse(400, "this is not an HTTP/1.1 request");
    if (error) return;
    if (!server_.table.hold(ticket_, parser_->get().body().size()))
      return refuse(503, "too many large requests at once");
    if (parser_->is_done()) return handle();

    parser_->eager(true);
    if (std::exchange(continued_, true) || !beast::iequals(parser_->get()[beast::http::field::expect], "100-continue"))
      return readMore();
    response_ = {beast::http::status::continue_, 11};
    beast::http::async_write(stream_, response_, then(&Session::onContinued));
  }

  void onContinued(error_code error, std::size_t /*size*/) {
    if (!error) readMore();
  }

  void handle() {
    enter(Phase::Answering);
    auto& message = parser_->get();
    request_ = {std::string(message.method_string()),
                std::string(message.target().substr(0, message.target().find('?'))), std::move(message.body())};
    keepAlive_ = message.keep_alive();
    Response response = guarded(server_, [&] { return server_.options.handler(request_); });
    if (!response.later) return reply(std::move(response));
    asio::post(*server_.waitingPool, [self = this->shared_from_this(), work = std::move(response.later)]() mutable {
      Response late = guarded(self->server_, work);
      const auto executor = self->stream_.get_executor();
      asio::post(executor, beast::bind_front_handler(&Session::reply, std::move(self), std::move(late)));
    });
  }

  void refuse(unsigned status, std::string_view why) {
    if (server_.options.onRefusal) server_.options.onRefusal(status);
    keepAlive_ = false;
    refused_ = true;
    reply({status, fmt::format("gpu-preflight: {}\n", why)});
  }

  void reply(Response response) {
    const bool head = request_.method == "HEAD";
    parser_.reset();
    // Assigning an empty string would keep the body's memory.
    std::ignore = std::exchange(request_, {});
    keepAlive_ = keepAlive_ && !server_.draining;
    response_ = {static_cast<beast::http::status>(response.status), 11, std::move(response.body)};
    response_.set(beast::http::field::content_type, response.contentType);
    response_.keep_alive(keepAlive_);
    response_.prepare_payload();
    if (head) response_.body().clear();
    beast::http::async_write(stream_, response_, then(&Session::onWritten));
  }

  void onWritten(error_code error, std::size_t /*size*/) {
    std::ignore = std::exchange(response_, {});
    if (error) return;
    if (keepAlive_) return awaitRequest(server_.options.idleTimeout);
    server_.table.enter(ticket_, Phase::Idle, std::chrono::seconds(2));
    if (refused_) return discard({}, 0);
    if constexpr (!std::is_same_v<Stream, Socket>)
      stream_.async_shutdown([self = this->shared_from_this()](error_code) {});
  }

  // Closing on unread input would reset the connection before the client has read why.
  void discard(error_code error, std::size_t /*size*/) {
    buffer_.clear();
    if (!error) stream_.async_read_some(buffer_.prepare(kReadSize), then(&Session::discard));
  }

  using Parser = beast::http::request_parser<beast::http::string_body>;

  ServerState& server_;
  Stream stream_;
  ConnectionTable::Ticket ticket_;
  beast::flat_buffer buffer_{4 * kReadSize};
  std::unique_ptr<Parser> parser_;
  Request request_;
  beast::http::response<beast::http::string_body> response_;
  bool keepAlive_ = false;
  bool continued_ = false;
  bool refused_ = false;
};

}  // namespace

void startSession(Socket socket, const std::shared_ptr<asio::ssl::context>& tls, ServerState& server) {
  if (tls) {
    std::make_shared<Session<asio::ssl::stream<Socket>>>(server, std::move(socket), *tls)->start();
  } else {
    std::make_shared<Session<Socket>>(server, std::move(socket))->start();
  }
}

}  // namespace preflight::http
