#pragma once

#include "rules/base/text.hpp"
#include "rules/base/view.hpp"

namespace preflight {

// What a snapshot holds in place of a secret.
inline constexpr std::string_view kWithheld = "withheld";

bool isSecretName(std::string_view name);

// The one function that keeps secrets out of output. It hides the login of a URL, what follows a secret's name, and
// the `known` values wherever they stand.
std::string hideSecrets(std::string_view text, const Strings& known = {});

// The values of an object's variables that are named like secrets, and the passwords of its URLs.
Strings secretsIn(View value);
// Whether printing this would give a secret away, or pass on the placeholder for one.
bool holdsSecret(View value);

}  // namespace preflight
