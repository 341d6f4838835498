#include "sources/kube/access.hpp"

#include "io/system/error.hpp"
#include "sources/manifest/documents.hpp"

namespace preflight::kube {
namespace {

namespace fs = std::filesystem;

struct ConfigFile {
  fs::path path;
  Json content;
};

// A cluster, user or context, and the file that its relative paths start from.
struct ConfigEntry {
  View settings;
  fs::path file;

  std::string pathIn(std::string_view key) const {
    const auto path = settings[key].str();
    return path.empty() ? "" : (file.parent_path() / path).string();
  }

  std::string dataIn(std::string_view key) const {
    const auto data = decodeBase64(settings[key].str());
    if (!data) throw UserError(fmt::format("{}: {} is not base64", file.string(), key));
    return *data;
  }
};

std::vector<ConfigFile> readConfigFiles(const std::string& explicitPath) {
  const auto list = environmentVariable("KUBECONFIG");
  Strings paths;
  if (!explicitPath.empty()) {
    paths.push_back(explicitPath);
  } else if (!list.empty()) {
    for (const auto path : split(list, ':')) paths.emplace_back(path);
  } else {
    paths.push_back(environmentVariable("HOME") + "/.kube/config");
  }
  std::vector<ConfigFile> files;
  for (const auto& path : paths) {
    std::error_code ignored;
    if (explicitPath.empty() && !fs::exists(path, ignored)) continue;
    files.push_back({fs::absolute(path), manifest::readSingleDocument(manifest::Source::read(path)).value});
  }
  return files;
}

// The first file to define a name wins.
ConfigEntry findEntry(const std::vector<ConfigFile>& files, std::string_view what, std::string_view name) {
  for (const auto& file : files) {
    const View entry = View(file.content)[fmt::format("{}s", what)].named(name);
    if (entry.present()) return {entry[what], file.path};
  }
  throw UserError(fmt::format("{}: has no {} named \"{}\"", files.front().path.string(), what, name));
}

void readCluster(const ConfigEntry& cluster, Access& access) {
  const auto urlIn = [&](std::string_view key) {
    const auto text = cluster.settings[key].text();
    const auto url = http::Url::parse(contains(text, "://") ? text : "https://" + text);
    if (!url) throw UserError(fmt::format("{}: {} is not a URL", cluster.file.string(), key));
    return *url;
  };
  access.server = urlIn("server");
  access.proxy =
      cluster.settings["proxy-url"].str().empty() ? http::proxyFromEnvironment(access.server) : urlIn("proxy-url");
  access.tls.authorities = cluster.dataIn("certificate-authority-data");
  if (access.tls.authorities.empty()) access.authoritiesFile = cluster.pathIn("certificate-authority");
  access.tls.serverName = cluster.settings["tls-server-name"].str();
  access.tls.insecure = cluster.settings["insecure-skip-tls-verify"].flag();
}

http::Headers impersonationOf(const ConfigEntry& user) {
  const View settings = user.settings;
  http::Headers headers;
  if (const auto uid = settings["as-uid"].text(); !uid.empty()) headers.emplace_back("Impersonate-Uid", uid);
  for (const View group : settings["as-groups"].items()) headers.emplace_back("Impersonate-Group", group.text());
  for (const auto& [key, values] : settings["as-user-extra"].entries()) {
    for (const View value : values.items())
      headers.emplace_back("Impersonate-Extra-" + http::percentEncoded(key), value.text());
  }
  if (const auto name = settings["as"].text(); !name.empty()) {
    headers.emplace_back("Impersonate-User", name);
  } else if (!headers.empty()) {
    throw UserError(fmt::format("{}: as-uid, as-groups and as-user-extra need a user in `as`", user.file.string()));
  }
  return headers;
}

// As in client-go, an empty field is an absent one.
void readUser(const ConfigEntry& user, Access& access) {
  const View settings = user.settings;
  if (!settings["auth-provider"].empty()) {
    throw UserError(
        fmt::format("{}: auth-provider logins are not supported; use an exec plugin, or save the "
                    "output of kubectl get -o json and pass it with --cluster",
                    user.file.string()));
  }
  access.token = settings["token"].text();
  access.tokenFile = user.pathIn("tokenFile");
  const bool hasToken = !access.token.empty() || !access.tokenFile.empty();
  if (const auto name = settings["username"].text(); !name.empty()) {
    if (hasToken) throw UserError(fmt::format("{}: has both a token and a username; keep one", user.file.string()));
    access.basicLogin = fmt::format("{}:{}", name, settings["password"].text());
  }
  access.tls.certificate = user.dataIn("client-certificate-data");
  if (access.tls.certificate.empty()) access.certificateFile = user.pathIn("client-certificate");
  const bool hasCertificate = !access.tls.certificate.empty() || !access.certificateFile.empty();
  if (hasCertificate) {
    access.tls.key = user.dataIn("client-key-data");
    if (access.tls.key.empty()) access.keyFile = user.pathIn("client-key");
  }
  access.impersonation = impersonationOf(user);

  // Any other login wins over a plugin, which then never runs.
  if (!settings["exec"].isObject() || hasToken || hasCertificate || !access.basicLogin.empty()) return;
  access.exec = copyOf(settings["exec"]);
  // A bare name is looked up on PATH; one with a slash is relative to the kubeconfig.
  const ConfigEntry exec{settings["exec"], user.file};
  if (contains(exec.settings["command"].str(), "/")) access.exec["command"] = exec.pathIn("command");
}

Json describeForExec(const ConfigEntry& cluster, const Access& access) {
  Json described = Json::object();
  for (const auto* key : {"server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url"}) {
    if (cluster.settings[key].present()) described[key] = copyOf(cluster.settings[key]);
  }
  described["certificate-authority-data"] =
      encodeBase64(access.authoritiesFile.empty() ? access.tls.authorities : readSmallFile(access.authoritiesFile));
  described["config"] = copyOf(cluster.settings["extensions"].named("client.authentication.k8s.io/exec")["extension"]);
  return described;
}

// No proxy is used from inside a cluster.
Access inClusterAccess() {
  const auto host = environmentVariable("KUBERNETES_SERVICE_HOST");
  if (host.empty()) {
    throw UserError("found no cluster: give --kubeconfig, set KUBECONFIG, or describe one with --cluster FILE");
  }
  const std::string account = "/var/run/secrets/kubernetes.io/serviceaccount/";
  return {.server = {"https", host, environmentVariable("KUBERNETES_SERVICE_PORT"), "/"},
          .authoritiesFile = account + "ca.crt",
          .tokenFile = account + "token",
          .ns = fs::exists(account + "namespace") ? std::string(trim(readSmallFile(account + "namespace"))) : ""};
}

}  // namespace

Access findAccess(const KubeconfigChoice& choice) {
  const auto files = readConfigFiles(choice.path);
  if (files.empty() && choice.context.empty()) return inClusterAccess();
  if (files.empty()) throw UserError("--context needs a kubeconfig, and none was found");
  std::string name = choice.context;
  for (const auto& file : files) {
    if (name.empty()) name = View(file.content)["current-context"].text();
  }
  if (name.empty())
    throw UserError(fmt::format("{}: has no current-context; give --context", files.front().path.string()));

  const View context = findEntry(files, "context", name).settings;
  const ConfigEntry cluster = findEntry(files, "cluster", context["cluster"].str());
  Access access{.ns = context["namespace"].text()};
  readCluster(cluster, access);
  if (!context["user"].str().empty()) readUser(findEntry(files, "user", context["user"].str()), access);
  if (View(access.exec)["provideClusterInfo"].flag()) access.clusterForExec = describeForExec(cluster, access);
  return access;
}

}  // namespace preflight::kube
