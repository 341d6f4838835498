#include "rules/base/image.hpp"
#include "rules/base/operating_system.hpp"
#include "rules/base/secrets.hpp"
#include "rules/base/time.hpp"
#include "rules/base/version.hpp"
#include "rules/base/wrap.hpp"
#include "tests/unit/expect.hpp"

namespace preflight::tests {
namespace {

// The table is a YAML map from each input to what the function should give.
void expectTable(Json (*function)(const std::string&), std::string_view table, Where where = Where::current()) {
  const Json rows = yaml(table);
  for (const auto& [input, expected] : View(rows).entries())
    expectEqual(function(input), copyOf(expected), input, where);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(base)

BOOST_AUTO_TEST_CASE(wrapping_keeps_commands_fit_to_paste_and_input_from_starting_a_line) {
  expectTable([](const std::string& text) -> Json { return wrapped(text, 24, "  "); }, R"({
      "  short  line ": "  short  line ",
      "one two three four five six": "one two three four five\n  six",
      "één twéé dríé víér víjf x": "één twéé dríé víér víjf\n  x",
      "\e[1;31mone\e[0m two three four five": "\e[1;31mone\e[0m two three four five",
      "a-word-that-is-longer-than-a-line x": "a-word-that-is-longer-than-a-line\n  x",
      "one two three four five ::error::x": "one two three four\n  five ::error::x",
      "and then kubectl get pods, or not": "and then\n  kubectl get pods, or\n  not",
      "kubectl delete pod -n space a-pod; wait for it": "kubectl delete pod -n \\\n  space a-pod; wait for\n  it",
      "kubectl patch x -p '{a: b, c: d}' --y": "kubectl patch x -p \\\n  '{a: b, c: d}' --y"})");
}

BOOST_AUTO_TEST_CASE(versions_are_read_from_the_leading_numbers) {
  expectTable([](const std::string& text) -> Json { return Version::parse(text).str(); }, R"({
      v1.17.8-ubuntu20.04: 1.17.8, 550.90.07: 550.90.7, v1.31.9+k3s1: 1.31.9, 525-signed: "525", 1.2.3.4.5: 1.2.3.4,
      latest: "", "": "", 8cf5fbead: "", "-1": "", "99999999999": ""})");
  expect(Version::parse("1.9") < Version::parse("1.10"), "parts compare as numbers");
  expect(Version::parse("v25.10") == Version(25, 10, 0), "absent parts are zero");
}

BOOST_AUTO_TEST_CASE(secrets_are_hidden_and_other_text_is_not) {
  expectTable([](const std::string& text) -> Json { return hideSecrets(text, {"known1"}); }, R"({
      "via http://me:p@ss/w@proxy:3128 now": "via http://me:***@proxy:3128 now", "me:pw@proxy": "me:***@proxy",
      "https://ghp_abc@host/a": "https://***@host/a", "r.io/a:1@sha256:00": "r.io/a:1@sha256:00", "me@example.test": "me@example.test",
      "RHSM_PASS=a b": "RHSM_PASS=*** b", "--api-key='a b' c": "--api-key='***' c", "h/p?token=a&b": "h/p?token=***",
      "NGC_API_KEY: abc": "NGC_API_KEY: ***", "{key: team}": "{key: team}", "TOKEN=": "TOKEN=",
      "is known1, not known12": "is ***, not known12", "driver.enabled=false": "driver.enabled=false"})");
  expect(!contains(clip("http://me:" + std::string(300, 'p') + "@proxy"), "pp"), "a cut does not lay a password bare");
}

BOOST_AUTO_TEST_CASE(a_secret_is_hidden_in_each_of_its_usual_forms) {
  // The @ stands for the secret.
  for (const std::string form : {R"({"msg":"x","password":"@"})",
                                 R"({\"apiKey\": \"@\", \"a\": 1})",
                                 "ngcApiKey: @",
                                 "- password: a @ b",
                                 "failed, token: @ retrying",
                                 "run --password @ --user x",
                                 R"(["--web-auth-password", "@"])",
                                 "- --token\n- @",
                                 "docker login -p @",
                                 "curl -u bob:@ x",
                                 R"({"name":"NGC_KEY","value":"@"})",
                                 R"({"value":"@","name":"NGC_KEY"})",
                                 "- name: DB_PASS\n  value: @",
                                 "EnvVar{Name:MY_TOKEN,Value:@,}",
                                 "name=secret value=@",
                                 "map[password:@ a:b]",
                                 "password = '@'",
                                 "password: |\n  a\n  @\nb: c",
                                 R"("auths":{"r":{"x":"@"}})",
                                 "-----BEGIN RSA PRIVATE KEY-----\n@\n-----END RSA PRIVATE KEY-----",
                                 "SSHPASS=@",
                                 "PGPASSWORD=@",
                                 "with nvapi-aaaaaaaaaaaaaaaaaaaa@ it failed",
                                 "X-Api-Key: @",
                                 "?sig=@&a=b"}) {
    const std::string text = replaceAll(form, "@", "hunter2");
    const std::string safe = hideSecrets(text);
    expect(!contains(safe, "hunter2") && std::ranges::count(safe, '\n') == std::ranges::count(text, '\n'), safe);
  }
  for (const std::string text :
       {"PASS_DEVICE_SPECS=true", "PASS_DEVICE_SPECS=1", "secretName: ngc", "imagePullSecrets: [ngc]",
        "key: nvidia.com/gpu", "AUTH_ENABLED=yes", "KEYBOARD=us", "PASSTHROUGH=on", "author: me",
        "failed to fetch oauth token: unexpected status: 401", "r.io/auth-token:1.2", "{name: A, value: b}",
        "--password-stdin r.io", "useToken: false"})
    expectEqual(hideSecrets(text), text);
  const std::string lengthy(300, 'x');
  expectEqual(hideSecrets(clip("is " + lengthy), spellingsOf(lengthy)), "is ***...");
}

