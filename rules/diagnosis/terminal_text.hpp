#pragma once

#include "rules/base/text.hpp"

// Undoes what terminals, web pages and mail do to a program's output.
namespace preflight::rules {

std::vector<std::string_view> linesOf(std::string_view text);
// Without a terminal's colour codes and a web page's no-break spaces, which may stand in the middle of an error.
std::string withoutEscapes(std::string_view text);
// Without the frame that k9s or tmux draws around a line, or the mark of a quoted mail.
std::string_view withoutFrame(std::string_view line);
// Joins each line that seems to go on in the next. Empty lines take the place of those that moved up.
std::string unwrapped(std::string_view text);

}  // namespace preflight::rules
