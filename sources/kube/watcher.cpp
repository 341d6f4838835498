#include "sources/kube/watcher.hpp"

#include "io/system/log.hpp"
#include "sources/kube/event_splitter.hpp"

namespace preflight::kube {
namespace {

using namespace std::chrono_literals;

// We are installed before the operator, so its CRDs are looked for again this often.
constexpr auto kCrdPoll = 2s;
// No denial rests on the other kinds that a cluster may lack.
constexpr auto kApiPoll = 1min;
// Past this, the last state is no longer evidence.
constexpr auto kStaleAfter = 15min;

std::optional<ClaimSieve> sieveFor(rules::Kind kind) {
  if (kind != rules::Kind::Claim && kind != rules::Kind::ClaimTemplate) return std::nullopt;
  return ClaimSieve(kind);
}

}  // namespace

Watcher::Watcher(Api& api, LiveState& state, rules::Kind kind, Clock::duration longestSilence, ProbePods probes)
    : api_(api),
      state_(state),
      kind_(kind),
      longestSilence_(longestSilence),
      sieve_(sieveFor(kind)),
      probes_(std::move(probes)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Watcher::run(const std::stop_token& stop) {
  while (sleepFor(step(stop), stop)) {
  }
}

Clock::duration Watcher::step(const std::stop_token& stop) {
  try {
    if (version_.empty()) list(stop);
    return watch(stop) ? Clock::duration() : afterFailure("the watch ended at once");
  } catch (const ApiError& error) {
    return afterRefusal(error);
  } catch (const http::TransportError& error) {
    return stop.stop_requested() ? Clock::duration() : afterFailure(error.what());
  } catch (const std::exception& error) {
    // Resuming would only meet the same bad event again.
    version_.clear();
    return afterFailure(error.what());
  }
}

Clock::duration Watcher::afterRefusal(const ApiError& error) {
  if (error.status() == 404) {
    const bool builtIn = rules::isDraKind(kind_);
    forget(builtIn ? "are not served as resource.k8s.io/v1" : "are not installed");
    lastContact_ = Clock::now();
    return rules::isOptionalKind(kind_) ? Clock::duration(kApiPoll) : kCrdPoll;
  }
  // An API server that has just started refuses everyone for a moment, so a state that we have is kept.
  if (error.status() == 403 && !listed_) forget("may not be listed");
  if (error.status() == 410 || contains(error.what(), "Too large resource version")) version_.clear();
  return std::max<Clock::duration>(afterFailure(error.what()), error.retryAfter());
}

Clock::duration Watcher::afterFailure(std::string_view cause) {
  if (listed_ && age() > kStaleAfter) forget("have not been confirmed for 15 minutes");
  if (Clock::now() - std::exchange(lastFailure_, Clock::now()) > 2min) backoff_ = {};
  backoff_ = std::clamp<Clock::duration>(backoff_ * 2, 800ms, 30s);
  logWarning("watch failed", {{"kind", rules::infoOf(kind_).name}, {"error", cause}});
  return backoff_ * std::uniform_int_distribution(50, 100)(random_) / 100;
}

void Watcher::forget(std::string_view why) {
  bool news = false;
  state_.change(kind_, [&](rules::StateBuilder& builder) {
    news = builder.markUnknown(kind_, why);
    return builder.keepOnly(kind_, {}) || news;
  });
  state_.publishNow();
  if (news) logInfo("kind unknown", {{"reason", fmt::format("{} {}", rules::infoOf(kind_).plural, why)}});
  version_.clear();
  listed_ = false;
  synced_ = true;
}

http::Call Watcher::prepare(const std::stop_token& stop) const {
  return kind_ == rules::Kind::HostFacts ? probes_.prepare(api_, stop) : api_.prepare(collectionPath(kind_), stop);
}

View Watcher::sift(View listed, Json& storage) {
  if (sieve_) return storage = sieve_->keep(listed);
  if (kind_ != rules::Kind::HostFacts) return listed;
  auto news = reports_.sift(listed, false, currentTime());
  return news && !news->gone ? View(storage = std::move(news->document)) : View();
}

void Watcher::list(const std::stop_token& stop) {
  std::set<std::string> keys;
  if (sieve_) sieve_->clear();
  reports_.clear();
  // Objects go in as they arrive, so that no page is held; those that vanished go only after the last page.
  auto version = api_.list(prepare(stop), [&](View listed) {
    Json sifted;
    const View object = sift(listed, sifted);
    if (!object.present()) return;
    keys.insert(rules::StateBuilder::keyOf(kind_, object));
    state_.change(kind_, [&](rules::StateBuilder& builder) { return builder.put(kind_, object); });
  });
  state_.change(kind_, [&](rules::StateBuilder& builder) {
    const bool changed = builder.keepOnly(kind_, keys);
    return builder.markKnown(kind_) || changed;
  });
  state_.publishNow();
  version_ = std::move(version);
  lastContact_ = Clock::now();
  listed_ = true;
  synced_ = true;
  logInfo("listed", {{"kind", rules::infoOf(kind_).name}, {"objects", keys.size()}});
}

bool Watcher::watch(const std::stop_token& stop) {
  const std::chrono::seconds timeout(std::uniform_int_distribution(300, 600)(random_));
  const auto started = Clock::now();
  http::Call call = prepare(stop);
  call.url.with("watch", "true")
      .with("resourceVersion", version_)
      .with("allowWatchBookmarks", "true")
      .with("timeoutSeconds", std::to_string(timeout.count()));
  call.deadline = started + timeout + 10s;
  call.longestSilence = longestSilence_;

  bool opened = false;
  bool anyEvent = false;
  EventSplitter splitter([&](View event) {
    apply(event);
    anyEvent = true;
  });
  call.onBody = [&](std::string_view piece) {
    opened = true;
    lastContact_ = Clock::now();
    splitter.feed(piece);
    return true;
  };
  try {
    if (const http::Reply reply = api_.send(std::move(call)); reply.status != 200) throw ApiError(reply);
  } catch (const http::TransportError& error) {
    if (!opened || error.cause() != http::TransportError::Cause::TimedOut) throw;
  }
  return anyEvent || stop.stop_requested() || Clock::now() - started >= 1s;
}

void Watcher::apply(View event) {
  const auto type = event["type"].str();
  const View object = event["object"];
  // An expired version arrives like this, inside a 200.
  if (type == "ERROR")
    throw ApiError({static_cast<unsigned>(object["code"].integer().value_or(500)), {}, dump(object)});
  version_ = object.at("metadata.resourceVersion").str();
  if (type == "BOOKMARK") return;
  const bool gone = type == "DELETED";
  if (kind_ == rules::Kind::HostFacts) {
    if (const auto news = reports_.sift(object, gone, currentTime())) state_.note(kind_, news->document, news->gone);
    return;
  }
  if (!sieve_) return state_.note(kind_, object, gone);
  const Json sifted = gone ? Json() : sieve_->keep(object);
  if (!sifted.is_null()) return state_.note(kind_, sifted, false);
  if (sieve_->drop(object)) state_.note(kind_, object, true);
}

}  // namespace preflight::kube
