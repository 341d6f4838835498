#pragma once

#include "sources/manifest/source.hpp"
#include "sources/manifest/tree.hpp"

namespace preflight::manifest {

// Where one document stands in its source.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t firstLine = 1;
  bool json = false;
};

using WarningSink = std::function<void(const std::string&)>;

struct DocumentVisitor {
  // Called for each document, empty ones included.
  std::function<void(Tree document, const Span& span)> onDocument;
  // If set, a document's `items` come here first and are left out of it.
  ItemSink onItem;
  WarningSink onWarning;
};

// Splits a source as kubectl does. Faults are UserErrors that name the file and line.
void readDocuments(const Source& source, const DocumentVisitor& visitor);

// The one document of a settings file; null if it is empty.
Tree readSingleDocument(const Source& source, const WarningSink& onWarning = nullptr);

}  // namespace preflight::manifest
