#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace preflight::manifest {

// A kubectl dump of 5,000 nodes is about 85 MB.
inline constexpr std::size_t kLargestFile = std::size_t{512} << 20U;

// A file that users hand us, as valid UTF-8 without a byte order mark.
struct Source {
  enum class Encoding { Utf8, Utf16Little, Utf16Big };

  std::string name;
  std::string text;
  Encoding encoding = Encoding::Utf8;
  bool hadByteOrderMark = false;
  // Filled when the first line is asked for.
  mutable std::vector<std::size_t> lineStarts;

  // "-" is standard input. These throw UserError.
  static Source read(const std::string& path);
  static Source fromBytes(std::string name, std::string bytes);

  // As lineOf, for those who ask for many.
  std::string_view line(std::size_t number) const;
  // Text in the encoding that this file had.
  std::string encode(std::string_view utf8) const;
};

// Counting from 1, and without its line end.
std::string_view lineOf(std::string_view text, std::size_t number);

Source::Encoding encodingOf(std::string_view bytes);
// Throws UserError for broken UTF-16. Anything else passes as it is.
std::string toUtf8(const std::string& name, std::string bytes);

}  // namespace preflight::manifest
