#pragma once

#include "rules/engine/context.hpp"

// What makes the engine take back, or soften, what a check has found.
namespace preflight::rules {

// An error on guessed targets stands only if no node escapes it and none is expected to join.
void weighGuesses(const Context& context, Findings& findings);
// The webhook neither denies nor repairs for the sake of a pool that has no node.
void weighStandIns(const Check& check, const Context& context, Findings& findings);

// With the release unknown, an error must hold for every release.
void weighReleases(const Check& check, const Context& context, Findings& findings);
// A node that offers its GPUs with these very settings shows that they can work.
void believeWhatWorks(const Context& context, Findings& findings);

}  // namespace preflight::rules
