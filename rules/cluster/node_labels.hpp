#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace preflight::rules {

struct Label {
  std::string key;
  std::string value;
};

// Sorted by key.
using Labels = std::vector<std::shared_ptr<const Label>>;
// How many values each has.
using LabelKeys = std::map<std::string, std::size_t>;

struct ByValue {
  template <typename Pointer>
  bool operator()(const Pointer& a, const Pointer& b) const {
    return *a < *b;
  }
};

// Selectors may name any label, so all are kept. Nodes differ in few of them, and share the rest in runs.
struct NodeLabels {
  struct SearchHint {
    std::size_t run = 0;
    std::size_t offset = 0;
  };

  std::vector<std::shared_ptr<const Labels>> runs;

  // Null if there is none. It looks at `hint` first and leaves the place there, as the next node will mostly agree.
  const Label* find(std::string_view key, SearchHint& hint) const;
  std::optional<std::string_view> valueOf(std::string_view key) const;
  Labels all() const;
  bool operator==(const NodeLabels&) const = default;
};

// Keeps one copy of each label and of each run.
class LabelPool {
 public:
  std::shared_ptr<const Label> intern(std::string_view key, std::string value);
  NodeLabels share(const Labels& labels);
  // These labels with one more, or with one fewer.
  NodeLabels with(const NodeLabels& labels, std::string_view key, std::string value);
  NodeLabels without(const NodeLabels& labels, std::string_view key);

  const LabelKeys& keys() const { return keys_; }
  // Frees what no node uses any more, once enough has come to be worth the search.
  void sweep();

 private:
  std::unordered_map<std::string, std::shared_ptr<const Label>> labels_;
  std::set<std::shared_ptr<const Labels>, ByValue> runs_;
  LabelKeys keys_;
  std::size_t sizeAfterSweep_ = 0;
};

}  // namespace preflight::rules
