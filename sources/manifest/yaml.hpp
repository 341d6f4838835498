#pragma once

#include "sources/manifest/tree.hpp"

namespace preflight::manifest {

struct YamlOptions {
  // The line of the file on which the text starts.
  std::size_t firstLine = 1;
  ItemSink onItem;
  std::function<void(std::size_t line, const std::string& key)> onRepeatedKey;
};

// Reads one document as kubectl would. Every fault is a SyntaxError.
Tree parseYaml(std::string_view text, const YamlOptions& options = {});

// Writes one document that means the same to kubectl. With a place, keys keep the order that they had there.
std::string toYaml(const Json& value, const PositionTree* order = nullptr);

}  // namespace preflight::manifest
