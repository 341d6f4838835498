#include "rules/catalog/driver_images.hpp"

namespace preflight::rules {
namespace {

// Systems do gain images, as Rocky did, so "never" expires for versions that the catalog has not seen.
constexpr std::chrono::days kNeverHoldsFor{365};

bool isUbuntuLts(const OperatingSystem& os) {
  const auto version = Version::parse(os.version);
  return version.parts[0] % 2 == 0 && version.parts[1] == 4;
}

Availability unverified(std::string reason) {
  return {Availability::State::Unverified, std::move(reason)};
}
Availability missing(std::string reason) {
  return {Availability::State::Missing, std::move(reason)};
}

Availability precompiledAvailability(const Catalog& catalog, const DriverTag& tag) {
  if (tag.os.id != "ubuntu") return missing("NVIDIA publishes precompiled images for Ubuntu only");
  const auto kernel = Version::parse(tag.kernel);
  const auto series = fmt::format("{}.{}", kernel.parts[0], kernel.parts[1]);
  const bool hadJob = std::ranges::any_of(catalog.precompiled, [&](const auto& job) {
    return job.os == tag.os.tag() && job.branch == tag.version && job.kernel == series &&
           has(job.flavours, kernelFlavour(tag.kernel));
  });
  if (hadJob) return {};
  return unverified(fmt::format("no precompiled build of branch {} is known for a kernel like {} on {}",
                                clip(tag.version), clip(tag.kernel), tag.os.tag()));
}

Availability signedAvailability(const Catalog& catalog, const DriverTag& tag) {
  const auto branch = tag.version.substr(0, tag.version.find('-'));
  if (has(catalog.signedBranches, branch) && has(catalog.signedSystems, tag.os.tag())) return {};
  return unverified("signed images were built only until 2023, for the branches and Ubuntu releases of that time");
}

}  // namespace

DriverTag DriverTag::parse(std::string_view tag) {
  DriverTag parsed;
  const auto lastDash = tag.rfind('-');
  if (lastDash == std::string_view::npos) return {.version = std::string(tag)};
  const auto suffix = tag.substr(lastDash + 1);
  parsed.os = OperatingSystem::fromTag(suffix).value_or(OperatingSystem{std::string(suffix), ""});
  tag = tag.substr(0, lastDash);
  // A kernel release is the first later part that starts with a digit.
  for (auto dash = tag.find('-'); dash != std::string_view::npos; dash = tag.find('-', dash + 1)) {
    if (!isDigits(tag.substr(dash + 1, 1))) continue;
    parsed.kernel = tag.substr(dash + 1);
    tag = tag.substr(0, dash);
    break;
  }
  parsed.version = tag;
  return parsed;
}

std::string DriverTag::str() const {
  return version + (kernel.empty() ? "" : "-") + kernel + "-" + os.tag();
}

std::string_view kernelFlavour(std::string_view kernel) {
  const auto abi = kernel.find('-');
  const auto flavour = abi == std::string_view::npos ? abi : kernel.find('-', abi + 1);
  return flavour == std::string_view::npos ? std::string_view() : kernel.substr(flavour + 1);
}

Version kernelVersion(std::string_view kernel) {
  return Version::parse(replaceAll(std::string(kernel), "-", "."));
}

const NeverPublished* neverPublished(const Catalog& catalog, const OperatingSystem& os) {
  const auto found = std::ranges::find_if(catalog.neverPublished, [&](const auto& row) {
    return row.os == os.id && (!row.versions || row.versions->contains(Version::parse(os.version))) &&
           (!row.interimOnly || (!os.version.empty() && !isUbuntuLts(os)));
  });
  return found != catalog.neverPublished.end() ? &*found : nullptr;
}

bool isPublished(const Catalog& catalog, const DriverTag& tag) {
  const DriverRow* row = tag.kernel.empty() ? catalog.driver(tag.version) : nullptr;
  return (row != nullptr && has(row->published, tag.os.tag())) ||
         (!catalog.otherTags.empty() && catalog.otherTags.contains(tag.str()));
}

Availability availabilityOf(const Catalog& catalog, const DriverTag& tag, Time today) {
  if (isPublished(catalog, tag)) return {};
  const std::string os = tag.os.tag();
  const DriverRow* row = catalog.driver(tag.version);
  const NeverPublished* never = neverPublished(catalog, tag.os);
  // A refreshed image list may have overtaken the table.
  if (never != nullptr &&
      std::ranges::any_of(catalog.drivers, [&](const auto& other) { return has(other.published, os); }))
    never = nullptr;
  if (never != nullptr && never->confidence == Confidence::High) {
    const auto reason = fmt::format("NVIDIA has never published a driver image for {}", os);
    if (row != nullptr || today - catalog.date < kNeverHoldsFor) return missing(reason);
    return unverified(fmt::format("{}, though the catalog is over a year old", reason));
  }
  if (!tag.kernel.empty()) return precompiledAvailability(catalog, tag);
  if (never != nullptr) return unverified(fmt::format("no driver image for {} has ever been seen", os));
  if (tag.version.ends_with("-signed")) return signedAvailability(catalog, tag);
  if (row == nullptr) return unverified(fmt::format("the catalog has not seen version {}", clip(tag.version)));
  if (has(row->missing, os)) return missing("this very tag was reported missing from the registry");
  if (has(row->maybe, os))
    return unverified("NVIDIA's release jobs covered this pair, but the image was never seen in the registry");
  // Other systems' tags are cheap retags, which were also pushed by hand.
  if (row->status == DriverRow::Status::Retired && tag.os.id == "ubuntu" && !tag.os.version.empty()) {
    return missing(fmt::format("driver {} was retired without a build for Ubuntu {}", row->name, tag.os.version));
  }
  return unverified(fmt::format("no build of driver {} for {} is on record", row->name, os));
}

}  // namespace preflight::rules
