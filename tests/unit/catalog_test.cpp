#include "rules/catalog/driver_images.hpp"
#include "tests/support/scenario.hpp"
#include "tests/unit/expect.hpp"

namespace preflight::tests {
namespace {

rules::Catalog catalogWith(std::string_view sections) {
  return rules::Catalog::withFile(yaml(fmt::format("format: 1\ndate: 2027-01-02\n{}", sections)));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(catalog_files)

BOOST_AUTO_TEST_CASE(a_file_replaces_only_its_own_sections) {
  const auto catalog = catalogWith("drivers: [{version: 640.10.01, status: current}]");
  expectEqual(catalog.drivers.size(), 1);
  expectEqual(catalog.releases.size(), stockConfiguration().catalog.releases.size());
  expectEqual(formatDate(catalog.date), "2027-01-02");
}

BOOST_AUTO_TEST_CASE(a_file_changes_a_trait_and_keeps_the_others) {
  const auto catalog = catalogWith("traits: {nri-plugin: {of: operator, versions: '>=27'}}");
  expect(!catalog.has(rules::Trait::NriPlugin, {26, 7}) && catalog.has(rules::Trait::NativeCdi, {26, 7}), "traits");
}

BOOST_AUTO_TEST_CASE(releases_that_no_trait_tells_apart_are_judged_once) {
  Strings names;
  for (const auto& version : stockConfiguration().catalog.distinctReleases) names.push_back(version.str());
  expectEqual(
      join(names, " "),
      "1.6.2 1.9.0 22.9.0 23.3.0 23.9.1 24.6.0 25.3.0 25.3.3 25.3.4 25.10.0 25.10.1 26.3.0 26.7.0 26.7.2 26.7.3");
}

BOOST_AUTO_TEST_CASE(each_fault_names_its_field) {
  const Json faults = yaml(R"(
      "format: 2": format must be 1
      "date: soon": date must be a date
      "driver: []": driver is not one of
      "gpus: [{name: a, source: s, confidence: low, familes: []}]": gpus[0].familes is not one of
      "signed: {oss: []}": signed.oss is not one of branches, os
      "drivers: [7]": drivers[0] must be a map
      "drivers: {}": drivers must be a list
      "drivers: [{status: current, version: 580}]": drivers[0].version must be a string
      "drivers: [{status: old}]": drivers[0].status must be one of
      "releases: []": releases must not be empty
      "layouts: []": layouts must start with stock
      "neverPublished: [{os: a, confidence: high}]": neverPublished[0].source is required
      "neverPublished: [{os: a, versions: '9'}]": neverPublished[0].versions must be a range
      "platforms: [{severity: error, source: s, confidence: low}]": may be error only with high confidence)");
  for (const auto& fault : View(faults).entries()) {
    expectContains(errorOf([&] { catalogWith(fault.first); }), View(fault.second).str());
  }
}

BOOST_AUTO_TEST_CASE(an_exclusion_may_mix_a_range_with_other_facts) {
  const auto catalog = catalogWith(R"(failures: [{id: own, text: [own line], source: s, causes: [
      {cause: c, confidence: low, fix: f, never: [{runtime: containerd, runtimeVersion: ">=2"}]}]}])");
  const auto row = std::ranges::find(catalog.failureModel().failures, "own", &rules::KnownFailure::id);
  expectEqual(row->causes.front().never.front().size(), 2, "both conditions");
}

BOOST_AUTO_TEST_CASE(a_listing_confirms_its_tags_and_refutes_none) {
  const auto& builtIn = stockConfiguration().catalog;
  const Strings tags{"640.10.01-debian13", "640-6.8.0-60-generic-ubuntu24.04", "sha256-0123.sig", "latest"};
  const auto catalog = rules::Catalog::withFile(catalogFromListing(builtIn, tags, "registry.example", fixedNow()));
  using enum rules::Availability::State;
  const auto stateOf = [&](std::string_view tag) {
    return availabilityOf(catalog, rules::DriverTag::parse(tag), fixedNow()).state;
  };
  expect(stateOf(tags[0]) == Published && stateOf(tags[1]) == Published, "listed tags exist");
  expect(stateOf("550.90.07-ubuntu22.04") == Unverified, "a mirror may lack what NVIDIA has");
  expect(stateOf("595.91.07-debian13") == Unverified, "a system that gained images is no longer refused");
  expect(stateOf("550.90.07-ubuntu24.04") == Missing, "what was never built stays missing");
  expectContains(errorOf([&] { catalogFromListing(builtIn, {"latest"}, "", fixedNow()); }), "none of its tags");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace preflight::tests
