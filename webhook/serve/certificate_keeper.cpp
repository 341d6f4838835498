#include "webhook/serve/certificate_keeper.hpp"

#include "io/system/log.hpp"

namespace preflight::serve {

CertificateKeeper::CertificateKeeper(AuthorityStore store, certs::Schedule schedule, Strings names, UseCertificate use)
    : store_(std::move(store)),
      schedule_(schedule),
      names_(std::move(names)),
      use_(std::move(use)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void CertificateKeeper::run(const std::stop_token& stop) {
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) logWarning("certificate upkeep failed", {{"error", error.what()}});
    }
  };
  // A quick second look settles a race, but a tool that keeps undoing our writes must not make us spin.
  int quickLooks = 0;
  do {
    bool settled = true;
    attempt([&] { settled = reconcile(stop); });
    // The leaf needs only the CA in memory, so it is renewed even while the API server is away.
    attempt([&] { renewLeaf(); });
    if (trustedSince_ && !leaf_.empty()) ready_ = true;
    quickLooks = settled ? 0 : quickLooks + 1;
  } while (
      sleepFor(quickLooks > 0 && quickLooks < 5 ? std::chrono::milliseconds(50) : schedule_.checkInterval(), stop));
}

bool CertificateKeeper::reconcile(const std::stop_token& stop) {
  const auto stored = store_.read(stop);
  if (std::chrono::abs(skew_.exchange(stored.skew) - stored.skew) > std::chrono::minutes(1))
    logWarning("clock skew", {{"apiServerAheadBySeconds", stored.skew.count()}});
  const Time now = serverTime();
  // A deleted or corrupt Secret is restored from memory, so that no certificate in use loses its trust.
  const bool usable = certs::canSign(stored.authorities.current, now) || certs::canSign(stored.authorities.next, now);
  const certs::Authorities& base = usable ? stored.authorities : authorities_;
  const bool trusted =
      base.next == authorities_.next && trustedSince_ && Clock::now() - *trustedSince_ >= schedule_.overlap();
  const certs::Authorities wanted = certs::advance(base, now, schedule_, trusted);
  if (wanted != stored.authorities) {
    if (!store_.write(stored, wanted, stop)) return false;
    logInfo("CA written", {{"expires", formatTime(certs::expiryOf(wanted.current.certificate).value_or(now))},
                           {"rotating", !wanted.next.key.empty()}});
  }
  if (wanted.bundle() != authorities_.bundle()) trustedSince_.reset();
  authorities_ = wanted;

  const auto since = std::exchange(trustedSince_, std::nullopt);
  if (store_.publish(wanted.bundle(), stop)) trustedSince_ = since.value_or(Clock::now());
  return trustedSince_.has_value();
}

void CertificateKeeper::renewLeaf() {
  const Time now = serverTime();
  const certs::KeyPair& issuer = authorities_.current;
  if (!certs::canSign(issuer, now)) return;
  // A leaf that already ends with its CA cannot be made to last longer.
  const bool due = certs::isDue(leaf_, now, schedule_.leafLifetime()) &&
                   certs::expiryOf(leaf_) < certs::expiryOf(issuer.certificate);
  if (leafIssuer_ == issuer.certificate && !due) return;
  const auto pair = certs::issueServingPair(issuer, names_, now, schedule_.leafLifetime());
  use_(pair);
  leaf_ = pair.certificate;
  leafIssuer_ = issuer.certificate;
}

}  // namespace preflight::serve
