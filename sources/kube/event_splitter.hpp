#pragma once

#include "sources/manifest/json_reader.hpp"

namespace preflight::kube {

// Cuts a watch stream into events at its newlines, wherever the pieces happen to end.
class EventSplitter {
 public:
  // Twice what etcd stores, for JSON's escapes.
  static constexpr std::size_t kLargestEvent = 8U << 20U;

  explicit EventSplitter(std::function<void(View event)> onEvent) : onEvent_(std::move(onEvent)) {}
  // Throws SyntaxError for an event that is no JSON or is too large.
  void feed(std::string_view piece);

 private:
  std::function<void(View)> onEvent_;
  std::string pending_;
};

}  // namespace preflight::kube
