#include "sources/bundle/digest.hpp"

namespace preflight::bundle {
namespace {

constexpr std::size_t kLongestLine = 16U << 10U;
constexpr std::size_t kHead = 128U << 10U;
// For lines that only look like errors, and in all. The first must leave room for the known failures.
constexpr std::size_t kMiddleOfErrors = 128U << 10U;
constexpr std::size_t kMiddle = 768U << 10U;
constexpr std::size_t kTail = 256U << 10U;

}  // namespace

void Digest::feed(std::string_view piece) {
  while (!piece.empty()) {
    const auto room = piece.substr(0, kLongestLine - current_.text.size());
    const auto end = room.find('\n');
    current_.text += room.substr(0, end);
    piece.remove_prefix(end == std::string_view::npos ? room.size() : end + 1);
    // An endless line goes on under the same number.
    if (end != std::string_view::npos || current_.text.size() == kLongestLine) endLine();
    if (end != std::string_view::npos) ++current_.number;
  }
}

void Digest::endLine() {
  if (current_.text.empty()) return;
  if (tail_.empty() && kept_.text.size() < kHead) {
    keep(current_);
  } else {
    tailBytes_ += current_.text.size() + 1;
    tail_.push_back(current_);
  }
  current_.text.clear();
  for (; tailBytes_ > kTail; tail_.pop_front()) {
    tailBytes_ -= tail_.front().text.size() + 1;
    sift(tail_.front());
  }
}

// A progress bar, and an old Mac's file, end their lines with a carriage return alone.
void Digest::keep(const Line& line) {
  for (std::string_view rest = line.text; !rest.empty();) {
    const auto part = rest.substr(0, rest.find('\r'));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    kept_.text.append(part).append("\n");
    kept_.lineNumbers.push_back(line.number);
  }
}

void Digest::sift(const Line& line) {
  using Worth = rules::LineFilter::Worth;
  if (!filter_) filter_.emplace(model_);
  const Worth worth = filter_->worthOf(line.text);
  if (worth != Worth::None && kept_.text.size() < kHead + (worth == Worth::Much ? kMiddle : kMiddleOfErrors))
    keep(line);
}

rules::PastedText Digest::finish(std::string name) {
  endLine();
  for (const auto& line : tail_) keep(line);
  kept_.name = std::move(name);
  return std::move(kept_);
}

}  // namespace preflight::bundle
