#pragma once

#include "rules/base/json.hpp"
#include "rules/base/time.hpp"

// must-gather has nodes and events only as kubectl describes them, so this turns that text back into objects.
namespace preflight::bundle {

struct Described {
  // Nodes, if that is what the text describes, and an Event for each warning.
  std::vector<Json> objects;
  // The last heartbeat of a node, which is about when the text was made.
  std::optional<Time> time;
};
// Events give only their age, so they get a time only once `now` is known.
Described readDescription(std::string_view text, std::string_view kind, std::optional<Time> now);

// The Nodes that a text describes in part. They have no times, since nothing says when the text was made.
std::vector<Json> readNodeFragments(std::string_view text, std::string_view ifUnnamed);
// The script's own list of labels: a line with the name, then one for each label.
std::vector<Json> readNodeLabels(std::string_view text);

}  // namespace preflight::bundle
