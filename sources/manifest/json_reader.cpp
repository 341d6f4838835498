#include "sources/manifest/json_reader.hpp"

#include <boost/json/basic_parser_impl.hpp>
#include <charconv>

#include "rules/base/text.hpp"

namespace preflight::manifest {
namespace {

using boost::json::error_code;

// Turns pointers into a file into positions. They only ever move forward.
class LineCounter {
 public:
  explicit LineCounter(std::string_view file) : file_(file) {}

  // Text with escapes reaches us as a copy, and then the last position has to do.
  Position at(const char* pointer) {
    if (std::less<>()(pointer, file_.data() + offset_) || std::less<>()(file_.data() + file_.size(), pointer))
      return last_;
    const auto passed = file_.substr(offset_, static_cast<std::size_t>(pointer - file_.data()) - offset_);
    last_.line += static_cast<std::size_t>(std::ranges::count(passed, '\n'));
    const auto newline = passed.rfind('\n');
    last_.column = newline == std::string_view::npos ? last_.column + passed.size() : passed.size() - newline;
    offset_ += passed.size();
    return last_;
  }
  // The position of the quote before a string's text.
  Position atQuote(const char* text) {
    Position position = at(text);
    position.column = std::max<std::size_t>(position.column, 2) - 1;
    return position;
  }
  Position last() const { return last_; }

 private:
  std::string_view file_;
  std::size_t offset_ = 0;
  Position last_{1, 1};
};

// NOLINTBEGIN(readability-identifier-naming): Boost.JSON names the handler's members.
class JsonEvents {
 public:
  static constexpr std::size_t max_object_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_array_size = max_object_size;
  static constexpr std::size_t max_key_size = max_object_size;
  static constexpr std::size_t max_string_size = max_object_size;

  explicit JsonEvents(JsonOptions options) : options_(std::move(options)), lines_(options_.file) { open_.reserve(16); }

  Tree take() { return std::exchange(tree_, {}); }
  LineCounter& lines() { return lines_; }

  static bool on_document_begin(error_code& /*error*/) { return true; }
  static bool on_document_end(error_code& /*error*/) { return true; }
  bool on_object_begin(error_code& /*error*/) { return begin(Json::value_t::object); }
  bool on_array_begin(error_code& /*error*/) { return begin(Json::value_t::array); }
  bool on_object_end(std::size_t /*size*/, error_code& /*error*/) { return end(); }
  bool on_array_end(std::size_t /*size*/, error_code& /*error*/) { return end(); }
  bool on_key_part(std::string_view part, std::size_t /*total*/, error_code& /*error*/) {
    return skipDepth_ > 0 || collect(part);
  }
  bool on_string_part(std::string_view part, std::size_t /*total*/, error_code& /*error*/) {
    return skipping() || collect(part);
  }
  bool on_number_part(std::string_view part, error_code& /*error*/) { return skipping() || collect(part); }
  bool on_int64(std::int64_t value, std::string_view /*text*/, error_code& /*error*/) {
    return skipValue() || scalar(value);
  }
  bool on_uint64(std::uint64_t value, std::string_view /*text*/, error_code& /*error*/) {
    return skipValue() || scalar(value);
  }
  bool on_bool(bool value, error_code& /*error*/) { return skipValue() || scalar(value); }
  bool on_null(error_code& /*error*/) { return skipValue() || scalar(nullptr); }
  static bool on_comment_part(std::string_view /*text*/, error_code& /*error*/) { return true; }
  static bool on_comment(std::string_view /*text*/, error_code& /*error*/) { return true; }

  bool on_key(std::string_view last, std::size_t /*total*/, error_code& /*error*/) {
    if (skipDepth_ > 0) return true;
    key_.assign(parts_.empty() ? last : std::string_view(parts_.append(last)));
    parts_.clear();
    const Frame& object = open_.back();
    bool kept = true;
    nextShape_ = nullptr;
    if (object.shape != nullptr) std::tie(kept, nextShape_) = object.shape->member(key_);
    skipNext_ = !kept;
    if (object.place != nullptr) {
      keyPosition_ = lines_.atQuote(last.data());
      // The parser does not say where a brace is, so an object in a list is placed at its first key.
      if (object.place->key.empty() && object.place->parts.empty()) object.place->position = keyPosition_;
    }
    return true;
  }

  bool on_string(std::string_view last, std::size_t /*total*/, error_code& /*error*/) {
    if (skipValue()) return true;
    if (!options_.file.empty()) lines_.at(last.data());
    return scalar(parts_.empty() ? Json(last) : Json(parts_.append(last)));
  }

  // Boost.JSON 1.81 may round a decimal wrongly, so the text is read again.
  bool on_double(double /*rounded*/, std::string_view last, error_code& /*error*/) {
    if (skipValue()) return true;
    parts_.append(last);
    // One that is too small stays 0.
    double value = 0;
    if (std::from_chars(parts_.data(), parts_.data() + parts_.size(), value).ec != std::errc() &&
        !contains(lowercase(parts_), "e-")) {
      throw SyntaxError(lines_.last().line, fmt::format("has a number that is too large: {}", clip(parts_, 40)));
    }
    return scalar(value);
  }

