#pragma once

#include "rules/base/text.hpp"

// How a secret is recognised by its name, or by the text around it.
namespace preflight {

// Of a variable, a key or a flag. A name that only refers to a secret, such as secretName, is none.
bool isSecretName(std::string_view name);
// A switch is no secret, whatever its name.
bool isSwitchValue(std::string_view value);

// The places of the secrets in a text, in order. Each is a part of `text`, and they may overlap.
std::vector<std::string_view> secretsInText(std::string_view text);

}  // namespace preflight
