#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include "io/http/channel.hpp"

namespace preflight::http {
namespace {

void sendBytes(Channel& channel, const std::string& bytes) {
  boost::system::error_code error;
  boost::asio::write(channel, boost::asio::buffer(bytes), error);
  requireNoError(error, "write to the proxy");
}

std::string receiveBytes(Channel& channel, std::size_t size) {
  std::string bytes(size, '\0');
  boost::system::error_code error;
  boost::asio::read(channel, boost::asio::buffer(bytes), error);
  requireNoError(error, "read from the proxy");
  return bytes;
}

std::string withLength(std::string_view text) {
  if (text.size() > 255) throw TransportError("a name or password is too long for SOCKS");
  return static_cast<char>(text.size()) + std::string(text);
}

// RFC 1928 and RFC 1929. The proxy resolves the name.
void tunnelBySocks(Channel& channel, const Url& proxy, const Url& target) {
  const char method = proxy.credentials.empty() ? 0 : 2;
  sendBytes(channel, {5, 1, method});
  if (receiveBytes(channel, 2)[1] != method) throw TransportError("the SOCKS proxy wants another way of logging in");
  if (method != 0) {
    const auto colon = proxy.credentials.find(':');
    const auto password = colon == std::string::npos ? "" : proxy.credentials.substr(colon + 1);
    sendBytes(channel, std::string{1} + withLength(proxy.credentials.substr(0, colon)) + withLength(password));
    if (receiveBytes(channel, 2)[1] != 0) throw TransportError("the SOCKS proxy refused the login");
  }
  const int port = std::stoi(target.portOrDefault());
  sendBytes(channel, std::string{5, 1, 0, 3} + withLength(target.host) +
                         std::string{static_cast<char>(port / 256), static_cast<char>(port % 256)});
  const auto reply = receiveBytes(channel, 5);
  if (reply[1] != 0) throw TransportError(fmt::format("the SOCKS proxy cannot reach {}", target.authority()));
  // The rest of its own address, and the port.
  receiveBytes(channel, 2U + (reply[3] == 1 ? 3U : (reply[3] == 4 ? 15U : static_cast<unsigned char>(reply[4]))));
}

void tunnelByConnect(Channel& channel, const Url& proxy, Url target) {
  namespace message = boost::beast::http;
  target.port = target.portOrDefault();
  message::request<message::string_body> request(message::verb::connect, target.authority(), 11);
  request.set("Host", target.authority());
  if (!proxy.credentials.empty()) request.set("Proxy-Authorization", "Basic " + encodeBase64(proxy.credentials));
  boost::system::error_code error;
  message::write(channel, request, error);
  boost::beast::flat_buffer buffer;
  message::response_parser<message::buffer_body> parser;
  parser.skip(true);
  if (!error) message::read_header(channel, buffer, parser, error);
  requireNoError(error, "talk to the proxy");
  if (parser.get().result_int() != 200) {
    throw TransportError(fmt::format("the proxy answers {} for {}", parser.get().result_int(), target.authority()));
  }
}

}  // namespace

void tunnel(Channel& channel, const Url& proxy, const Url& target) {
  if (proxy.scheme == "socks5") return tunnelBySocks(channel, proxy, target);
  if (!isOneOf(proxy.scheme, {"http", "https"}))
    throw TransportError(fmt::format("a {} proxy is not supported; use http, https or socks5", proxy.scheme));
  tunnelByConnect(channel, proxy, target);
}

}  // namespace preflight::http
