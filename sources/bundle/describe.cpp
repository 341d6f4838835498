#include "sources/bundle/describe.hpp"

#include <ctime>

#include "rules/diagnosis/reading.hpp"

namespace preflight::bundle {
namespace {

using Lines = std::vector<std::string_view>;

// Each heading at the margin, with what follows it on its line and the indented lines below.
using Sections = std::map<std::string_view, Lines, std::less<>>;

std::vector<Sections> sectionsOf(std::string_view text) {
  std::vector<Sections> objects;
  Lines* open = nullptr;
  for (const auto line : rules::linesOf(text)) {
    const auto colon = line.find(':');
    const auto heading = line.substr(0, colon);
    // An event's message may go on at the margin, and the events come last.
    const bool inEvents = !objects.empty() && objects.back().contains("Events") && heading != "Name";
    if (line.starts_with(' ') || colon == std::string_view::npos || inEvents) {
      if (open != nullptr && !trim(line).empty()) open->push_back(trim(line));
      continue;
    }
    if (heading == "Name" || objects.empty()) objects.emplace_back();
    open = &objects.back()[heading];
    if (const auto rest = trim(line.substr(colon + 1)); !isOneOf(rest, {"", "<none>"})) open->push_back(rest);
  }
  return objects;
}

const Lines& linesUnder(const Sections& sections, std::string_view heading) {
  static const Lines none;
  const auto found = sections.find(heading);
  return found != sections.end() ? found->second : none;
}

std::string_view valueUnder(const Sections& sections, std::string_view heading) {
  const Lines& lines = linesUnder(sections, heading);
  return lines.empty() ? "" : lines.front();
}

Json mapOf(const Lines& lines, char separator) {
  Json map = Json::object();
  for (const auto line : lines) {
    if (const auto at = line.find(separator); at != std::string_view::npos)
      map[std::string(trim(line.substr(0, at)))] = trim(line.substr(at + 1));
  }
  return map;
}

// The cells of a table are at least two blanks apart. The last takes the rest.
Lines cellsOf(std::string_view line, std::size_t count) {
  Lines cells;
  for (auto gap = line.find("  "); gap != std::string_view::npos && cells.size() + 1 < count; gap = line.find("  ")) {
    cells.push_back(line.substr(0, gap));
    line = trim(line.substr(gap));
  }
  cells.push_back(line);
  cells.resize(count);
  return cells;
}

// "Mon, 05 Aug 2024 15:48:13 +0400".
std::optional<Time> describedTime(std::string_view text) {
  std::tm fields{};
  if (strptime(std::string(text).c_str(), "%a, %d %b %Y %H:%M:%S %z", &fields) == nullptr) return std::nullopt;
  const auto offset = fields.tm_gmtoff;
  return Time(std::chrono::seconds(timegm(&fields) - offset));
}

Json stamp(std::optional<Time> time) {
  return time ? Json(formatTime(*time)) : Json();
}

Json nodeOf(const Sections& sections, std::optional<Time>& heartbeat) {
  Json node = {{"apiVersion", "v1"}, {"kind", "Node"}};
  node["metadata"] = {{"name", valueUnder(sections, "Name")},
                      {"labels", mapOf(linesUnder(sections, "Labels"), '=')},
                      {"annotations", mapOf(linesUnder(sections, "Annotations"), ':')},
                      {"creationTimestamp", stamp(describedTime(valueUnder(sections, "CreationTimestamp")))}};
  node["spec"] = {{"unschedulable", valueUnder(sections, "Unschedulable") == "true"},
                  {"providerID", valueUnder(sections, "ProviderID")}};
  for (const auto taint : linesUnder(sections, "Taints")) {
    const auto pair = taint.substr(0, taint.rfind(':'));
    const auto equals = std::min(pair.find('='), pair.size());
    node["spec"]["taints"].push_back({{"key", pair.substr(0, equals)},
                                      {"value", pair.substr(std::min(equals + 1, pair.size()))},
                                      {"effect", taint.substr(taint.rfind(':') + 1)}});
  }
  Json& status = node["status"];
  status["capacity"] = mapOf(linesUnder(sections, "Capacity"), ':');
  status["allocatable"] = mapOf(linesUnder(sections, "Allocatable"), ':');
  const Json system = mapOf(linesUnder(sections, "System Info"), ':');
  for (const auto& [heading, field] : {std::pair{"Kernel Version", "kernelVersion"},
                                       {"OS Image", "osImage"},
                                       {"Operating System", "operatingSystem"},
                                       {"Architecture", "architecture"},
                                       {"Container Runtime Version", "containerRuntimeVersion"},
                                       {"Kubelet Version", "kubeletVersion"}})
    status["nodeInfo"][field] = View(system)[heading].str();
  heartbeat = std::max(heartbeat, describedTime(View(mapOf(linesUnder(sections, "Lease"), ':'))["RenewTime"].str()));
  for (const auto line : linesUnder(sections, "Conditions")) {
    const Lines cells = cellsOf(line, 6);
    if (cells[0] != "Ready") continue;
    // A node that is down has an old one.
    if (cells[1] == "True") heartbeat = std::max(heartbeat, describedTime(cells[2]));
    status["conditions"].push_back({{"type", cells[0]},
                                    {"status", cells[1]},
                                    {"lastTransitionTime", stamp(describedTime(cells[3]))},
                                    {"reason", cells[4]},
                                    {"message", cells[5]}});
  }
  return node;
}

void addEvents(const Sections& sections, std::string_view kind, std::optional<Time> now, std::vector<Json>& objects) {
  const Json about = {
      {"kind", kind}, {"name", valueUnder(sections, "Name")}, {"namespace", valueUnder(sections, "Namespace")}};
  bool open = false;
  for (const auto line : linesUnder(sections, "Events")) {
    const Lines cells = cellsOf(line, 5);
    if (!isOneOf(cells[0], {"Normal", "Warning"})) {
      if (open) objects.back()["message"].get_ref<std::string&>().append("\n").append(line);
      continue;
    }
    // "3m5s (x4 over 3m45s)" starts with the age of its last time.
    const auto age = parseDuration(cells[2].substr(0, cells[2].find(' ')));
    objects.push_back({{"apiVersion", "v1"},
                       {"kind", "Event"},
                       {"metadata", {{"name", fmt::format("{}.{}", valueUnder(sections, "Name"), objects.size())}}},
                       {"involvedObject", about},
                       {"type", cells[0]},
                       {"reason", cells[1]},
                       {"lastTimestamp", stamp(now && age ? std::optional(*now - *age) : std::nullopt)},
                       {"message", cells[4]}});
    open = true;
  }
}

}  // namespace

Described readDescription(std::string_view text, std::string_view kind, std::optional<Time> now) {
  Described described;
  for (const auto& sections : sectionsOf(text)) {
    if (valueUnder(sections, "Name").empty()) continue;
    if (kind == "Node") described.objects.push_back(nodeOf(sections, described.time));
    addEvents(sections, kind, now, described.objects);
  }
  return described;
}

std::vector<Json> readNodeFragments(std::string_view text, std::string_view ifUnnamed) {
  std::vector<Json> nodes;
  std::optional<Time> heartbeat;
  for (const auto& sections : sectionsOf(text)) {
    if (!sections.contains("Allocatable") && !sections.contains("System Info") && !sections.contains("Roles")) continue;
    Json& node = nodes.emplace_back(nodeOf(sections, heartbeat));
    // A name that stands above a fragment may be a pod's.
    if (!sections.contains("Roles") || !isDnsName(rules::nameOf(node))) node["metadata"]["name"] = ifUnnamed;
    node["metadata"].erase("creationTimestamp");
    for (auto& condition : node["status"]["conditions"]) condition.erase("lastTransitionTime");
  }
  return nodes;
}

std::vector<Json> readNodeLabels(std::string_view text) {
  std::vector<Json> nodes;
  for (const auto line : split(text, '\n')) {
    const auto equals = line.find('=');
    if (!line.starts_with("- ")) {
      nodes.push_back(
          {{"apiVersion", "v1"}, {"kind", "Node"}, {"metadata", {{"name", line.substr(line.find('/') + 1)}}}});
    } else if (!nodes.empty() && equals != std::string_view::npos) {
      nodes.back()["metadata"]["labels"][std::string(line.substr(2, equals - 2))] = line.substr(equals + 1);
    }
  }
  return nodes;
}

}  // namespace preflight::bundle
