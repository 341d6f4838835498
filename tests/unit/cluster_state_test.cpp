#include "rules/cluster/essentials.hpp"
#include "tests/support/scenario.hpp"
#include "tests/unit/expect.hpp"

namespace preflight::tests {

namespace {

// Three profiles, and labels and taints that cut across them. Node n is named 1000 + n.
std::shared_ptr<const rules::ClusterState> variedCluster(int count) {
  rules::StateBuilder builder(stockConfiguration().catalog, "are unknown");
  for (int n = 0; n < count; ++n) {
    Json node = {{"base", std::array{"ubuntu", "noble", "k3s"}.at(static_cast<std::size_t>(n % 3))},
                 {"kernel", fmt::format("5.15.0-{}-generic", 200 + n % 100)},
                 {"labels", {{"zone", std::to_string(n % 7)}, {"host", std::to_string(n)}}}};
    if (n % 2 == 0) node["labels"]["even"] = "";
    if (n >= 100) node["taints"].push_back({{"key", "job"}, {"value", std::to_string(n)}, {"effect", "NoSchedule"}});
    builder.put(rules::Kind::Node, nodeObject(node, std::to_string(1000 + n)));
  }
  return builder.snapshot();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(cluster_state)

BOOST_AUTO_TEST_CASE(one_more_label_leaves_the_other_runs_shared) {
  rules::LabelPool pool;
  rules::Labels labels;
  for (int n = 100; n < 300; ++n) labels.push_back(pool.intern(std::to_string(n), std::to_string(-n)));
  const auto plain = pool.share(labels);
  for (const auto* key : {"0", "150x", "9"}) {
    const auto more = pool.with(plain, key, "new");
    const auto own = std::ranges::count_if(more.runs, [&](const auto& run) { return !has(plain.runs, run); });
    expect(plain.runs.size() > 10 && own <= 2, key);
    expect(more.valueOf(key) == "new" && !plain.valueOf(key), key);
    for (const auto& label : labels) expect(more.valueOf(label->key) == label->value, label->key);
    expect(pool.without(more, key) == plain, key);
  }
}

BOOST_AUTO_TEST_CASE(the_index_selects_what_a_look_at_each_node_would) {
  constexpr int count = 300;
  const auto cluster = variedCluster(count);
  expectEqual(cluster->nodes().groups().size(), 3, "kernel patch levels and taints make no profiles");
  const rules::NodeSet all(cluster->nodes());
  const auto expectNodes = [&](const rules::NodeSet& found, std::string_view what, bool (*wanted)(int)) {
    Strings names;
    Strings others;
    for (int n = 0; n < count; ++n) (wanted(n) ? names : others).push_back(std::to_string(1000 + n));
    expectEqual(found.names(count), names, what);
    expectEqual(found.count(), names.size(), what);
    expectEqual(all.outside(found.bits()).names(count), others, what);
  };
  const auto expectTerms = [&](std::string_view terms, bool (*wanted)(int)) {
    const Json pod =
        nested("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms", yaml(terms));
    expectNodes(all.selectedBy(rules::Selector::ofPod(pod)), terms, wanted);
  };
  expectTerms("[{matchExpressions: [{key: zone, operator: In, values: ['1', '5', '9']}]}]",
              [](int n) { return n % 7 == 1 || n % 7 == 5; });
  expectTerms("[{matchExpressions: [{key: even, operator: NotIn, values: ['']}]}]", [](int n) { return n % 2 == 1; });
  expectTerms("[{matchExpressions: [{key: even, operator: Exists}, {key: host, operator: Gt, values: ['63']}]}]",
              [](int n) { return n % 2 == 0 && n > 63; });
  expectTerms("[{matchExpressions: [{key: even, operator: DoesNotExist}, {key: host, operator: Lt, values: ['9']}]}]",
              [](int n) { return n % 2 == 1 && n < 9; });
  expectTerms("[{}, {matchFields: [{key: metadata.name, operator: In, values: ['1299', '1064', '7']}]}]",
              [](int n) { return n == 64 || n == 299; });

  const Json labels = yaml("{zone: 3, even: ''}");
  expectNodes(all.selectedBy(rules::Selector::ofLabels(labels).negated()), "labels",
              [](int n) { return n % 14 != 10; });
  const Json tolerations = yaml("[{key: job, value: 128}, {key: job, operator: Exists, effect: NoExecute}]");
  expectNodes(all.selectedBy(rules::Selector::barring(tolerations)), "taints",
              [](int n) { return n >= 100 && n != 128; });
  expectNodes(all.byKernel().at("5.15.0-242-generic"), "a kernel", [](int n) { return n % 100 == 42; });
}

BOOST_AUTO_TEST_CASE(labels_stay_right_while_nodes_come_change_and_go) {
  rules::StateBuilder builder(stockConfiguration().catalog, "are unknown");
  std::map<std::string, Json> stored;
  std::size_t draws = 0;
  const auto below = [&](std::size_t limit) { return std::hash<std::string>()(std::to_string(++draws)) % limit; };
  for (std::size_t round = 0; round < 60; ++round) {
    for (std::size_t changes = round % 20 == 0 ? 200 : 1 + below(3); changes > 0; --changes) {
      const auto name = std::to_string(1000 + below(300));
      Json node = {{"base", std::array{"ubuntu", "noble", "k3s"}.at(below(3))},
                   {"labels", {{"zone", std::to_string(below(4))}, {"stamp", std::to_string(draws)}}}};
      if (below(2) == 0) node["labels"]["some"] = "";
      builder.put(rules::Kind::Node, nodeObject(node, name));
      stored[name] = node["labels"];
      if (below(4) > 0) continue;
      builder.erase(rules::Kind::Node, nested("metadata.name", name));
      stored.erase(name);
    }
    const auto cluster = builder.snapshot();
    const rules::NodeSet all(cluster->nodes());
    for (const auto* key : {"zone", "stamp", "some"}) {
      // A label that goes unasked is read afresh in the next round.
      if (below(5) == 0) continue;
      std::map<std::string, Strings> wanted;
      std::map<std::string, Strings> found;
      Strings holders;
      for (const auto& [name, labels] : stored) {
        if (!labels.contains(key)) continue;
        wanted[View(labels)[key].text()].push_back(name);
        holders.push_back(name);
      }
      for (const auto& [value, nodes] : cluster->nodes().label(key).byValue)
        found[std::string(value)] = all.among(nodes).names(stored.size());
      expectEqual(found, wanted, key);
      expectEqual(all.among(cluster->nodes().label(key).all).names(stored.size()), holders, key);
    }
  }
}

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
        rules::NodeReducer reducer(stockConfiguration().catalog);
        const auto [whole, cut] = std::pair(reducer.reduce(node), reducer.reduce(kept));
        expect(whole.profile == cut.profile && whole.kernel == cut.kernel && whole.taints == cut.taints,
               dump(description));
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
