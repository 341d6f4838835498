#pragma once

#include <functional>
#include <stdexcept>

#include "rules/base/json.hpp"

namespace preflight::manifest {

// Deeper input would overflow the stack when nlohmann/json copies or prints it.
inline constexpr std::size_t kDeepestNesting = 128;

// Both count from 1.
struct Position {
  std::size_t line = 0;
  std::size_t column = 0;
};

// Where a value and its parts were written. A member's position is its key's.
struct PositionTree {
  Position position;
  std::string key;
  // A YAML number as it was typed.
  std::string number;
  std::vector<PositionTree> parts;

  // The place of a finding's path, or of its nearest parent, and how much of the path that covers.
  std::pair<const PositionTree*, std::size_t> nearest(std::string_view path) const;
};

struct Tree {
  Json value;
  PositionTree place;
};

// Takes each element of a document's top-level `items` as it is read, so that a long list is never held whole.
using ItemSink = std::function<void(Tree item, View documentSoFar)>;

class SyntaxError : public std::runtime_error {
 public:
  SyntaxError(std::size_t line, const std::string& cause) : std::runtime_error(cause), line_(line) {}
  static SyntaxError tooDeep(std::size_t line);
  std::size_t line() const { return line_; }

 private:
  std::size_t line_;
};

}  // namespace preflight::manifest
