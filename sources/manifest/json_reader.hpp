#pragma once

#include <limits>
#include <memory>

#include "sources/manifest/tree.hpp"

namespace preflight::manifest {

// Which members of a document are worth building. Lists are transparent. A path is its keys, separated by spaces.
class Shape {
 public:
  Shape& drop(std::string_view path);
  // Under `path`, keeps only the members that lead to these.
  Shape& keepOnly(std::string_view path, std::initializer_list<std::string_view> members);

  // Whether a member is kept, and the shape within it; null if all of it is.
  std::pair<bool, const Shape*> member(std::string_view key) const;

 private:
  Shape& descend(std::string_view path, bool exclusively);

  std::string key_;
  bool dropped_ = false;
  bool dropsOthers_ = false;
  std::vector<Shape> members_;
};

struct JsonOptions {
  const Shape* shape = nullptr;
  // A few bytes of input can make a value of a hundred, so size alone does not bound memory.
  std::size_t mostValues = std::numeric_limits<std::size_t>::max();
  ItemSink onItem;
  // The whole file, of which the fed text must be a part. Places are recorded only with it.
  std::string_view file;
};

// Builds nlohmann/json values from Boost.JSON's events, which can skip what no rule reads. Every fault is a
// SyntaxError.
class JsonReader {
 public:
  explicit JsonReader(JsonOptions options);
  ~JsonReader();
  JsonReader(const JsonReader&) = delete;
  JsonReader& operator=(const JsonReader&) = delete;

  // Returns how much was used, which is less than all once the document is complete.
  std::size_t feed(std::string_view text);
  // Gives the document, and is then ready for the next.
  Tree finish();

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

// Reads a text that holds exactly one document.
Json parseJson(std::string_view text, JsonOptions options = {});
// The same, but null for a text that does not.
Json parseJsonOrNull(std::string_view text);

}  // namespace preflight::manifest
