#pragma once

#include <map>

#include "sources/manifest/documents.hpp"

namespace preflight::manifest {

// One object of a manifest. It may lack a kind: that is for the reader to judge.
struct Object {
  Tree tree;
  const Source* source = nullptr;
  // Which document of the source it is in, counting empty ones, and its JSON pointer there.
  std::size_t document = 0;
  std::string pointer;

  View view() const { return tree.value; }
  std::size_t line() const { return tree.place.position.line; }
};

struct ObjectVisitor {
  std::function<void(Object)> onObject;
  // For each list, even an empty one: its apiVersion, and "Node" for a NodeList or nothing for a plain List.
  std::function<void(std::string_view apiVersion, std::string_view kind)> onList;
  WarningSink onWarning;
};

// Reads every object of a source, with lists flattened.
void readObjects(const Source& source, const ObjectVisitor& visitor);

// RFC 6902 patches by document, with paths from the document's root.
using DocumentPatches = std::map<std::size_t, Json>;
// The source's text with those documents written anew, and every other byte as it was.
// `joinable` makes it a YAML stream that another may follow.
std::string rewrite(const Source& source, const DocumentPatches& patches, bool joinable);

}  // namespace preflight::manifest
