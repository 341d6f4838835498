#pragma once

#include <future>
#include <mutex>
#include <set>

#include "sources/registry/client.hpp"

namespace preflight::registry {

// For all the look-ups of one judgement together.
inline constexpr std::chrono::seconds kLookupTime{2};

// Runs look-ups side by side and remembers their answers for a while. Safe to share between threads.
class Lookups {
 public:
  explicit Lookups(const Options& options) : client_(options) {}

  const Client& client() const { return client_; }
  // Never waits.
  std::optional<ImageAnswer> remembered(const std::string& reference);
  // Starts a look-up unless one is under way. The future is invalid if too many are.
  std::shared_future<ImageAnswer> start(const std::string& reference);

 private:
  struct CachedAnswer {
    std::shared_future<ImageAnswer> answer;
    Clock::time_point started;
    bool finished() const { return answer.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }
    bool expired() const;
  };

  const Client client_;
  std::mutex mutex_;
  std::map<std::string, CachedAnswer> entries_;
};

// The registry's part in one judgement. The rules are pure, so they run twice: first to learn which references
// matter, then with the answers.
class Inquiry {
 public:
  // Null means that no registry may be asked.
  explicit Inquiry(Lookups* lookups) : lookups_(lookups) {}

  // For rules::Environment. It never waits, and must not outlive this.
  ImageAnswers answers();
  bool wantsMore() const { return !wanted_.empty(); }
  void fetchWanted(Clock::time_point deadline);

  // Judges, and again with the answers if any were lacking.
  template <typename Judge>
  auto settle(const Judge& judge) {
    auto result = judge();
    // The second round asks about the images that the remedies for the first one's findings name.
    for (int round = 0; round < 2 && wantsMore(); ++round) {
      fetchWanted(Clock::now() + kLookupTime);
      result = judge();
    }
    return result;
  }

 private:
  Lookups* lookups_;
  std::set<std::string> wanted_;
  std::map<std::string, ImageAnswer> fetched_;
};

}  // namespace preflight::registry