BOOST_AUTO_TEST_CASE(ranges_hold_their_bounds) {
  const auto within = [](const std::string& version) -> Json {
    const auto range = VersionRange::parse(">=1.17 <1.18 || =2.0.1 || <=0.5");
    return range && range->contains(Version::parse(version));
  };
  expectTable(within, "{1.16.9: no, 1.17.0: yes, 1.17.99: yes, 1.18.0: no, 2.0.1: yes, 0.5.0: yes, latest: no}");
  for (const auto* text : {"", "1.2", "=>1", ">=x", "<"}) expect(!VersionRange::parse(text), text);
}

BOOST_AUTO_TEST_CASE(in_helms_ranges_a_number_that_is_left_out_matches_any) {
  const auto holdsFor = [](const std::string& text) -> Json {
    const auto range = VersionRange::parse(text, VersionRange::Syntax::Helm);
    return range ? Json(range->contains({25, 3, 4})) : Json("no range");
  };
  expectTable(holdsFor, R"({"25.3": yes, "25.x": yes, "*": yes, "<=25.3": yes, ">25.3": no, "~25.3.1": yes, "^24": no,
      "=> 25.3, < 26": yes, "24 - 25.3": yes, "!=25.3.4": no, "24 || 25.3.4": yes, main: no range, ">=": no range})");
}

BOOST_AUTO_TEST_CASE(image_references_split_as_containerd_does) {
  const auto parts = [](const std::string& text) -> Json {
    const auto image = ImageReference::parse(text);
    return fmt::format("{}|{}|{}|{}|{}", image.host, image.path, image.tag, image.digest, image.valid());
  };
  expectTable(parts, R"(
      ubuntu: docker.io|library/ubuntu|||true
      team/app:v1: docker.io|team/app|v1||true
      localhost/app: localhost|app|||true
      registry.example:5000/a/b:v1: registry.example:5000|a/b|v1||true
      nvcr.io/a:v1@sha256:short: nvcr.io|a|v1|sha256:short|false
      nvcr.io/../a: nvcr.io|../a|||false
      nvcr.io/a:v1?x: nvcr.io|a|v1?x||false)");
}

BOOST_AUTO_TEST_CASE(systems_are_read_from_their_pretty_names) {
  expectTable([](const std::string& name) -> Json { return rules::OperatingSystem::fromImage(name).tag(); }, R"(
      Ubuntu 22.04.5 LTS: ubuntu22.04
      Ubuntu Core 22: ""
      Debian GNU/Linux 12 (bookworm): debian12
      Red Hat Enterprise Linux 8.10 (Ootpa): rhel8.10
      Red Hat Enterprise Linux CoreOS 418.94.202501221327-0: rhcos4.18
      Red Hat Enterprise Linux CoreOS 9.6.20250523-0 (Plow): rhel9.6
      Amazon Linux 2023.7.20250609: amzn2023
      SUSE Linux Enterprise Server 15 SP3: sles15.3
      Talos (v1.6.1): talosv1.6.1
      Something Else 1.0: "")");
  expectTable([](const std::string& tag) -> Json { return rules::OperatingSystem::fromTag(tag).has_value(); },
              "{ubuntu22.04: yes, rhel9: yes, talosv1.6.1: yes, ubuntu: no, grid2: no, rhel9x: no}");
}

BOOST_AUTO_TEST_CASE(times_are_read_in_utc) {
  const auto normal = [](const std::string& text) -> Json {
    const auto time = parseTime(text);
    return time ? formatTime(*time) : "";
  };
  expectTable(normal, R"({2026-08-17: "2026-08-17T00:00:00Z", "2026-08-17T10:00:00.25+02:00": "2026-08-17T08:00:00Z",
                          2026-08-17T10: "", yesterday: ""})");
}

BOOST_AUTO_TEST_CASE(text_is_made_safe_to_show) {
  expectEqual(printable("a\n\x1b[2J\xff é"), R"(a\n\u001b[2J\ufffd é)");
  expectEqual(clip("ééééé", 8), "éé...");
  expectTable([](const std::string& text) -> Json { return shellCommand({text}); },
              R"({a/b=c: a/b=c, "": "''", "it's; ls": "'it'\\''s; ls'"})");
  for (const auto* bytes : {"\xC0\x80", "\xE0\x80\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82"}) {
    expectEqual(utf8Length(bytes), 0, printable(bytes));
  }
}

BOOST_AUTO_TEST_CASE(words_are_split_matched_and_hashed) {
  expectEqual(join(split(" a, ,b ,", ','), "|"), "a|b");
  expectTable(
      [](const std::string& word) -> Json {
        return nearMiss(word, {"enabled", "env"}).value_or("");
      },
      R"({enable: enabled, Enabeld: enabled, envs: env, enabled: "", eat: "", image: ""})");
  expectTable([](const std::string& name) -> Json { return isDnsLabel(name); },
              R"({nvidia-cdi: yes, a.b: no, A: no, "-a": no, "": no})");
  expectEqual(stableHash("a"), "af63dc4c8601ec8c");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace preflight::tests
