#include "rules/catalog/driver_images.hpp"

namespace preflight::rules {
namespace {

using SystemsByVersion = std::map<std::string, std::set<std::string>>;

Strings without(const Strings& systems, const std::set<std::string>& listed) {
  Strings rest;
  std::ranges::copy_if(systems, std::back_inserter(rest), [&](const auto& os) { return !listed.contains(os); });
  return rest;
}

bool isSuperseded(const std::string& name, const SystemsByVersion& listing) {
  const auto version = Version::parse(name);
  return std::ranges::any_of(listing, [&](const auto& entry) {
    const auto other = Version::parse(entry.first);
    return other.branch() == version.branch() && other > version;
  });
}

// The listing may be a mirror's, which holds only some images. So what it lacks becomes doubtful, never missing,
// and only a version whose builds are on record can count as retired.
Json listedRow(const std::string& name, const DriverRow* known, const SystemsByVersion& listing) {
  const auto found = listing.find(name);
  const auto listed = found != listing.end() ? found->second : std::set<std::string>();
  Json row = {{"version", name}, {"status", "incomplete"}, {"published", listed}};
  if (known == nullptr) return row;

  if (known->status != DriverRow::Status::Incomplete) {
    row["status"] = known->status == DriverRow::Status::Retired || isSuperseded(name, listing) ? "retired" : "current";
  }
  Strings doubtful = without(known->published, listed);
  std::ranges::copy(without(known->maybe, listed), std::back_inserter(doubtful));
  row["maybe"] = doubtful;
  row["missing"] = without(known->missing, listed);
  return row;
}

}  // namespace

Json catalogFromListing(const Catalog& base, const Strings& tags, std::string_view source, Time today) {
  SystemsByVersion listing;
  std::set<std::string> otherTags;
  for (const auto& text : tags) {
    const auto tag = DriverTag::parse(text);
    // Signatures and attestations are tags too.
    if (!Version::parse(tag.version).known() || tag.os.id.empty()) continue;
    if (tag.kernel.empty() && contains(tag.version, ".") && !contains(tag.version, "-")) {
      listing[tag.version].insert(tag.os.tag());
    } else {
      otherTags.insert(text);
    }
  }
  if (listing.empty() && otherTags.empty()) throw CatalogError("", "none of its tags names a driver image");

  std::set<std::pair<Version, std::string>> names;
  for (const auto& row : base.drivers) names.emplace(row.version, row.name);
  for (const auto& entry : listing) names.emplace(Version::parse(entry.first), entry.first);
  Json drivers = Json::array();
  for (const auto& [version, name] : names) drivers.push_back(listedRow(name, base.driver(name), listing));

  return {{"format", Catalog::kFormat},
          {"date", formatDate(today)},
          {"sources", Json::array({fmt::format("Driver images: the tags of {}.", source),
                                   fmt::format("Everything else: the catalog of {}.", formatDate(base.date))})},
          {"drivers", std::move(drivers)},
          {"otherTags", otherTags}};
}

}  // namespace preflight::rules
