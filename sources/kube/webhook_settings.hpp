#pragma once

#include "sources/kube/api.hpp"

namespace preflight::kube {

// What the installed webhook judges by, besides the built-in rules. All are empty if none is installed.
struct WebhookSettings {
  Strings ignored;
  // The text of its rules file.
  std::string rules;
  // Why they could not be read.
  std::string unread;
};

WebhookSettings readWebhookSettings(Api& api);

}  // namespace preflight::kube
