#include "sources/kube/chart_config.hpp"

#include "io/system/log.hpp"

namespace preflight::kube {

std::optional<Json> readChartConfig(Api& api, View chart, Clock::time_point deadline) {
  const auto ns = rules::namespaceOf(chart);
  const auto name = rules::nameOf(chart);
  // No stored object has such a name, and it must not steer the request elsewhere.
  if (!isDnsLabel(ns) || !isDnsName(name)) return Json();
  http::Call call = api.prepare(fmt::format("/apis/helm.cattle.io/v1/namespaces/{}/helmchartconfigs/{}", ns, name));
  call.deadline = deadline;
  try {
    return api.get(call);
  } catch (const std::exception& error) {
    logWarning("not read again", {{"kind", "HelmChartConfig"}, {"error", error.what()}});
    return std::nullopt;
  }
}

}  // namespace preflight::kube
