#include "sources/manifest/source.hpp"

#include <sys/stat.h>

#include <boost/locale/encoding_utf.hpp>

#include "io/system/error.hpp"

namespace preflight::manifest {
namespace {

using Encoding = Source::Encoding;
namespace conv = boost::locale::conv;

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

std::string fromUtf16(const std::string& name, std::string_view bytes, Encoding encoding) {
  if (bytes.size() % 2 != 0) throw UserError(name, 1, "is binary data or cut-off UTF-16, not YAML or JSON");
  const std::size_t high = encoding == Encoding::Utf16Big ? 0 : 1;
  std::u16string units(bytes.size() / 2, 0);
  for (std::size_t i = 0; i < units.size(); ++i) {
    units[i] = static_cast<char16_t>(static_cast<unsigned char>(bytes[2 * i + high]) * 256 +
                                     static_cast<unsigned char>(bytes[2 * i + 1 - high]));
  }
  try {
    return conv::utf_to_utf<char>(units, conv::stop);
  } catch (const conv::conversion_error&) {
    throw UserError(name, 1, "is binary data or broken UTF-16, not YAML or JSON");
  }
}

void requireText(const std::string& name, std::string_view text) {
  std::size_t line = 1;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const char c = text[offset];
    if (c >= ' ' && c <= '~') continue;
    if (c == '\n') ++line;
    if (static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\r' && c != '\t') {
      throw UserError(name, line, "has a control character, so it is binary data, not YAML or JSON");
    }
    const auto length = utf8Length(text.substr(offset));
    if (length == 0) throw UserError(name, line, "is binary data, or text in another encoding; save it as UTF-8");
    offset += length - 1;
  }
}

}  // namespace

// UTF-16 shows by its mark, or else by the zero half of its first character.
Encoding encodingOf(std::string_view bytes) {
  if (bytes.size() < 2 || (bytes[0] == '\0' && bytes[1] == '\0')) return Encoding::Utf8;
  if (bytes.starts_with("\xFF\xFE") || bytes[1] == '\0') return Encoding::Utf16Little;
  return bytes.starts_with("\xFE\xFF") || bytes[0] == '\0' ? Encoding::Utf16Big : Encoding::Utf8;
}

std::string toUtf8(const std::string& name, std::string bytes) {
  const Encoding encoding = encodingOf(bytes);
  return encoding == Encoding::Utf8 ? std::move(bytes) : fromUtf16(name, bytes, encoding);
}

Source Source::read(const std::string& path) {
  const std::string name = path == "-" ? "<stdin>" : path;
  const auto fail = [&](std::string_view cause) { return UserError(name, 0, cause); };
  const auto failToRead = [&] {
    return fail(fmt::format("cannot be read: {}", std::generic_category().message(errno)));
  };
  const std::unique_ptr<FILE, int (*)(FILE*)> owned(path == "-" ? nullptr : std::fopen(path.c_str(), "rb"),
                                                    std::fclose);
  FILE* file = path == "-" ? stdin : owned.get();
  struct stat status {};
  if (file == nullptr || fstat(fileno(file), &status) != 0) throw failToRead();

  const auto tooLarge = fmt::format("is over the limit of {} MiB", kLargestFile >> 20U);
  if (static_cast<std::size_t>(status.st_size) > kLargestFile) throw fail(tooLarge);
  std::string bytes;
  bytes.reserve(static_cast<std::size_t>(status.st_size));
  std::vector<char> block(1U << 16U);
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file)) {
    if (bytes.size() + size > kLargestFile) throw fail(tooLarge);
    const std::string_view fresh(block.data(), size);
    bytes.append(fresh);
    // Text never has a zero character, so there is no need to read an endless device to the limit.
    if (contains(fresh, {"\0\0\0\0", encodingOf(bytes) == Encoding::Utf8 ? 1U : 4U})) break;
  }
  if (std::ferror(file) != 0) throw failToRead();
  return fromBytes(name, std::move(bytes));
}

Source Source::fromBytes(std::string name, std::string bytes) {
  Source source{.name = std::move(name), .encoding = encodingOf(bytes)};
  source.text = toUtf8(source.name, std::move(bytes));
  source.hadByteOrderMark = source.text.starts_with(kUtf8Mark);
  if (source.hadByteOrderMark) source.text.erase(0, kUtf8Mark.size());
  requireText(source.name, source.text);
  // A bare carriage return ends a line in YAML, but not for yaml-cpp.
  for (auto at = source.text.find('\r'); at != std::string::npos; at = source.text.find('\r', at + 1)) {
    if (source.text[at + 1] != '\n') source.text[at] = '\n';
  }
  return source;
}

std::string_view lineOf(std::string_view text, std::size_t number) {
  for (; number > 1 && !text.empty(); --number) text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return text.substr(0, text.find_first_of("\r\n"));
}

std::string_view Source::line(std::size_t number) const {
  if (lineStarts.empty()) {
    lineStarts.push_back(0);
    for (auto end = text.find('\n'); end != std::string::npos; end = text.find('\n', end + 1))
      lineStarts.push_back(end + 1);
    lineStarts.push_back(text.size() + 1);
  }
  if (number == 0 || number >= lineStarts.size()) return {};
  const auto whole =
      std::string_view(text).substr(lineStarts[number - 1], lineStarts[number] - lineStarts[number - 1] - 1);
  return whole.substr(0, whole.size() - (whole.ends_with('\r') ? 1 : 0));
}

std::string Source::encode(std::string_view utf8) const {
  std::string marked = fmt::format("{}{}", hadByteOrderMark ? kUtf8Mark : "", utf8);
  if (encoding == Encoding::Utf8) return marked;
  std::string bytes;
  for (const char16_t unit : conv::utf_to_utf<char16_t>(marked)) {
    const auto high = static_cast<char>(unit / 256);
    const auto low = static_cast<char>(unit % 256);
    bytes += encoding == Encoding::Utf16Big ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

}  // namespace preflight::manifest
