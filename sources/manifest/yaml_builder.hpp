#pragma once

#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/mark.h>

#include <map>
#include <set>

#include "sources/manifest/yaml.hpp"

namespace preflight::manifest {

// Builds a tree from yaml-cpp's events. The library's own nodes neither type scalars nor merge keys nor bound aliases.
class YamlBuilder : public YAML::EventHandler {
 public:
  explicit YamlBuilder(const YamlOptions& options) : options_(options) {}

  Tree take() { return std::move(document_); }
  // The offset of the last thing that was read whole.
  std::size_t progress() const { return progress_; }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override;
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override;
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override;
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override;
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override;
  void OnMapEnd() override { close(); }

 private:
  struct Measured {
    Tree tree;
    // Roughly the bytes that a copy takes, and how deep it goes.
    std::size_t weight = 0;
    std::size_t height = 0;
  };
  struct Frame {
    Measured built;
    YAML::anchor_t anchor = 0;
    bool streamsItems = false;
    // In a map, the key that awaits its value.
    std::optional<PositionTree> key;
    bool merging = false;
    std::set<std::string> merged;
  };

  Position positionOf(const YAML::Mark& mark);
  bool expectsKey() const;
  void open(const YAML::Mark& mark, YAML::anchor_t anchor, Json::value_t type);
  void close();
  void add(Measured value, YAML::anchor_t anchor);
  void setMember(Frame& map, Tree value) const;
  static void merge(Frame& map, Tree source);
  void spend(std::size_t weight, std::size_t line);

  const YamlOptions& options_;
  std::vector<Frame> open_;
  std::map<YAML::anchor_t, Measured> anchors_;
  Tree document_;
  std::size_t progress_ = 0;
  std::size_t copied_ = 0;
};

}  // namespace preflight::manifest
