// The webhook's HTTP server with nothing behind it: the least that a review could cost.
#include <unistd.h>

#include <iostream>
#include <span>

#include "io/http/server.hpp"
#include "io/system/system.hpp"

int main(int argc, char** argv) {
  using namespace preflight;
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  if (arguments.size() != 4) {
    std::cerr << "usage: limit-server HOST:PORT CERTIFICATE KEY\n";
    return 2;
  }
  const auto admit = [](const http::Request&) {
    return http::Response{200, R"({"response":{"allowed":true}})", "application/json"};
  };
  http::Server server({.listen = arguments[1], .tls = true, .threads = 2, .handler = admit});
  server.useCertificate({readSmallFile(arguments[2]), readSmallFile(arguments[3])});
  pause();
}
