#include "rules/cluster/node_labels.hpp"

#include "rules/base/text.hpp"

namespace preflight::rules {
namespace {

constexpr std::size_t kUsualRun = 8;

std::string_view keyOfLabel(const std::shared_ptr<const Label>& label) {
  return label->key;
}

}  // namespace

const Label* NodeLabels::find(std::string_view key, SearchHint& hint) const {
  if (hint.run < runs.size() && hint.offset < runs[hint.run]->size()) {
    if (const auto& label = (*runs[hint.run])[hint.offset]; label->key == key) return label.get();
  }
  const auto run = std::ranges::lower_bound(runs, key, {}, [](const auto& some) { return keyOfLabel(some->back()); });
  if (run == runs.end()) return nullptr;
  const auto label = std::ranges::lower_bound(**run, key, {}, keyOfLabel);
  hint = {static_cast<std::size_t>(run - runs.begin()), static_cast<std::size_t>(label - (*run)->begin())};
  return (*label)->key == key ? label->get() : nullptr;
}

std::optional<std::string_view> NodeLabels::valueOf(std::string_view key) const {
  SearchHint anywhere;
  const Label* label = find(key, anywhere);
  return label != nullptr ? std::optional<std::string_view>(label->value) : std::nullopt;
}

Labels NodeLabels::all() const {
  Labels labels;
  for (const auto& run : runs) labels.insert(labels.end(), run->begin(), run->end());
  return labels;
}

std::shared_ptr<const Label> LabelPool::intern(std::string_view key, std::string value) {
  auto& label = labels_[fmt::format("{}:{}{}", key.size(), key, value)];
  if (!label) {
    label = std::make_shared<const Label>(Label{std::string(key), std::move(value)});
    ++keys_[label->key];
  }
  return label;
}

NodeLabels LabelPool::share(const Labels& labels) {
  NodeLabels shared;
  for (auto begin = labels.begin(), end = begin; end != labels.end();) {
    // The key decides where a run ends, so that one more label does not shift all the later runs.
    const bool ends = std::hash<std::string>()((*end)->key) % kUsualRun == 0;
    if (++end != labels.end() && !ends) continue;
    shared.runs.push_back(*runs_.insert(std::make_shared<const Labels>(begin, end)).first);
    begin = end;
  }
  shared.runs.shrink_to_fit();
  return shared;
}

NodeLabels LabelPool::with(const NodeLabels& labels, std::string_view key, std::string value) {
  Labels all = labels.all();
  all.insert(std::ranges::lower_bound(all, key, {}, keyOfLabel), intern(key, std::move(value)));
  return share(all);
}

NodeLabels LabelPool::without(const NodeLabels& labels, std::string_view key) {
  Labels all = labels.all();
  std::erase_if(all, [&](const auto& label) { return label->key == key; });
  return share(all);
}

void LabelPool::sweep() {
  if (labels_.size() + runs_.size() <= sizeAfterSweep_ + sizeAfterSweep_ / 8) return;
  std::erase_if(runs_, [](const auto& run) { return run.use_count() == 1; });
  std::erase_if(labels_, [&](const auto& entry) {
    if (entry.second.use_count() > 1) return false;
    if (--keys_[entry.second->key] == 0) keys_.erase(entry.second->key);
    return true;
  });
  sizeAfterSweep_ = labels_.size() + runs_.size();
}

}  // namespace preflight::rules
