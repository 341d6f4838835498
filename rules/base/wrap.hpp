#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace preflight {

// Breaks a line between words, and starts each further line with `indent`. A width of 0 leaves it whole. Colour codes
// take no room. A shell command within it can still be pasted: it moves to the next line, or is broken with \.
std::string wrapped(std::string_view line, std::size_t width, std::string_view indent);

struct Passage {
  std::string_view text;
  bool command = false;
};

// Sets apart each command that is a whole clause of a sentence, so that it can be copied.
std::vector<Passage> passagesOf(std::string_view sentence);

}  // namespace preflight
