#include "sources/manifest/documents.hpp"
#include "sources/manifest/json_reader.hpp"
#include "sources/manifest/objects.hpp"
#include "sources/manifest/yaml.hpp"
#include "tests/unit/expect.hpp"

namespace preflight::tests {
namespace {

manifest::Source sourceOf(std::string bytes) {
  return manifest::Source::fromBytes("in", std::move(bytes));
}

std::string faultIn(const std::string& bytes) {
  return errorOf([&] { readSingleDocument(sourceOf(bytes)); });
}

std::string positionIn(std::string text, std::string_view path) {
  const auto tree = readSingleDocument(sourceOf(std::move(text)));
  const auto position = tree.place.nearest(path).position;
  return fmt::format("{}:{}", position.line, position.column);
}

std::string objectsIn(std::string text) {
  Strings seen;
  const auto onObject = [&](const manifest::Object& object) {
    seen.push_back(fmt::format("{}@{}{}", object.view()["kind"].str(), object.document, object.pointer));
  };
  const auto onList = [&](std::string_view, std::string_view kind) {
    if (!kind.empty()) seen.push_back(fmt::format("all {}", kind));
  };
  readObjects(sourceOf(std::move(text)), {onObject, onList, [&](const std::string& words) { seen.push_back(words); }});
  return join(seen);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(manifests)

BOOST_AUTO_TEST_CASE(values_mean_what_they_mean_to_kubectl) {
  const Json cases = yamlFile(projectFile("tests/cases/manifests.yaml"));
  for (const auto& [text, value] : View(cases)["values"].entries()) {
    expectEqual(readSingleDocument(sourceOf(text)).value, copyOf(value), text);
    expectEqual(yaml(manifest::toYaml(copyOf(value))), copyOf(value), "writing " + text);
  }
  // The table is itself YAML, so this one is checked against another parser.
  expectEqual(yaml("[true, false, null, 493, 0.5, '580', x]"), Json::parse(R"([true,false,null,493,0.5,"580","x"])"));
}

BOOST_AUTO_TEST_CASE(bad_input_is_refused_with_its_line) {
  const Json cases = yamlFile(projectFile("tests/cases/manifests.yaml"));
  for (const auto& [text, fault] : View(cases)["faults"].entries()) {
    expectContains(faultIn(text), "in:" + View(fault).text());
  }
  expectContains(faultIn("a: 1\nb: \xFF"), "in:2: is binary data");
  expectContains(faultIn("\xFF\xFE-"), "cut-off UTF-16");
  expectContains(faultIn("a:\n  " + std::string(200, '[') + std::string(200, ']')), "in:2: is nested more than");
  expectContains(faultIn(std::string(100000, '[')), "in:1: is nested more than");
  expectContains(faultIn("{" + std::string(600000, ' ') + "\n\"a\": tru }"), "in:2: is not valid JSON");
  expectContains(errorOf([] { manifest::Source::read(projectFile("tests/none")); }), "tests/none: cannot be read");
}

BOOST_AUTO_TEST_CASE(each_encoding_is_read_and_written_back) {
  using namespace std::string_literals;
  for (const auto& bytes : {"\xEF\xBB\xBF- \xC3\xA9"s, "\xFF\xFE-\0 \0\xE9\0"s, "\0-\0 \0\xE9"s}) {
    const auto source = sourceOf(bytes);
    expectEqual(source.text, "- é");
    expect(source.encode(source.text) == bytes, printable(bytes));
  }
}

BOOST_AUTO_TEST_CASE(a_path_leads_to_its_key_or_the_nearest_parent) {
  const std::string text = "---\nspec:\n  env:\n  - name: a\n  - name: b\n    value: c\n  a.b/c: 1\n";
  expectEqual(positionIn(text, "spec.env[1].value"), "6:5");
  expectEqual(positionIn(text, "spec.env[2].value"), "3:3");
  expectEqual(positionIn(text, "spec.a.b/c"), "7:3");
  expectEqual(positionIn("{\"spec\": {\n \"env\": [{},\n  {\"value\": 1}]}}", "spec.env[1].value"), "3:4");
}

BOOST_AUTO_TEST_CASE(lists_are_flattened_and_repeated_keys_reported) {
  expectEqual(objectsIn("kind: A\n---\n# empty\n---\nitems: [{kind: B}, {kind: C}]\nkind: List"),
              "A@0, B@2/items/0, C@2/items/1");
  expectEqual(objectsIn(R"({"items": [{}], "kind": "NodeList"} {"kind": "PodList", "items": []})"),
              "Node@0/items/0, all Node, all Pod");
  expectContains(objectsIn("kind: A\nkind: B"), "in:2: kind is given twice");
}

BOOST_AUTO_TEST_CASE(a_rewrite_touches_only_the_patched_document) {
  const Json patch = yaml("[{op: add, path: /m, value: 'off'}]");
  expectEqual(rewrite(sourceOf("a:   1 # kept\n---\n# Source: x\nz: '570'\na: b\n"), {{1, patch}}, false),
              "a:   1 # kept\n---\n# Source: x\nz: \"570\"\na: b\nm: \"off\"\n");
  expectEqual(rewrite(sourceOf("a: b\r\n"), {{0, patch}}, false), "a: b\r\nm: \"off\"\r\n");
  expectEqual(rewrite(sourceOf("{}"), {{0, patch}}, true), "---\n{\n  \"m\": \"off\"\n}\n");
}

BOOST_AUTO_TEST_CASE(json_is_shaped_and_bounded) {
  manifest::Shape shape;
  shape.drop("a b").keepOnly("c", {"d"});
  expectEqual(manifest::parseJson(R"({"a": [{"b": [1], "x": 2}], "c": {"d": 3, "e": {"d": 4}}})", {.shape = &shape}),
              yaml("{a: [{x: 2}], c: {d: 3}}"));
  expectContains(errorOf([] { manifest::parseJson("[1, 2, 3]", {.mostValues = 3}); }), "more than 3 values");
  expectContains(errorOf([] { manifest::parseJson("{} x"); }), "more after the document");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace preflight::tests
