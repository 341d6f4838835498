#pragma once

#include <set>

#include "sources/manifest/objects.hpp"

namespace preflight::cli {

// Points out objects that just miss being of a kind that rules read, once for each file and spelling.
class KindTypos {
 public:
  void note(const manifest::Object& object);

 private:
  std::set<std::tuple<const manifest::Source*, std::string, std::string>> seen_;
};

}  // namespace preflight::cli
