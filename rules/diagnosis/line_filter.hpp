#pragma once

#include <unordered_set>

#include "rules/catalog/failure_model.hpp"

namespace preflight::rules {

// Picks, from a log that is too long to keep, the lines that a diagnosis would read. It goes by the catalog's patterns.
class LineFilter {
 public:
  // The model must outlive it.
  explicit LineFilter(const FailureModel& model);

  enum class Worth {
    // It is routine, or repeats an earlier line.
    None,
    // It has a word that errors have.
    Some,
    // It shows a known failure, clears one, or tells their circumstances.
    Much,
  };
  // Takes the lines in order.
  Worth worthOf(std::string_view line);

 private:
  enum class Role { Failure, Clearing, Circumstance, ErrorWord };
  struct Piece {
    std::string text;
    Role role = Role::ErrorWord;
    const KnownFailure* row = nullptr;
    bool seen = false;
  };

  void add(const AnyOf& any, Role role, const KnownFailure* row = nullptr);
  Worth weigh(Piece& piece, std::string_view lower);
  bool isNewKind(std::string lower);

  // By a hash of their first characters, so that a line is read only once, however many pieces there are.
  std::vector<std::vector<Piece>> pieces_;
  std::map<const KnownFailure*, int> kept_;
  std::unordered_set<std::size_t> kinds_;
};

}  // namespace preflight::rules
