#pragma once

#include "rules/install/what_if.hpp"

namespace preflight::rules {

// The objects that are applied beside an install. The environment's cluster must count them as about to exist.
struct Manifests {
  std::vector<Document> documents;
  // The fields that hold placeholders, by document.
  std::map<std::size_t, UnknownValues> unknown;
};

// Renders an install, if there is one, and judges it together with the manifests. A finding that rests on something
// unknown is left out, and its rule is recorded in the scope's `skipped`.
std::shared_ptr<const WhatIf> judgeInstall(std::optional<Install> install, const Manifests& manifests,
                                           const Environment& environment, const Scope& scope = {});

}  // namespace preflight::rules
