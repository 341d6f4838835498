#include "rules/predict/node_facts.hpp"

#include "rules/predict/toolkit_paths.hpp"

namespace preflight::rules {

std::optional<std::string> factOfNode(const Catalog& catalog, const NodeProfile& node, std::string_view fact,
                                      std::string_view key) {
  if (fact == "distribution") return node.distribution.empty() ? "other" : node.distribution;
  if (fact == "cloud") return node.cloud.empty() ? "none" : node.cloud;
  if (fact == "os") return node.os.tag();
  if (fact == "osVersion") return node.os.version;
  if (fact == "arch") return node.architecture;
  if (fact == "kubernetes") return node.kubernetes.str();
  if (fact == "runtime") return node.runtime;
  if (fact == "runtimeVersion") return node.runtimeVersion.str();
  if (fact == "layout") return node.runtime == "containerd" ? layoutOf(catalog, node).id : "";
  if (fact == "gpu") return node.gpuProduct;
  if (fact == "family")
    return node.host().families.size() == 1 && !node.host().families.front().empty() ? node.host().families.front()
                                                                                     : node.gpuFamily;
  if (fact == "managed") return node.cloud.empty() ? "no" : "yes";
  if (fact == "root" &&
      (node.closedSystem || node.host().accessTo("/usr") == "ro" || has(catalog.readOnlySystems, node.os.id)))
    return "read-only";
  if (fact == "hostStack") return fmt::to_string(node.showsHostStack());
  if (fact == "host" && node.host().knows(key)) return std::string(node.host().fact(key));
  return std::nullopt;
}

}  // namespace preflight::rules
