#include "io/http/client.hpp"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include "io/http/channel.hpp"
#include "io/system/error.hpp"

namespace preflight::http {
namespace {

namespace beast = boost::beast;
namespace ssl = boost::asio::ssl;

constexpr std::size_t kLargestHeldBody = 8U << 20U;

void trustSystem(ssl::context& context) {
  context.set_default_verify_paths();
  // A static binary's built-in path is Debian's, so the other distributions' are tried if it is absent.
  boost::system::error_code absent;
  if (environmentVariable("SSL_CERT_FILE").empty() && !std::filesystem::exists(X509_get_default_cert_file())) {
    for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"}) {
      if (!context.load_verify_file(file, absent)) break;
    }
  }
  ERR_clear_error();
}

void writeRequest(Channel& channel, const Call& call) {
  beast::http::request<beast::http::string_body> request;
  request.method_string(call.method);
  request.target(call.url.target);
  request.set("Host", call.url.authority());
  request.set("User-Agent", "gpu-preflight");
  request.keep_alive(false);
  for (const auto& [name, value] : call.headers) {
    if (value.find_first_of("\r\n") != std::string::npos)
      throw TransportError(fmt::format("the {} header would span lines", name));
    request.insert(name, value);
  }
  request.body() = call.body;
  request.prepare_payload();
  boost::system::error_code error;
  beast::http::write(channel, request, error);
  requireNoError(error, fmt::format("write to {}", call.url.authority()));
}

Reply readReply(Channel& channel, const Call& call) {
  const auto reading = fmt::format("read from {}", call.url.authority());
  std::vector<char> piece(1U << 16U);
  beast::flat_buffer buffer;
  buffer.reserve(piece.size() / 2);
  beast::http::response_parser<beast::http::buffer_body> parser;
  parser.body_limit(std::numeric_limits<std::uint64_t>::max());
  parser.header_limit(1U << 16U);
  boost::system::error_code error;
  beast::http::read_header(channel, buffer, parser, error);
  requireNoError(error, reading);

  Reply reply{.status = parser.get().result_int()};
  for (const auto& field : parser.get()) {
    auto& value = reply.headers[lowercase(field.name_string())];
    value.append(value.empty() ? "" : ", ").append(field.value());
  }
  const bool streams = call.onBody && reply.status == 200;
  bool wanted = !streams || call.onBody("");
  while (wanted && !parser.is_done()) {
    parser.get().body().data = piece.data();
    parser.get().body().size = piece.size();
    beast::http::read_some(channel, buffer, parser, error);
    if (error != beast::http::error::need_buffer) requireNoError(error, reading);
    const std::string_view fresh(piece.data(), piece.size() - parser.get().body().size);
    if (streams) {
      wanted = call.onBody(fresh);
    } else if (reply.body.append(fresh).size() > kLargestHeldBody) {
      throw TransportError(fmt::format("the reply of {} is over 8 MiB", call.url.authority()));
    }
  }
  return reply;
}

}  // namespace

struct Client::Context {
  ssl::context tls{ssl::context::tls_client};
};

Client::Client(ClientTls tls) : tls_(std::move(tls)), context_(std::make_shared<Context>()) {
  ssl::context& context = context_->tls;
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  // As in Go, a trusted certificate need not be a root.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context.native_handle()), X509_V_FLAG_PARTIAL_CHAIN);
  if (tls_.authorities.empty() || tls_.alsoSystemAuthorities) trustSystem(context);
  boost::system::error_code error;
  if (!tls_.authorities.empty() && context.add_certificate_authority(boost::asio::buffer(tls_.authorities), error)) {
    throw UserError("the certificate authority is not a PEM certificate");
  }
  if (!tls_.certificate.empty() && (context.use_certificate_chain(boost::asio::buffer(tls_.certificate), error) ||
                                    context.use_private_key(boost::asio::buffer(tls_.key), ssl::context::pem, error))) {
    throw UserError(fmt::format("the client certificate and key do not load: {}", error.message()));
  }
}

Reply Client::send(const Call& call) const {
  auto channel = connectTo(call.proxy.value_or(call.url), call);
  if (call.proxy) {
    if (call.proxy->scheme == "https") {
      // The proxy's certificate may be public or from the server's CA, and it gets no client certificate.
      const Client proxyClient({.authorities = tls_.authorities, .alsoSystemAuthorities = true});
      channel = startTls(std::move(channel), proxyClient.context_->tls, call.proxy->host, !tls_.insecure);
    }
    tunnel(*channel, *call.proxy, call.url);
  }
  if (call.url.scheme == "https") {
    channel = startTls(std::move(channel), context_->tls, tls_.serverName.empty() ? call.url.host : tls_.serverName,
                       !tls_.insecure);
  }
  writeRequest(*channel, call);
  return readReply(*channel, call);
}

}  // namespace preflight::http
