#include "rules/diagnosis/findings.hpp"

#include <span>

#include "rules/base/secrets.hpp"
#include "rules/diagnosis/contrast.hpp"
#include "rules/predict/driver.hpp"
#include "rules/predict/toolkit_paths.hpp"
#include "rules/remedy/wording.hpp"

namespace preflight::rules {
namespace {

// A command line has room for only so many names.
constexpr std::size_t kMostNamed = 20;

// The faults that share one cause. The first speaks for them.
struct Group {
  const Fault* first = nullptr;
  std::set<std::string> nodes;
  std::set<std::string> pods;
  // Nodes that are counted in by likeness alone.
  std::size_t unread = 0;
};

// Keeps the start of a long line, and the words that a row knows. Else the end, where the cause stands in a runtime's
// chain of wrapped errors.
std::string shortened(std::string_view line, std::size_t limit, const KnownFailure* known) {
  if (line.size() <= limit) return std::string(line);
  const std::size_t kept = limit * 3 / 4;
  std::size_t from = line.size() - kept;
  const std::string lower = lowercase(line);
  for (const auto& piece : known != nullptr ? known->text.front().pieces : Strings())
    from = std::min(from, lower.find(piece));
  const auto boundary = line.find_last_of(" ,", from);
  if (from < limit / 4) return clip(line, limit);
  if (boundary != std::string_view::npos && from - boundary < 60) from = boundary + 1;
  return fmt::format("{} {}", clip(line, limit / 4), clip(line.substr(from), kept + 60));
}

std::string keyOf(const Fault& fault) {
  const Interpretation& reading = fault.reading;
  if (reading.known != nullptr) {
    const Cause& cause = *reading.causes.front().cause;
    return fmt::format("{} {} {} {}", reading.known->id, &cause - reading.known->causes.data(), fault.subject,
                       contains(cause.fix, "{image}") ? fault.image : "");
  }
  if (reading.quotes.empty() || fault.rule != kOperandFailing) return fault.subject;
  // Unrecognised texts differ from node to node in their numbers, times and names.
  std::string text = replaceAll(reading.quotes.front().text, fault.object.name, "");
  if (!fault.node.empty()) text = replaceAll(text, fault.node, "");
  std::erase_if(text, [](char c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f'); });
  return fmt::format("{} {}", fault.subject, stableHash(text));
}

std::vector<std::pair<std::string, Group>> groupsOf(const Faults& faults) {
  std::map<std::string_view, const Fault*> readAlike;
  for (const auto& fault : faults) {
    if (fault.logRead && !fault.likeness.empty()) readAlike.try_emplace(fault.likeness, &fault);
  }
  std::vector<std::pair<std::string, Group>> groups;
  std::map<std::tuple<std::string_view, Severity, std::string>, std::size_t> places;
  for (const auto& fault : faults) {
    const auto alike = fault.logRead || fault.reading.firm ? readAlike.end() : readAlike.find(fault.likeness);
    const Fault& speaker = alike != readAlike.end() ? *alike->second : fault;
    const auto [place, isNew] = places.try_emplace({speaker.rule, speaker.severity, keyOf(speaker)}, groups.size());
    if (isNew) groups.emplace_back(std::get<2>(place->first), Group{&speaker});
    Group& group = groups[place->second].second;
    if (!fault.node.empty() && group.nodes.insert(fault.node).second && &speaker != &fault) ++group.unread;
    // A command must not act on a pod whose log was not seen.
    if (&speaker == &fault) group.pods.insert(fault.pods.begin(), fault.pods.end());
  }
  return groups;
}

std::string namesFor(const std::set<std::string>& names) {
  Strings words;
  for (const auto& name : names) {
    if (words.size() < kMostNamed) words.push_back(name);
  }
  return shellCommand(words);
}

using Fields = std::map<std::string_view, std::string, std::less<>>;

// In one pass, so that what one field brings in is never taken for another.
std::string filledIn(std::string_view text, const Fields& fields) {
  std::string filled;
  for (auto at = text.find('{'); at != std::string_view::npos; at = text.find('{')) {
    filled += text.substr(0, at);
    const auto field = text.substr(at, std::min(text.find('}', at), text.size()) - at + 1);
    const auto found = fields.find(field);
    filled += found != fields.end() ? found->second : withPlainWords(std::string(field));
    text.remove_prefix(at + field.size());
  }
  return filled.append(text);
}

class Wording {
 public:
  Wording(const Group& group, const Scene& scene, const Facts& elsewhere)
      : group_(group), fault_(*group.first), scene_(scene), context_(scene.context), elsewhere_(elsewhere) {
    for (const auto& name : group.nodes) {
      if (nodes_.names.size() < 5) nodes_.names.push_back(name);
    }
    nodes_.count = group.nodes.size();
  }

  Finding finding(const Strings& secrets) const {
    Finding finding{
        .severity = fault_.severity, .path = "status", .advice = fillIn(fault_.afterwards), .nodes = nodes_};
    finding.rule = fault_.rule;
    finding.object = fault_.object;
    for (const auto& quote : fault_.reading.quotes)
      finding.evidence.push_back(
          {quote.source, shortened(hideSecrets(quote.text, secrets), 1200, fault_.reading.known), quote.line});
    const bool shown = isShown(fault_.reading);
    Diagnosis& diagnosis = finding.diagnosis.emplace(Diagnosis{.symptom = symptom()});
    addCauses(diagnosis, finding.candidates);
    const NodeContrast contrast = contrastNodes(scene_, group_.nodes);
    diagnosis.contrast = fault_.contrast.empty() ? contrast.text : hideSecrets(fault_.contrast, secrets);
    if (contrast.imageSuspect) {
      const auto place =
          finding.candidates.insert(shown ? finding.candidates.end() : finding.candidates.begin(),
                                    {.step = fillIn("roll {nodes} back to the node image of those that work")});
      if (!shown)
        diagnosis.causes.insert(diagnosis.causes.begin(),
                                {"the node image is not that of the nodes that work", "", place->step});
    }
    finding.message = messageOf(
        diagnosis, finding.evidence.empty() ? "" : shortened(finding.evidence.front().text, 320, fault_.reading.known));
    return finding;
  }

 private:
  std::string symptom() const {
    std::string text = fillIn(fault_.what);
    if (group_.unread > 0)
      text += fmt::format(" (the log of {} was read, and the others look alike)",
                          counted(nodes_.count - group_.unread, "node"));
    if (fault_.rule == kWorkloadFailing && group_.pods.size() > 1)
      text += fmt::format(" (the same holds for {})", counted(group_.pods.size() - 1, "more pod"));
    return text;
  }

  std::string messageOf(const Diagnosis& diagnosis, const std::string& quote) const {
    std::string message = quote.empty() ? diagnosis.symptom : fmt::format("{}: \"{}\"", diagnosis.symptom, quote);
    Strings texts;
    for (const auto& cause : diagnosis.causes)
      texts.push_back(cause.condition.empty() ? cause.text : fmt::format("{} (if {})", cause.text, cause.condition));
    if (!texts.empty()) {
      // Rivals that the facts cannot rule out take from any certainty.
      const auto own =
          fault_.reading.causes.empty() ? Confidence::Medium : fault_.reading.causes.front().cause->confidence;
      message += fmt::format(". Likely cause ({} confidence): {}",
                             toString(std::min(own, texts.size() == 1 ? Confidence::High : Confidence::Medium)),
                             texts.front());
    } else if (fault_.rule == kOperandFailing && !quote.empty() && !fault_.onlySymptom) {
      message += ". This is not a failure that gpu-preflight knows";
    }
    if (texts.size() > 1) message += ". Otherwise: " + join(std::span(texts).subspan(1), "; or ");
    return diagnosis.contrast.empty() ? message : fmt::format("{}. {}", message, capitalised(diagnosis.contrast));
  }

  void addCauses(Diagnosis& diagnosis, Candidates& candidates) const {
    const Possibilities& causes = fault_.reading.causes;
    if (causes.empty()) {
      candidates.push_back(
          {.step = fillIn(fault_.advice) + (fault_.arguments.empty() ? "" : " " + shellCommand(fault_.arguments))});
      if (!fault_.cause.empty()) diagnosis.causes.push_back({fillIn(fault_.cause), "", candidates.back().step});
      return;
    }
    for (const auto& possible : causes) {
      const auto first = candidates.size();
      addCandidates(possible, first == 0 ? "" : "if " + fillIn(possible.text), candidates);
      const Candidate& best = candidates.at(first);
      diagnosis.causes.push_back({fillIn(possible.text), fillIn(possible.condition),
                                  best.edits.empty() ? best.step : describeEdits(best.edits)});
    }

    diagnosis.settled = causes.size() == 1 || causes[0].support < causes[1].support;
    // The rules of a family find the very causes that it lists, so their warnings say the same with a proven fix.
    const std::string& family = causes.front().cause->family;
    diagnosis.outweighsWarnings = isShown(fault_.reading) && family.empty();
    diagnosis.foreseeableBy = isShown(fault_.reading) && !family.empty() ? scene_.model.families.at(family).foreseenBy
                                                                         : fault_.reading.known->foreseenBy;
  }

  void addCandidates(const Possibility& possible, const std::string& note, Candidates& candidates) const {
    const Cause& cause = *possible.cause;
    const auto first = static_cast<std::ptrdiff_t>(candidates.size());
    const std::string effect(
        cause.restarts.empty() ? "" : (cause.restarts == "driver" ? kRestartsDriver : kRestartsToolkit));
    if (!possible.fix.empty()) candidates.push_back({.step = fillIn(possible.fix), .note = note});
    if (!possible.settingsApply) return;
    if (!cause.everywhere.empty())
      candidates.push_back({.step = fillIn(cause.everywhere), .note = note, .effect = effect});
    Edits edits = editsOf(cause);
    for (auto& edit : edits) {
      if (edit.value.is_string()) edit.value = fillIn(View(edit.value).text());
    }
    if (!edits.empty()) candidates.push_back({.edits = std::move(edits), .note = note});
    // With no working node to spare, a setting is usually the shorter way.
    const bool anyWorks = context_.gpuNodes().any([](const NodeProfile& node) { return node.works(); });
    if (!anyWorks && !contains(cause.fix, "{driverOff}") && !contains(cause.fix, "{pods}"))
      std::reverse(candidates.begin() + first, candidates.end());
  }

  // A setting reaches every node, so where others have the component it is a label that turns it off.
  std::string howToTurnOff(bool withToolkit) const {
    if (nodes_.count == 0 || context_.targets(kDriver).count() <= nodes_.count)
      return withToolkit ? "set driver.enabled=false and toolkit.enabled=false" : "set driver.enabled=false";
    const bool mixed = !context_.policy().usesDriverResource() && mixesSystems(context_);
    return fmt::format("{}label {} nvidia.com/gpu.deploy.driver=false{}",
                       mixed ? "give each OS its own driver DaemonSet with driver.nvidiaDriverCRD.enabled=true (from "
                               "chart v25.10.1; it restarts every driver), then "
                             : "",
                       nodes_.describe(), withToolkit ? " and nvidia.com/gpu.deploy.container-toolkit=false" : "");
  }

  std::string fillIn(std::string text) const {
    Fields fields;
    const auto put = [&](std::string_view field, const std::string& value) {
      if (!value.empty()) fields.try_emplace(field, value);
    };
    // These come from the input, and may stand in a command.
    const auto putArgument = [&](std::string_view field, const std::string& value) {
      if (!value.empty()) put(field, shellCommand({clip(value)}));
    };
    if (!contains(text, "{")) return text;
    const Node* node = context_.node(fault_.node);
    const auto distribution = elsewhere_.known.find("distribution");
    const Catalog& catalog = context_.catalog();
    put("{driverOff}", howToTurnOff(false));
    put("{stackOff}", howToTurnOff(true));
    if (node != nullptr) {
      put("{socket}", layoutOf(catalog, *node->profile).socket);
      put("{arch}", clip(node->profile->architecture));
      put("{os}", clip(node->profile->os.tag()));
      put("{kernel}", clip(node->kernel));
    } else if (distribution != elsewhere_.known.end()) {
      put("{socket}", catalog.layout(distribution->second).socket);
    }
    if (!fault_.object.ns.empty()) putArgument("{namespace}", fault_.object.ns);
    if (fault_.object.kind != kTextKind) putArgument("{namespace}", context_.operatorNamespace());
    if (elsewhere_.known.contains("namespace")) put("{namespace}", elsewhere_.known.at("namespace"));
    put("{nodes}", nodes_.count > 0 ? nodes_.describe() : "");
    put("{nodeNames}", namesFor(group_.nodes));
    nodes_.count > 1 ? put("{node}", "each of these nodes") : putArgument("{node}", fault_.node);
    putArgument("{image}", fault_.image);
    put("{pods}", namesFor(group_.pods));
    return filledIn(text, fields);
  }

  const Group& group_;
  const Fault& fault_;
  const Scene& scene_;
  const Context& context_;
  const Facts& elsewhere_;
  AffectedNodes nodes_;
};

}  // namespace

Edits editsOf(const Cause& cause) {
  Edits edits;
  for (const auto& [key, value] : cause.values) edits.push_back(setValue(key, Json::parse(value)));
  for (const auto& [section, variables] : cause.variables) {
    for (const auto& [name, value] : variables) edits.push_back(setVariable(section, name, value));
  }
  return edits;
}

std::string withPlainWords(std::string text) {
  for (const auto& [field, words] :
       {std::pair{"{namespace}", "NAMESPACE"},
        {"{pods}", "PODS"},
        {"{nodes}", "the node"},
        {"{nodeNames}", "NODE"},
        {"{node}", "the node"},
        {"{image}", "IMAGE"},
        {"{socket}", "SOCKET"},
        {"{arch}", "the node's architecture"},
        {"{driverVersion}", "590 or later"},
        {"{moduleVersion}", "X"},
        {"{libraryVersion}", "Y"},
        {"{os}", "the node's OS"},
        {"{kernel}", "the node's kernel"},
        {"{driverOff}", "label the node nvidia.com/gpu.deploy.driver=false"},
        {"{stackOff}",
         "label the node nvidia.com/gpu.deploy.driver=false and nvidia.com/gpu.deploy.container-toolkit=false"}})
    text = replaceAll(std::move(text), field, words);
  return text;
}

Findings findingsOf(Faults faults, const Scene& scene, const Strings& secrets, const Facts& elsewhere) {
  std::ranges::stable_sort(faults, [](const Fault& a, const Fault& b) {
    return a.operand != nullptr && (b.operand == nullptr || a.operand < b.operand);
  });
  Findings findings;
  for (const auto& [key, group] : groupsOf(faults)) {
    findings.push_back(Wording(group, scene, elsewhere).finding(secrets));
    findings.back().subject = key;
  }
  return findings;
}

}  // namespace preflight::rules
