#include "tests/fuzz/targets.hpp"

#include "io/system/error.hpp"
#include "rules/catalog/driver_images.hpp"
#include "sources/bundle/bundle.hpp"
#include "sources/bundle/describe.hpp"
#include "sources/kube/event_splitter.hpp"
#include "sources/manifest/documents.hpp"
#include "sources/manifest/objects.hpp"
#include "sources/probe/formats.hpp"
#include "sources/probe/toml.hpp"
#include "tests/support/scenario.hpp"
#include "webhook/admission/endpoint.hpp"

namespace preflight::tests {
namespace {

void demand(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

void fuzzReview(std::string_view input) {
  static const kube::LiveState repairable(clusterOf(yaml("{policy: true, nodes: [k3s]}")));
  static const kube::LiveState mixed(clusterOf(yaml("{nodes: [microk8s, cos, pascal], cluster: [second-driver]}")));
  for (const auto* state : {&repairable, &mixed}) {
    const admission::Endpoint endpoint{stockConfiguration(), *state};
    for (const auto phase : {admission::Phase::Mutate, admission::Phase::Validate}) {
      auto response = endpoint.handle(phase, input);
      if (response.later) response = response.later();
      if (response.status == 400) return;
      const Json answer = Json::parse(response.body);
      for (const View warning : View(answer).at("response.warnings").items()) {
        demand(warning.str().size() <= 256 && !contains(warning.str(), "\n"), "a warning is one short line");
      }
    }
  }
}

// Ends with a null if the stream is refused.
std::vector<Json> eventsOf(std::string_view stream, std::size_t pieceSize) {
  std::vector<Json> events;
  kube::EventSplitter splitter([&](View event) { events.push_back(copyOf(event)); });
  try {
    for (std::size_t at = 0; at < stream.size(); at += pieceSize) splitter.feed(stream.substr(at, pieceSize));
  } catch (const manifest::SyntaxError&) {
    events.emplace_back();
  }
  return events;
}

void fuzzWatch(std::string_view input) {
  const auto events = eventsOf(input, input.size());
  demand(events == eventsOf(input, 1 + input.size() % 7), "events do not depend on where the pieces end");
  rules::StateBuilder builder(stockConfiguration().catalog, "are unknown");
  for (const View event : events) {
    for (const auto& kind : rules::kKinds) builder.put(kind.id, event["object"]);
  }
  builder.snapshot();
}

Json documentsOf(const manifest::Source& source) {
  Json documents = Json::array();
  readDocuments(source, {.onDocument = [&](manifest::Tree tree, const manifest::Span&) {
                  if (!tree.value.is_null()) documents.push_back(std::move(tree.value));
                }});
  return documents;
}

void fuzzManifest(std::string_view input) {
  manifest::Source source;
  manifest::DocumentPatches patches;
  Json before;
  try {
    source = manifest::Source::fromBytes("input", std::string(input));
    before = documentsOf(source);
    readObjects(source, {.onObject = [&](const manifest::Object& object) {
                  object.tree.place.nearest("spec.toolkit.env[0].value");
                  if (object.view().isObject()) patches[object.document] = Json::array();
                }});
  } catch (const UserError&) {
    return;
  }
  demand(rewrite(source, {}, false) == source.text, "a rewrite without patches changes no byte");
  std::string written;
  try {
    written = rewrite(source, patches, true);
  } catch (const UserError&) {
    const auto escaped = before.dump(-1, ' ', true);
    const auto holds = [&](const char* start) { return contains(escaped, start); };
    return demand(std::ranges::any_of(std::array{"\\ufff", "\\ufdd", "\\ufde", "\\udff"}, holds),
                  "only a noncharacter cannot be written");
  }
  demand(documentsOf(manifest::Source::fromBytes("output", source.encode(written))) == before,
         "a document that is written anew means the same");
}

void fuzzExplain(std::string_view input) {
  static const Scenario scenario(Json::object());
  bundle::readDescription(input, "Node", fixedNow());
  bundle::readNodeLabels(input);
  bundle::Bundle bundle(stockConfiguration().catalog.failureModel());
  try {
    bundle::readEntriesIn("input", input,
                          {[&](const bundle::ArchiveEntry& entry) { bundle.add(entry); }, [](const auto&) {}});
  } catch (const UserError&) {
    return;
  }
  for (const auto& finding : explainTexts(scenario.environment(), bundle.texts).findings)
    demand(!finding.evidence.empty() && !finding.fix.empty(), "a finding in text has its line and a fix");
}

// As one of a host's files, and as the facts that a node reports.
void fuzzProbe(std::string_view input) {
  probe::parseToml(input);
  probe::parseModules(input);
  for (const auto& [point, access] : probe::parseMounts(input))
    demand(isOneOf(access, {"rw", "ro", "noexec"}), "a mount has one of three kinds of access");
  const auto version = probe::parseDriverVersion(input);
  demand(version.empty() || Version::parse(version).count >= 2 || version.size() > 10, "a driver's version is one");
  const auto words = split(input, '\0');
  for (const auto& value : {probe::settingIn(input, "ID", '='), probe::flagIn({words.begin(), words.end()}, {"a"})})
    demand(!probe::isPlainPath(value) || printable(value) == value, "what may be printed is safe");

  Json facts = manifest::parseJsonOrNull(input);
  if (!facts.is_object() || facts.contains("base") || contains(dump(facts), "?")) return;
  for (const auto* policy : {"{release: v22.9.1, spec: {driver: {enabled: false}}}", "{release: v25.3.2}"}) {
    Json given = yaml(policy);
    given["nodes"] = Json::array({{{"base", "ubuntu"}, {"host", facts}}});
    const Scenario scenario(given);
    for (const auto& finding : scenario.judge(scenario.object())) demand(!finding.fix.empty(), "a finding has a fix");
  }
}

void fuzzParsers(std::string_view input) {
  const auto version = Version::parse(input);
  demand(Version::parse(version.str()) == version, "a version reads back as itself");
  if (const auto range = VersionRange::parse(input)) demand(!range->contains({}), "no range holds the unknown");
  const auto image = ImageReference::parse(input);
  const auto inUrl = fmt::format("{}/{}/{}{}", image.host, image.path, image.tag, image.digest);
  demand(!image.valid() || (inUrl.find_first_of("?#@% \r\n") == std::string::npos && !contains(inUrl, "/../")),
         "a valid reference is safe in a URL");
  const auto tag = rules::DriverTag::parse(input);
  availabilityOf(stockConfiguration().catalog, tag, fixedNow());
  rules::OperatingSystem::fromImage(input);
  parseTime(input);
  demand(printable(printable(input)) == printable(input) && clip(input, 20).size() <= 20, "shown text is safe");
}

}  // namespace

const std::array<FuzzTarget, 7>& fuzzTargets() {
  static constexpr std::array<FuzzTarget, 7> targets{{{"review", fuzzReview},
                                                      {"manifest", fuzzManifest},
                                                      {"repository", fuzzRepository},
                                                      {"watch", fuzzWatch},
                                                      {"explain", fuzzExplain},
                                                      {"probe", fuzzProbe},
                                                      {"parsers", fuzzParsers}}};
  return targets;
}

}  // namespace preflight::tests
