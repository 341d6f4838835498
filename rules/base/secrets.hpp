#pragma once

#include "rules/base/secret_forms.hpp"
#include "rules/base/view.hpp"

namespace preflight {

// What a snapshot holds in place of a secret.
inline constexpr std::string_view kWithheld = "withheld";

// The one function that keeps secrets out of output. It hides what has the form of a secret, and the `known` ones
// wherever they stand.
std::string hideSecrets(std::string_view text, const Strings& known = {});

// What an object holds in a Secret, under a secret's name, or in the form of one; each in all its spellings.
Strings secretsIn(View value);
// The ways in which a message may show a secret: whole, escaped, in lower case, by line or by its telling parts.
Strings spellingsOf(std::string_view secret);
// Leaves out what says nothing, and would be hidden all over our own sentences.
Strings withoutPlainWords(Strings secrets);

// Whether printing this would give a secret away, or pass on the placeholder for one.
bool holdsSecret(View value);
bool isSecretObject(View object);

}  // namespace preflight
