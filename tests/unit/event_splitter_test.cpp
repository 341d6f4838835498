#include "sources/kube/event_splitter.hpp"

#include "tests/unit/expect.hpp"

namespace preflight::tests {

BOOST_AUTO_TEST_SUITE(watch_events)

BOOST_AUTO_TEST_CASE(events_arrive_whole_wherever_the_stream_is_cut) {
  constexpr std::string_view stream = "{\"type\": \"a\\nb\"}\n\n{\"type\": \"c\"}\r\n{\"type\": \"unfinished\"";
  for (std::size_t cut = 0; cut <= stream.size(); ++cut) {
    Strings types;
    kube::EventSplitter splitter([&](View event) { types.push_back(event["type"].text()); });
    splitter.feed(stream.substr(0, cut));
    splitter.feed(stream.substr(cut));
    expectEqual(join(types), "a\nb, c");
  }
}

BOOST_AUTO_TEST_CASE(broken_and_endless_events_are_refused) {
  kube::EventSplitter splitter([](View) {});
  expectContains(errorOf([&] { splitter.feed("<html>\n"); }), "not valid JSON");
  splitter.feed(std::string(kube::EventSplitter::kLargestEvent, ' '));
  expectContains(errorOf([&] { splitter.feed(" "); }), "over 8 MiB");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace preflight::tests
