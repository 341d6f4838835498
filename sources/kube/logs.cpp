#include "sources/kube/logs.hpp"

namespace preflight::kube {

std::optional<std::string> LogReader::fetch(const rules::LogName& name, const char* tailLines, std::size_t bytes) {
  http::Call call = api_.prepare(fmt::format("{}/{}/log", collectionPath(rules::Kind::Pod, name.ns), name.pod));
  call.url.with("container", name.container).with("previous", name.previous ? "true" : "false");
  call.url.with("limitBytes", std::to_string(bytes));
  if (tailLines != nullptr) call.url.with("tailLines", tailLines);
  const auto started = Clock::now();
  call.deadline = started + std::chrono::seconds(3);
  std::string text;
  call.onBody = [&](std::string_view piece) {
    return text.append(piece.substr(0, bytes - text.size())).size() < bytes;
  };
  try {
    // The kubelet answers 200 with these words for a log that has been cleaned up.
    if (api_.send(std::move(call)).status == 200 && !text.starts_with("unable to retrieve container logs")) return text;
  } catch (const http::TransportError&) {
    // A kubelet that cannot be reached is no reason to give up the audit.
  }
  wasted_ += Clock::now() - started;
  return std::nullopt;
}

std::optional<std::string> LogReader::read(const rules::LogName& name, const std::string& likeness) {
  constexpr std::size_t head = 32U << 10U;
  constexpr std::size_t tail = 128U << 10U;
  constexpr std::size_t mostLogs = 200;
  if (const auto known = answers_.find(name); known != answers_.end()) return known->second;
  // Pods that fail alike may still do so for unlike reasons, so several are asked.
  if (++asked_[{likeness, name.container, name.previous}] > (likeness.empty() ? 2 : 5) || answers_.size() >= mostLogs ||
      wasted_ > std::chrono::seconds(10) || !isDnsLabel(name.ns) || !isDnsName(name.pod))
    return std::nullopt;

  auto text = fetch(name, nullptr, head);
  if (text && text->size() >= head) {
    auto end = fetch(name, "400", tail);
    // The limit cuts off the last lines, which matter most.
    if (end && end->size() >= tail) end = fetch(name, "20", tail);
    text->append("\n").append(end.value_or(""));
  }
  return answers_[name] = std::move(text);
}

}  // namespace preflight::kube
