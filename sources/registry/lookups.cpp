#include "sources/registry/lookups.hpp"

namespace preflight::registry {
namespace {

constexpr std::size_t kMostRemembered = 1024;
constexpr std::ptrdiff_t kMostUnderWay = 64;

}  // namespace

// A missing image may be about to be pushed, and a failing registry may recover. Both are kept just long enough to
// serve the calls that one kubectl apply causes.
bool Lookups::CachedAnswer::expired() const {
  if (!finished()) return false;
  return Clock::now() - started > std::chrono::seconds(answer.get().state == ImageAnswer::State::Present ? 600 : 10);
}

std::optional<ImageAnswer> Lookups::remembered(const std::string& reference) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(reference);
  if (found == entries_.end() || !found->second.finished() || found->second.expired()) return std::nullopt;
  return found->second.answer.get();
}

std::shared_future<ImageAnswer> Lookups::start(const std::string& reference) {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [full = entries_.size() >= kMostRemembered](const auto& entry) {
    return full ? entry.second.finished() : entry.second.expired();
  });
  if (const auto found = entries_.find(reference); found != entries_.end()) return found->second.answer;
  if (std::ranges::count_if(entries_, [](const auto& entry) { return !entry.second.finished(); }) >= kMostUnderWay)
    return {};

  const auto now = Clock::now();
  auto answer = std::async(std::launch::async, [this, image = ImageReference::parse(reference), now] {
    return client_.lookUp(image, now + kLookupTime);
  });
  return entries_.emplace(reference, CachedAnswer{answer.share(), now}).first->second.answer;
}

ImageAnswers Inquiry::answers() {
  if (lookups_ == nullptr) return nullptr;
  return [this](const std::string& reference) -> std::optional<ImageAnswer> {
    if (const auto found = fetched_.find(reference); found != fetched_.end()) return found->second;
    if (!lookups_->client().mayAsk(ImageReference::parse(reference))) return std::nullopt;
    // Kept here too, so that an answer cannot expire between the two runs.
    if (const auto answer = lookups_->remembered(reference)) return fetched_[reference] = *answer;
    wanted_.insert(reference);
    return ImageAnswer{.reason = "it was not asked in time"};
  };
}

void Inquiry::fetchWanted(Clock::time_point deadline) {
  std::map<std::string, std::shared_future<ImageAnswer>> started;
  for (const auto& reference : std::exchange(wanted_, {})) started.emplace(reference, lookups_->start(reference));
  for (const auto& [reference, answer] : started) {
    const bool ready = answer.valid() && answer.wait_until(deadline) == std::future_status::ready;
    fetched_[reference] = ready ? answer.get() : ImageAnswer{.reason = "it did not answer within two seconds"};
  }
}

}  // namespace preflight::registry
