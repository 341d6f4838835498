#pragma once

#include "rules/cluster/state.hpp"

namespace preflight::rules {

// What the user would like some nodes to be taken for, as [SELECTOR:]FACT=VALUE.
class Assumptions {
 public:
  // Throws std::invalid_argument. The catalog must outlive this.
  Assumptions(const Strings& texts, const Catalog& catalog);

  bool empty() const { return all_.empty(); }
  // Stores the Nodes as they would be. Where a cluster scales by itself and has no GPU node, a GPU that is assumed
  // of no node in particular describes a pool.
  void putAll(const std::vector<Json>& nodes, StateBuilder& builder);
  // The first that has met no node, or nothing.
  std::string unmatched() const;

 private:
  struct Assumption {
    std::string text;
    std::string selector;
    std::string fact;
    std::string value;
    bool matched = false;
  };
  void put(View node, StateBuilder& builder);
  void change(const Assumption& assumption, Json& node) const;

  const Catalog* catalog_;
  std::vector<Assumption> all_;
};

}  // namespace preflight::rules
