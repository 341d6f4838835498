#include "sources/bundle/bundle.hpp"

#include "io/system/error.hpp"
#include "sources/bundle/describe.hpp"
#include "sources/bundle/digest.hpp"
#include "sources/manifest/objects.hpp"

namespace preflight::bundle {
namespace {

// Of one file that must be parsed whole, and of all that is kept.
constexpr std::size_t kLargestWhole = std::size_t{64} << 20U;
constexpr std::size_t kMostKept = std::size_t{192} << 20U;
constexpr std::string_view kPodPrefix = "gpu_operand_pod_";
constexpr std::string_view kKernelPrefix = "nvidia-bug-report_";

std::string_view baseName(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

bool isGatheredManifest(std::string_view name) {
  return isOneOf(name, {"cluster_policy.yaml", "nvidiadrivers.yaml", "gpu_operator_pod.yaml", "gpu_operand_pods.yaml",
                        "gpu_operand_ds.yaml"});
}

// The script's own trace, and what it saves of other projects.
bool isGatheredNoise(std::string_view name) {
  return isOneOf(name, {"must-gather.log", "must-gather.stderr.log"}) || name.starts_with("gpu_device_usage_") ||
         isOneOf(name, {"kubevirt.yaml", "hyperconverged.yaml", "openshift_version.yaml", "all_machines.list"});
}

std::string_view describedKind(std::string_view name) {
  if (name == "gpu_nodes.descr") return "Node";
  if (!name.ends_with(".descr")) return "";
  return name.starts_with(kPodPrefix) ? "Pod" : (name.starts_with("gpu_operand_ds_") ? "DaemonSet" : "");
}

bool isUtf16(std::string_view start) {
  return manifest::encodingOf(start) != manifest::Source::Encoding::Utf8;
}

// A log may hold a few stray bytes. Text does not consist of them.
bool isBinary(std::string_view start) {
  const auto sample = start.substr(0, 4096);
  const auto odd = std::ranges::count_if(sample, [](char c) {
    return c >= 0 && c < ' ' && !contains("\t\n\r\b\033", {&c, 1});
  });
  return static_cast<std::size_t>(odd) * 20 > sample.size();
}

// A bug report may quote YAML too, so only a file that is nothing else counts.
std::optional<manifest::Source> asManifest(const std::string& name, std::string text, Strings& omissions) {
  try {
    auto source = manifest::Source::fromBytes(name, std::move(text));
    bool all = true;
    bool any = false;
    manifest::readObjects(source, {.onObject = [&](const manifest::Object& object) {
                            all = all && object.view()["kind"].isString() && object.view()["apiVersion"].isString();
                            any = any || rules::kindOf(object.view());
                          }});
    return all && any ? std::optional(std::move(source)) : std::nullopt;
  } catch (const UserError& error) {
    if (name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json"))
      omissions.push_back(fmt::format("a file was read as plain text, and not as objects: {}", error.what()));
    return std::nullopt;
  }
}

// Each line is "[pod/POD/CONTAINER] TIME text". Older scripts write no time, and none writes the first part for the
// operator's own log.
void addPodLog(const rules::ObservedPod& pod, bool previous, std::string_view text, rules::Observations& seen) {
  std::string container = pod.containers.empty() ? "" : pod.containers.back().name;
  for (auto line : rules::linesOf(text)) {
    if (const auto end = line.find("] "); line.starts_with("[pod/") && end != std::string_view::npos) {
      container = baseName(line.substr(0, end));
      line.remove_prefix(end + 2);
    }
    if (const auto blank = line.find(' '); blank >= 20 && blank < 40 && parseTime(line.substr(0, blank)))
      line.remove_prefix(blank + 1);
    seen.logs[{pod.name.ns, pod.name.name, container, previous}].append(line).append("\n");
  }
}

}  // namespace

void Bundle::add(const ArchiveEntry& entry) {
  const auto name = baseName(entry.name);
  if (!entry.named && isGatheredNoise(name)) return;
  const auto start = entry.pieces();
  if (start.empty()) return;
  if (isUtf16(start) || !isBinary(start)) return addText(entry, start);
  if (entry.named)
    throw UserError(fmt::format("{}: is binary data, neither text nor a tar or zip archive", entry.name));
  omissions.push_back(entry.name + " is binary data");
}

void Bundle::addText(const ArchiveEntry& entry, std::string_view start) {
  const auto name = baseName(entry.name);
  const bool wide = isUtf16(start);
  const bool mustBeWhole =
      wide || isGatheredManifest(name) || !describedKind(name).empty() || name == "gpu_nodes.labels";
  bool whole = mustBeWhole || contains(start.substr(0, 4096), "apiVersion");
  std::string text;
  Digest digest(*model_);
  for (auto piece = start; !piece.empty(); piece = entry.pieces()) {
    if (whole && text.size() + piece.size() > kLargestWhole) {
      if (mustBeWhole)
        throw UserError(fmt::format("{}: is over the limit of {} MiB", entry.name, kLargestWhole >> 20U));
      omissions.push_back(entry.name + " is too large to be read as objects; audit --cluster takes larger files");
      whole = false;
      text = std::string();
    }
    if (whole) text += piece;
    if (!wide) digest.feed(piece);
  }
  if (wide) digest.feed(text = manifest::toUtf8(entry.name, std::move(text)));

  keptBytes_ += text.size();
  if (isGatheredManifest(name)) {
    manifests.push_back(manifest::Source::fromBytes(entry.name, std::move(text)));
  } else if (auto source =
                 whole && describedKind(name).empty() ? asManifest(entry.name, text, omissions) : std::nullopt) {
    manifests.push_back(std::move(*source));
  } else {
    if (name == "gpu_nodes.labels") nodeLabels_ = text;
    if (!describedKind(name).empty()) descriptions_.emplace_back(describedKind(name), std::move(text));
    texts.push_back(digest.finish(entry.name));
    keptBytes_ += texts.back().text.size() + texts.back().lineNumbers.size() * sizeof(std::size_t);
    if (digest.lossy())
      omissions.push_back(
          entry.name +
          " is long, so of its middle only the lines that look like errors or match a known failure were judged");
  }
  if (keptBytes_ > kMostKept)
    throw UserError(fmt::format("{}: brings the text over the limit of {} MiB; give only the files that matter",
                                entry.name, kMostKept >> 20U));
}

void Bundle::addAsText(const manifest::Source& source) {
  Digest digest(*model_);
  digest.feed(source.text);
  texts.push_back(digest.finish(source.name));
}

std::optional<Time> Bundle::time() const {
  std::optional<Time> latest;
  for (const auto& [kind, text] : descriptions_) {
    if (kind == "Node") latest = std::max(latest, readDescription(text, kind, {}).time);
  }
  return latest;
}

std::vector<Json> Bundle::describedObjects(Time now) const {
  // A description comes later, and so replaces a node of which only the labels are known.
  std::vector<Json> objects = readNodeLabels(nodeLabels_);
  for (const auto& [kind, text] : descriptions_)
    std::ranges::move(readDescription(text, kind, now).objects, std::back_inserter(objects));
  return objects;
}

void Bundle::handOverLogs(rules::Observations& seen) {
  std::map<std::string, const rules::ObservedPod*, std::less<>> byStem;
  for (const auto& [name, pod] : seen.pods) {
    byStem[std::string(kPodPrefix) + name.name] = &pod;
    if (pod.operand != nullptr && pod.operand->name == "operator") byStem.try_emplace("gpu_operator_pod", &pod);
  }
  if (byStem.empty()) return;
  std::erase_if(texts, [&](const rules::PastedText& text) {
    const auto name = baseName(text.name);
    const bool previous = name.ends_with(".previous.log");
    if (name.starts_with(kKernelPrefix)) {
      const auto node = name.substr(kKernelPrefix.size(), name.rfind(".log") - kKernelPrefix.size());
      seen.logs[{.pod = std::string(node)}] = text.text;
    } else if (const auto pod = byStem.find(name.substr(0, name.rfind(previous ? ".previous.log" : ".log")));
               pod != byStem.end()) {
      addPodLog(*pod->second, previous, text.text, seen);
    }
    return name.starts_with("gpu_") || name.starts_with(kKernelPrefix) || name == "version";
  });
}

Bundle readBundle(const Strings& paths, const rules::FailureModel& model) {
  Bundle bundle(model);
  for (const auto& path : paths) {
    readEntries(path, {[&](const ArchiveEntry& entry) { bundle.add(entry); },
                       [&](const std::string& omission) { bundle.omissions.push_back(omission); }});
  }
  return bundle;
}

}  // namespace preflight::bundle
