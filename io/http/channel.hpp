#pragma once

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/buffer.hpp>
#include <boost/asio/ssl/context.hpp>

#include "io/http/client.hpp"

namespace preflight::http {

// A blocking byte stream that keeps to its call's deadline. Layers stack: TCP, TLS to a proxy, TLS to the server.
class Channel {
 public:
  Channel() = default;
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  virtual ~Channel() = default;

  // NOLINTBEGIN(readability-identifier-naming): Asio's SyncStream concept names these.
  using lowest_layer_type = Channel;
  using executor_type = boost::asio::any_io_executor;
  Channel& lowest_layer() { return *this; }
  virtual executor_type get_executor() = 0;

  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers, boost::system::error_code& error) {
    return receive(firstOf<boost::asio::mutable_buffer>(buffers), error);
  }
  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers, boost::system::error_code& error) {
    return transmit(firstOf<boost::asio::const_buffer>(buffers), error);
  }
  // The concept demands the throwing forms, though nothing calls them.
  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers);
  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers);
  // NOLINTEND(readability-identifier-naming)

 private:
  template <typename Buffer, typename Buffers>
  static Buffer firstOf(const Buffers& buffers) {
    const auto end = boost::asio::buffer_sequence_end(buffers);
    const auto found =
        std::find_if(boost::asio::buffer_sequence_begin(buffers), end, [](Buffer buffer) { return buffer.size() > 0; });
    return found != end ? Buffer(*found) : Buffer();
  }

  virtual std::size_t receive(boost::asio::mutable_buffer buffer, boost::system::error_code& error) = 0;
  virtual std::size_t transmit(boost::asio::const_buffer buffer, boost::system::error_code& error) = 0;
};

// These throw TransportError.
std::unique_ptr<Channel> connectTo(const Url& url, const Call& call);
std::unique_ptr<Channel> startTls(std::unique_ptr<Channel> below, boost::asio::ssl::context& context,
                                  const std::string& name, bool verify);
// Turns a connection to an http, https or socks5 proxy into one to the target.
void tunnel(Channel& channel, const Url& proxy, const Url& target);
void requireNoError(const boost::system::error_code& error, std::string_view doing);

}  // namespace preflight::http
