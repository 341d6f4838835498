#pragma once

#include <deque>
#include <unordered_set>

#include "rules/diagnosis/pasted.hpp"

namespace preflight::bundle {

// Keeps under a megabyte of a text of any size: its head, its tail, and from between them the first of each kind of
// line that may be an error.
class Digest {
 public:
  void feed(std::string_view piece);
  rules::PastedText finish(std::string name);
  // Whether any line was left out.
  bool lossy() const { return lossy_; }

 private:
  struct Line {
    std::size_t number = 0;
    std::string text;
  };
  void endLine();
  void keep(const Line& line);
  void sift(const Line& line);

  rules::PastedText kept_;
  Line current_{1};
  std::deque<Line> tail_;
  std::size_t tailBytes_ = 0;
  std::unordered_set<std::size_t> kinds_;
  std::string scratch_;
  bool lossy_ = false;
};

}  // namespace preflight::bundle
