#pragma once

#include <deque>

#include "rules/diagnosis/line_filter.hpp"
#include "rules/diagnosis/pasted.hpp"

namespace preflight::bundle {

// Keeps about a megabyte of a text of any size: its head, its tail, and from between them the lines that the catalog's
// patterns match.
class Digest {
 public:
  explicit Digest(const rules::FailureModel& model) : model_(model) {}

  void feed(std::string_view piece);
  rules::PastedText finish(std::string name);
  // Whether any line was left out.
  bool lossy() const { return filter_.has_value(); }

 private:
  struct Line {
    std::size_t number = 0;
    std::string text;
  };
  void endLine();
  void keep(const Line& line);
  void sift(const Line& line);

  const rules::FailureModel& model_;
  // Made when a text turns out to be long.
  std::optional<rules::LineFilter> filter_;
  rules::PastedText kept_;
  Line current_{1};
  std::deque<Line> tail_;
  std::size_t tailBytes_ = 0;
};

}  // namespace preflight::bundle
