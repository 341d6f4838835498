#pragma once

#include <functional>
#include <memory>

#include "certs/certificate.hpp"
#include "io/system/system.hpp"

namespace preflight::http {

struct Request {
  std::string method;
  // Without the query.
  std::string path;
  std::string body;
};

struct Response {
  unsigned status = 200;
  std::string body;
  std::string contentType = "text/plain; charset=utf-8";
  // Work that takes long, or waits on others. It runs on a thread of its own, while the request lives, and gives the
  // real response.
  std::function<Response()> later;
};

struct ServerOptions {
  // "HOST:PORT", where an empty host means every address and port 0 any free port.
  std::string listen;
  bool tls = false;
  // PEM. If set, every client must show a certificate from it.
  std::string clientAuthorities;
  std::size_t threads = 1;
  // For Response::later; a handler that uses it needs at least one.
  std::size_t waitingThreads = 0;

  // An UPDATE carries two objects of up to 3 MiB each.
  std::size_t largestBody = 8U << 20U;
  std::size_t mostBytesInFlight = 32U << 20U;
  // At about 100 KiB each with TLS.
  std::size_t mostConnections = 512;
  // For the handshake, for a request from its first byte, and for the reply.
  Clock::duration requestTimeout = std::chrono::seconds(10);
  // Longer than the API server's 90 s, so that we never close a connection just as it is reused.
  Clock::duration idleTimeout = std::chrono::seconds(120);

  std::function<Response(const Request&)> handler;
  // Told of each request that is refused before it reaches the handler, or on which the handler throws.
  std::function<void(unsigned status)> onRefusal;
};

// HTTP/1.1 with keep-alive. It serves from construction to destruction.
class Server {
 public:
  // Throws UserError if it cannot listen.
  explicit Server(ServerOptions options);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  std::string address() const;
  // For new connections; there are none before the first pair. Throws if the pair does not load, and keeps the old.
  void useCertificate(const certs::KeyPair& pair);
  // False once one of its threads has not come back for work within the request time-out.
  bool responsive() const;
  // Asks each client to go elsewhere after its next reply.
  void beginDrain();
  // Stops accepting, and waits for the requests under way.
  void finish(Clock::duration patience);

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace preflight::http
