#include "rules/catalog/host_rows.hpp"

#include "rules/catalog/field_reader.hpp"

namespace preflight::rules {
namespace {

bool isDeviceId(std::string_view text) {
  return text.size() == 4 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::vector<HostRows::Devices> readDeviceRanges(const Field& section) {
  section.allow({"source"});
  std::vector<HostRows::Devices> devices;
  for (const auto& [family, ranges] : section["families"].map<Patterns>(&Field::texts)) {
    for (const auto& range : ranges) {
      const auto ends = split(range, '-');
      if (ends.size() != 2 || !std::ranges::all_of(ends, isDeviceId))
        section["families"][family].fail("must be ranges of PCI IDs such as 1e02-1ff9");
      devices.push_back({family, std::string(ends[0]), std::string(ends[1])});
    }
  }
  return devices;
}

Strings readNvSwitches(const Field& section) {
  section.allow({"source"});
  return section["ids"].texts();
}

HostRows::SmiFolder readSmiFolder(const Field& row) {
  row.allow({"source"});
  return {row["folder"].text(), row["release"].range()};
}

}  // namespace

std::string_view HostRows::familyOf(std::string_view id) const {
  const auto found =
      std::ranges::find_if(devices, [&](const Devices& row) { return row.first <= id && id <= row.last; });
  return found != devices.end() && isDeviceId(id) ? found->family : std::string_view();
}

HostRows readHostRows(const Field& section) {
  return {section["devices"].as(readDeviceRanges), section["nvSwitches"].as(readNvSwitches),
          section["smiFolders"].list<HostRows::SmiFolder>(readSmiFolder),
          section["needs"].list<Issue>(readSourcedIssue)};
}

}  // namespace preflight::rules
