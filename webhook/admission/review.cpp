#include "webhook/admission/review.hpp"

#include "io/system/system.hpp"
#include "rules/objects/kind.hpp"
#include "sources/manifest/json_reader.hpp"

namespace preflight::admission {
namespace {

constexpr std::string_view kReviewVersion = "admission.k8s.io/v1";
// A hundred times what a ClusterPolicy has. At some 7 MiB once built, every thread at once fits the chart's limit.
constexpr std::size_t kMostValues = 50000;

manifest::Shape withoutBulk(std::string_view object) {
  manifest::Shape shape;
  for (const auto* bulk :
       {"metadata managedFields", "metadata annotations kubectl.kubernetes.io/last-applied-configuration", "status"}) {
    shape.drop(fmt::format("request {} {}", object, bulk));
  }
  return shape;
}

Json parseReview(std::string_view body, const manifest::Shape& shape) {
  try {
    return manifest::parseJson(body, {.shape = &shape, .mostValues = kMostValues});
  } catch (const manifest::SyntaxError& error) {
    throw MalformedReview(fmt::format("the body {}", error.what()));
  }
}

// Group and kind come from the request, which is what the API server matched us on.
void stampKind(View request, Json& object) {
  if (!object.is_object()) return;
  const View kind = request["kind"];
  const auto group = kind["group"].str();
  object["apiVersion"] = fmt::format("{}{}{}", group, group.empty() ? "" : "/", kind["version"].str());
  object["kind"] = kind["kind"].str();
}

}  // namespace

Review::Review(std::string_view body) : body_(body) {
  static const manifest::Shape shape =
      withoutBulk("object")
          .keepOnly("request", {"uid", "kind", "subResource", "namespace", "operation", "dryRun",
                                "options fieldManager", "userInfo username", "object", "oldObject"})
          .keepOnly("request oldObject", {"metadata annotations gpu-preflight/ignore", "spec toolkit env"});
  document_ = parseReview(body, shape);
  const View document = document_;
  if (document["apiVersion"].str() != kReviewVersion || document["kind"].str() != "AdmissionReview" ||
      request()["uid"].str().empty()) {
    throw MalformedReview(
        fmt::format("the body is not an {} AdmissionReview with a request and its uid", kReviewVersion));
  }
  if (!request().at("kind.kind").isString() || !request()["operation"].isString())
    throw MalformedReview("the request has no kind or no operation");
  stampKind(request(), document_["request"]["object"]);
}

bool Review::needsJudging() const {
  const View metadata = object()["metadata"];
  return isOneOf(request()["operation"].str(), {"CREATE", "UPDATE"}) && request()["subResource"].str().empty() &&
         object().isObject() && !metadata["deletionTimestamp"].present() &&
         !metadata["annotations"]["kubernetes.io/config.mirror"].present();
}

View Review::oldObject() const {
  static const manifest::Shape shape = withoutBulk("oldObject").keepOnly("request", {"oldObject"});
  if (old_.is_null() && isUpdate()) {
    old_ = std::move(parseReview(body_, shape)["request"]["oldObject"]);
    stampKind(request(), old_);
  }
  return old_;
}

std::string respond(const Review& review, const Verdict& verdict) {
  Json response;
  response["uid"] = review.request()["uid"].str();
  response["allowed"] = verdict.allowed();
  // Never 422 or 409: on those, kubectl apply --force deletes the live object.
  if (!verdict.allowed()) response["status"] = {{"code", 403}, {"reason", "Forbidden"}, {"message", verdict.denial}};
  if (!verdict.warnings.empty()) response["warnings"] = verdict.warnings;
  if (!verdict.patch.empty()) {
    // A patch that does not apply fails the user's request even under failurePolicy Ignore, whereas a 500 does not.
    std::ignore = copyOf(review.object()).patch(verdict.patch);
    response["patchType"] = "JSONPatch";
    response["patch"] = encodeBase64(dump(verdict.patch));
  }
  return fmt::format(R"({{"apiVersion":"{}","kind":"AdmissionReview","response":{}}})", kReviewVersion, dump(response));
}

}  // namespace preflight::admission
