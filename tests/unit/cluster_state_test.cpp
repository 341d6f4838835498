#include "rules/cluster/essentials.hpp"
#include "tests/support/scenario.hpp"
#include "tests/unit/expect.hpp"

namespace preflight::tests {

BOOST_AUTO_TEST_SUITE(cluster_state)

BOOST_AUTO_TEST_CASE(like_nodes_share_a_profile_and_snapshots_never_change) {
  rules::StateBuilder builder(stockConfiguration().catalog, "are unknown");
  for (const auto* name : {"g", "f", "e", "d", "c", "b", "a"})
    builder.put(rules::Kind::Node, nodeObject(Json("k3s"), name));
  const auto before = builder.snapshot();
  Json node = nodeObject(Json("k3s"), "a");
  node["status"]["conditions"] = "a heartbeat";
  expect(!builder.put(rules::Kind::Node, node), "a change that no rule reads is none");
  expect(builder.erase(rules::Kind::Node, node) && builder.snapshot()->nodes().find("a") == nullptr, "it is erased");
  expectEqual(before->nodes().groups().size(), 1);
  expectEqual(rules::NodeSet(before->nodes()).describe(), "7 nodes (a, b, c, d, e, ...)");
}

BOOST_AUTO_TEST_CASE(a_snapshot_keeps_all_that_makes_a_profile) {
  for (const auto& cases : ruleCases()) {
    for (const View given : cases) {
      for (const auto& description : given["nodes"].items()) {
        const Json node = nodeObject(description, "a");
        const Json kept = essentials(rules::Kind::Node, node);
        const auto& catalog = stockConfiguration().catalog;
        expect(rules::NodeProfile::of(kept, catalog) == rules::NodeProfile::of(node, catalog), dump(description));
      }
    }
  }
}

// Checked input and snapshots are cut down once when they are read, and again when they are stored.
BOOST_AUTO_TEST_CASE(cutting_an_object_down_twice_loses_nothing_more) {
  for (const auto& cases : ruleCases()) {
    for (const View given : cases) {
      for (const auto& description : given["cluster"].items()) {
        const Json object = preset(description);
        const auto kind = rules::kindOf(object).value_or(rules::Kind::Node);
        const Json kept = essentials(kind, object);
        if (!kept.is_null()) expectEqual(essentials(kind, kept), kept);
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace preflight::tests
