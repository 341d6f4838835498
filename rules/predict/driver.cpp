#include "rules/predict/driver.hpp"

namespace preflight::rules {
namespace {

void splitReference(std::string_view reference, DriverRequest& request) {
  const auto image = ImageReference::parse(reference);
  if (image.tag.empty() && image.digest.empty()) return;
  request.repository = image.repository();
  request.version =
      fmt::format("{}{}{}", image.tag, image.tag.empty() || image.digest.empty() ? "" : "@", image.digest);
}

DriverRequest requestOfSettings(View settings, std::string_view defaultImage) {
  DriverRequest request{.precompiled = settings["usePrecompiled"].flag(), .settings = settings};
  splitReference(baseReference(settings, defaultImage), request);
  return request;
}

std::optional<DriverRequest> requestOfPod(const Context& context) {
  for (const auto& container : containersOf(context.object()["spec"])) {
    if (container.spec["name"].str() != kDriverContainer) continue;
    DriverRequest request{.prefix = "driver.",
                          .versionPath = fmt::format("spec.{}.image", container.path),
                          .targets = context.ownNode(),
                          .podImage = std::string(container.spec["image"].str())};
    splitReference(request.podImage, request);
    if (request.byDigest()) return request;
    const auto tag = DriverTag::parse(request.version);
    request.version = tag.version;
    request.precompiled = !tag.kernel.empty();
    return request;
  }
  return std::nullopt;
}

NodeSet resourceTargets(const Context& context) {
  NodeSet targets = context.targets(kDriver);
  const View spec = context.object()["spec"];
  if (spec["default"].flag()) {
    // The default driver takes only what the others leave.
    for (const auto& [key, other] : context.objects(Kind::NvidiaDriver)) {
      if (nameOf(other.view()) == nameOf(context.object()) || other.view().at("spec.default").flag()) continue;
      targets = targets.selectedBy(Selector::ofLabels(other.view().at("spec.nodeSelector")).negated());
    }
  }
  const bool guessed = targets.guessed();
  targets = targets.selectedBy(Selector::ofLabels(spec["nodeSelector"]));
  return guessed ? targets.asGuess() : targets;
}

std::optional<DriverRequest> requestOf(const Context& context) {
  if (context.subject() == Subject::OperatorPod) return requestOfPod(context);
  if (context.subject() == Subject::NvidiaDriver) {
    const View spec = context.object()["spec"];
    if (!isOneOf(spec["driverType"].str(), {"", "gpu", "vgpu"})) return std::nullopt;
    auto request = requestOfSettings(spec, kStockDriverRepository);
    request.prefix = context.madeByChart() ? "driver." : "spec.";
    request.section = "spec";
    request.versionPath = "spec.version";
    request.targets = resourceTargets(context);
    return request;
  }
  const Policy& policy = context.policy();
  if (!policy.on("driver") || policy.usesDriverResource()) return std::nullopt;
  auto request = requestOfSettings(policy.at("driver"), "");
  request.prefix = "driver.";
  request.section = "spec.driver";
  request.versionPath = "spec.driver.version";
  request.targets = context.targets(kDriver);
  return request;
}

}  // namespace

std::string baseReference(View section, std::string_view defaultImage) {
  const auto repository = section["repository"].str();
  const auto image = section["image"].str().empty() ? defaultImage : section["image"].str();
  const auto version = section["version"].text();
  if (repository.empty() && version.empty()) return std::string(image);
  if (repository.empty() || image.empty() || version.empty()) return {};
  return fmt::format("{}/{}{}{}", repository, image, version.starts_with("sha256:") ? '@' : ':', version);
}

const std::optional<DriverRequest>& DriverRequest::of(const Context& context) {
  return context.once(requestOf);
}

std::string_view DriverRequest::moduleType() const {
  const auto type = settings["kernelModuleType"].str();
  return isOneOf(type, {"open", "proprietary"}) ? type : std::string_view();
}

std::map<std::string, NodeSet> DriverRequest::byReference(const Release& release) const {
  if (targets.empty() || (podImage.empty() && repository.empty())) return {};
  if (!podImage.empty()) return {{podImage, targets}};
  if (byDigest())
    return {{fmt::format("{}{}{}", repository, version.starts_with("sha256:") ? '@' : ':', version), targets}};
  std::map<std::string, NodeSet> references;
  const auto tagOf = [&](const NodeProfile& node) {
    return node.os.id.empty() ? "" : taggedOs(node.os, release).tag();
  };
  for (auto& entry : targets.by(tagOf)) {
    const OperatingSystem os = taggedOs(entry.second.first().os, release);
    const auto add = [&](const std::string& kernel, NodeSet& nodes) {
      references.emplace(repository + ":" + DriverTag{version, kernel, os}.str(), std::move(nodes));
    };
    if (!precompiled) {
      add("", entry.second);
      continue;
    }
    for (auto& [kernel, nodes] : entry.second.byKernel()) add(kernel, nodes);
  }
  return references;
}

NodeSet driverTargets(const Context& context) {
  const auto& request = DriverRequest::of(context);
  return request ? request->targets : NodeSet();
}

OperatingSystem taggedOs(const OperatingSystem& os, const Release& release) {
  const bool shortened = std::ranges::any_of(release.catalog->shortTags, [&](const ShortTag& row) {
    return row.os == os.id && row.release.contains(release.version) &&
           (!row.versions || row.versions->contains(Version::parse(os.version)));
  });
  return shortened ? OperatingSystem{os.id, os.major()} : os;
}

bool mixesSystems(const Context& context) {
  const auto tagOf = [&](const NodeProfile& node) {
    return node.os.version.empty() ? "" : taggedOs(node.os, context.release()).tag();
  };
  return context.gpuNodes().by(tagOf).size() > 1;
}

NodeSet selectedByDriver(const NodeSet& nodes, View driver) {
  static const Json everyGpuNode = {{"nvidia.com/gpu.present", "true"}};
  const View selector = driver.at("spec.nodeSelector");
  // One that is written but empty selects every node there is.
  return nodes.selectedBy(Selector::ofLabels(selector.present() ? selector : View(everyGpuNode)));
}

std::string versionFault(const DriverRequest& request) {
  if (request.repository.empty()) return {};
  const std::string& version = request.version;
  if (request.byDigest()) {
    return request.precompiled ? "is a digest, to which usePrecompiled makes the operator append the kernel" : "";
  }
  const auto parts = split(version, '-');
  if (parts.size() > 1 && OperatingSystem::fromTag(parts.back())) {
    return request.precompiled
               ? "ends in an OS suffix, but usePrecompiled takes a bare branch and adds the kernel and OS itself"
               : "ends in an OS suffix, and the operator appends the node's own after it";
  }
  if (!request.stock()) return {};
  if (!isImageTag(version)) return "has characters that no image tag can have";
  const auto numbers = split(version, '.');
  if (!std::ranges::all_of(numbers, isDigits)) return {};
  if (request.precompiled) return numbers.size() > 1 ? "is a full version, but usePrecompiled takes a bare branch" : "";
  if (numbers.size() == 1) return "is a bare branch, which names an image only with usePrecompiled";
  return numbers.size() == 2 ? "has two parts where driver images have three; YAML may have read it as a number" : "";
}

}  // namespace preflight::rules
