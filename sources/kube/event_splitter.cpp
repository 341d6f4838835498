#include "sources/kube/event_splitter.hpp"

#include "sources/kube/api.hpp"

namespace preflight::kube {

void EventSplitter::feed(std::string_view piece) {
  static const manifest::Shape shape = bulkOf("object");
  while (!piece.empty()) {
    const auto newline = piece.find('\n');
    const auto part = piece.substr(0, newline);
    if (pending_.size() + part.size() > kLargestEvent) throw manifest::SyntaxError(1, "a watch event is over 8 MiB");
    pending_.append(part);
    if (newline == std::string_view::npos) return;
    piece.remove_prefix(newline + 1);
    const std::string line = std::exchange(pending_, {});
    if (!trim(line).empty()) onEvent_(manifest::parseJson(line, {.shape = &shape}));
  }
}

}  // namespace preflight::kube
