#include "io/http/connection_table.hpp"

#include <utility>

namespace preflight::http {

ConnectionTable::Ticket ConnectionTable::admit(std::function<void()> close, Clock::duration timeout) {
  const std::lock_guard lock(mutex_);
  if (open_ >= mostConnections_) evictOne();
  const auto now = Clock::now();
  const auto ticket =
      entries_.insert(entries_.end(), {.close = std::move(close), .since = now, .deadline = now + timeout});
  if (++open_ > mostConnections_) closeEntry(*ticket);
  return ticket;
}

void ConnectionTable::release(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  if (!ticket->closing) --open_;
  bytes_ -= ticket->bytes;
  entries_.erase(ticket);
}

void ConnectionTable::enter(Ticket ticket, Phase phase, Clock::duration timeout) {
  const auto now = Clock::now();
  const std::lock_guard lock(mutex_);
  ticket->phase = phase;
  ticket->since = now;
  ticket->deadline = now + timeout;
  ticket->served = ticket->served || phase == Phase::Answering;
  if (phase == Phase::Idle) bytes_ -= std::exchange(ticket->bytes, 0);
}

bool ConnectionTable::hold(Ticket ticket, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (ticket->closing) return false;
  bytes_ += bytes - std::exchange(ticket->bytes, bytes);
  while (bytes_ > mostBytes_) {
    // The largest unfinished body goes, which is never a review of the usual size.
    Connection* largest = &*ticket;
    for (auto& entry : entries_) {
      if (entry.phase == Phase::Reading && entry.bytes > largest->bytes) largest = &entry;
    }
    if (largest == &*ticket) {
      bytes_ -= std::exchange(ticket->bytes, 0);
      return false;
    }
    closeEntry(*largest);
  }
  return true;
}

void ConnectionTable::closeEntry(Connection& entry) {
  if (std::exchange(entry.closing, true)) return;
  --open_;
  bytes_ -= std::exchange(entry.bytes, 0);
  entry.close();
}

// A crowd that has never sent a request goes first. A few such are just newcomers, and then age alone decides.
void ConnectionTable::evictOne() {
  const auto unserved =
      std::ranges::count_if(entries_, [](const Connection& entry) { return !entry.served && !entry.closing; });
  const bool crowd = static_cast<std::size_t>(unserved) > open_ / 4;
  Connection* victim = nullptr;
  for (auto& entry : entries_) {
    if (entry.closing || entry.phase == Phase::Answering || (crowd && entry.served)) continue;
    if (victim == nullptr || entry.since < victim->since) victim = &entry;
  }
  if (victim != nullptr) closeEntry(*victim);
}

void ConnectionTable::closeOverdue(Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  for (auto& entry : entries_) {
    if (entry.deadline <= now) closeEntry(entry);
  }
}

void ConnectionTable::closeIdle() {
  const std::lock_guard lock(mutex_);
  for (auto& entry : entries_) {
    if (entry.phase == Phase::Idle) closeEntry(entry);
  }
}

void ConnectionTable::makeRoom() {
  const std::lock_guard lock(mutex_);
  evictOne();
}

std::size_t ConnectionTable::size() const {
  const std::lock_guard lock(mutex_);
  return entries_.size();
}

}  // namespace preflight::http
