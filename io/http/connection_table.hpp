#pragma once

#include <functional>
#include <list>
#include <mutex>

#include "io/system/system.hpp"

namespace preflight::http {

// Keeps a server's connections within their deadlines and its memory within bounds. At a limit it closes the
// least deserving connection instead of refusing the new one, so that idlers cannot lock the API server out.
class ConnectionTable {
 public:
  enum class Phase { Idle, Reading, Answering };

  struct Connection {
    // Must not call back into the table.
    std::function<void()> close;
    Phase phase = Phase::Reading;
    Clock::time_point since;
    Clock::time_point deadline;
    std::size_t bytes = 0;
    bool served = false;
    bool closing = false;
  };
  using Ticket = std::list<Connection>::iterator;

  ConnectionTable(std::size_t mostConnections, std::size_t mostBytes)
      : mostConnections_(mostConnections), mostBytes_(mostBytes) {}

  Ticket admit(std::function<void()> close, Clock::duration timeout);
  void release(Ticket ticket);
  // Becoming idle gives back the bytes that were held.
  void enter(Ticket ticket, Phase phase, Clock::duration timeout);
  // Notes how much of a body has arrived. False if there is no room for it.
  bool hold(Ticket ticket, std::size_t bytes);

  void closeOverdue(Clock::time_point now);
  void closeIdle();
  // For when the process has run out of descriptors.
  void makeRoom();
  std::size_t size() const;

 private:
  void closeEntry(Connection& entry);
  void evictOne();

  const std::size_t mostConnections_;
  const std::size_t mostBytes_;
  mutable std::mutex mutex_;
  std::list<Connection> entries_;
  std::size_t open_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace preflight::http
