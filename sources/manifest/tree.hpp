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

  // Null if it has no such part. Of repeated keys, the last counts.
  const PositionTree* member(std::string_view name) const;
  const PositionTree* item(std::size_t index) const { return index < parts.size() ? &parts[index] : nullptr; }
  // Of a finding's path, or else of its nearest parent.
  const PositionTree& nearest(std::string_view path) const;
};

struct Tree {
  Json value;
  PositionTree place;
};

// Takes each element of a document's top-level `items` as it is read, so that a long list is never held whole.
using ItemSink = std::function<void(Tree item, View documentSoFar)>;

class SyntaxError : public std::runtime_error {
 public:
  // An everyday mistake is one that the reader could name, such as template code that was never rendered.
  enum class Kind { Other, TooDeep, EverydayMistake };

  SyntaxError(std::size_t line, const std::string& cause, Kind kind = Kind::Other)
      : std::runtime_error(cause), line_(line), kind_(kind) {}
  static SyntaxError tooDeep(std::size_t line);
  std::size_t line() const { return line_; }
  Kind kind() const { return kind_; }

 private:
  std::size_t line_;
  Kind kind_;
};

}  // namespace preflight::manifest
