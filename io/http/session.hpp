#pragma once

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/thread_pool.hpp>

#include "io/http/connection_table.hpp"
#include "io/http/server.hpp"

namespace preflight::http {

// A named executor spares each operation the cost of a type-erased one.
using Socket = boost::asio::basic_stream_socket<boost::asio::ip::tcp, boost::asio::io_context::executor_type>;

// What a server's connections share.
struct ServerState {
  explicit ServerState(ServerOptions settings)
      : options(std::move(settings)), table(options.mostConnections, options.mostBytesInFlight) {}

  const ServerOptions options;
  ConnectionTable table;
  std::atomic<bool> draining = false;
  boost::asio::thread_pool* waitingPool = nullptr;
};

// Serves one connection on its socket's thread, with TLS if there is a context.
void startSession(Socket socket, const std::shared_ptr<boost::asio::ssl::context>& tls, ServerState& server);

}  // namespace preflight::http