 private:
  struct Frame {
    Json* value = nullptr;
    PositionTree* place = nullptr;
    const Shape* shape = nullptr;
    bool streamsItems = false;
  };

  bool skipping() const { return skipDepth_ > 0 || skipNext_; }
  bool skipValue() { return skipDepth_ > 0 || std::exchange(skipNext_, false); }
  bool collect(std::string_view part) {
    parts_.append(part);
    return true;
  }

  Frame add(Json&& value) {
    parts_.clear();
    if (++values_ > options_.mostValues)
      throw SyntaxError(lines_.last().line, fmt::format("has more than {} values", options_.mostValues));
    if (open_.empty()) {
      tree_ = {std::move(value), {.position = lines_.last()}};
      return {&tree_.value, options_.file.empty() ? nullptr : &tree_.place, options_.shape};
    }
    const Frame& parent = open_.back();
    const bool inList = parent.value->is_array();
    Frame added{.shape = inList ? parent.shape : nextShape_};
    if (parent.place != nullptr)
      added.place =
          &parent.place->parts.emplace_back(inList ? PositionTree{lines_.last()} : PositionTree{keyPosition_, key_});
    if (inList) {
      added.value = &parent.value->get_ptr<Json::array_t*>()->emplace_back(std::move(value));
    } else {
      // The API server sorts keys, so the end is nearly always the right hint.
      auto& members = *parent.value->get_ptr<Json::object_t*>();
      added.value = &members.insert_or_assign(members.end(), key_, std::move(value))->second;
      added.streamsItems = open_.size() == 1 && options_.onItem && key_ == "items" && added.value->is_array();
    }
    return added;
  }

  bool scalar(Json&& value) {
    add(std::move(value));
    return handOverItem();
  }

  bool begin(Json::value_t type) {
    if (skipValue()) {
      ++skipDepth_;
    } else {
      open_.push_back(add(type));
    }
    return true;
  }

  bool end() {
    if (skipDepth_ > 0) {
      --skipDepth_;
      return true;
    }
    open_.pop_back();
    return handOverItem();
  }

  bool handOverItem() {
    if (open_.empty() || !open_.back().streamsItems) return true;
    const Frame& list = open_.back();
    Tree item{std::move(list.value->back()),
              list.place != nullptr ? std::move(list.place->parts.back()) : PositionTree()};
    list.value->clear();
    if (list.place != nullptr) list.place->parts.clear();
    options_.onItem(std::move(item), tree_.value);
    return true;
  }

  JsonOptions options_;
  LineCounter lines_;
  Tree tree_;
  std::vector<Frame> open_;
  std::string parts_;
  std::string key_;
  Position keyPosition_;
  const Shape* nextShape_ = nullptr;
  std::size_t values_ = 0;
  std::size_t skipDepth_ = 0;
  bool skipNext_ = false;
};
// NOLINTEND(readability-identifier-naming)

boost::json::parse_options parseOptions() {
  boost::json::parse_options options;
  options.max_depth = kDeepestNesting;
  return options;
}

}  // namespace

class JsonReader::Parser {
 public:
  explicit Parser(JsonOptions options) : events_(parseOptions(), std::move(options)) {}

  std::size_t write(std::string_view text, bool more) {
    if (events_.done()) return 0;
    error_code error;
    const std::size_t used = events_.write_some(more, text.data(), text.size(), error);
    if (!error) return used;
    LineCounter& lines = events_.handler().lines();
    const auto line = (more ? lines.at(text.data() + used) : lines.last()).line;
    if (error == boost::json::error::too_deep) throw SyntaxError::tooDeep(line);
    throw SyntaxError(line, fmt::format("is not valid JSON: {}", error.message()));
  }

  Tree finish() {
    write("", false);
    events_.reset();
    return events_.handler().take();
  }

 private:
  boost::json::basic_parser<JsonEvents> events_;
};

JsonReader::JsonReader(JsonOptions options) : parser_(std::make_unique<Parser>(std::move(options))) {}

JsonReader::~JsonReader() = default;

std::size_t JsonReader::feed(std::string_view text) {
  return text.empty() ? 0 : parser_->write(text, true);
}

Tree JsonReader::finish() {
  return parser_->finish();
}

Json parseJson(std::string_view text, JsonOptions options) {
  JsonReader reader(std::move(options));
  if (!trim(text.substr(reader.feed(text))).empty())
    throw SyntaxError(1, "is not valid JSON: there is more after the document");
  return std::move(reader.finish().value);
}

Json parseJsonOrNull(std::string_view text) {
  try {
    return parseJson(text, {.mostValues = 500000});
  } catch (const SyntaxError&) {
    return nullptr;
  }
}

}  // namespace preflight::manifest
