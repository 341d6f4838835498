#include "tests/support/generator.hpp"

#include "io/system/system.hpp"
#include "tests/support/scenario.hpp"

namespace preflight::tests {

std::uint32_t scaled(std::uint32_t count) {
  const auto scale = environmentVariable("PROPERTY_SCALE");
  return scale.empty() ? count : static_cast<std::uint32_t>(count * std::stod(scale));
}

CaseGenerator::CaseGenerator(std::uint32_t seed) : random_(seed) {
  for (const auto& cases : ruleCases()) {
    for (const auto& given : cases) cases_.push_back(&given);
  }
}

Json CaseGenerator::next() {
  Json given = Json::object();
  Json nodes = Json::array();
  Json cluster = Json::array();
  for (std::size_t parents = 1 + below(3); parents > 0; --parents) {
    const View parent = anyCase();
    for (const auto* field : {"release", "spec", "env", "registry"}) {
      if (parent[field].present()) given[field].merge_patch(copyOf(parent[field]));
    }
    if (parent["object"].present()) given["object"] = copyOf(parent["object"]);
    for (const auto& object : parent["cluster"].items()) cluster.push_back(copyOf(object));
    for (const auto& description : parent["nodes"].items()) {
      Json node = preset(description);
      node["name"] = "node-" + std::to_string(nodes.size() + 1);
      if (below(5) == 0) node["gpu"] = false;
      nodes.push_back(std::move(node));
    }
  }
  if (!nodes.empty()) given["nodes"] = std::move(nodes);
  given["cluster"] = std::move(cluster);
  return given;
}

void CaseGenerator::damage(Json& object) {
  static const Json oddities = yaml(R"([null, true, 0, -1.5, "", "-", "a/b:c@d", [], [null], [[1]], {}, {name: 1}])");
  for (std::size_t count = 1 + below(3); count > 0; --count) {
    Json* value = &object[below(8) == 0 ? "metadata" : "spec"];
    while (value->is_structured() && !value->empty() && below(8) != 0) {
      value = &*std::next(value->begin(), static_cast<std::ptrdiff_t>(below(value->size())));
    }
    *value = oddities[below(oddities.size())];
  }
}

}  // namespace preflight::tests
