#include <fmt/format.h>

#include <iterator>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/document_item.h"
#include "base/json.h"

namespace planlint {
namespace {

/// nlohmann's events carry no position, so its input counts the lines that it has read.
struct CountingReader : std::iterator_traits<const char*> {
  using iterator_category = std::input_iterator_tag;

  const char* at;
  int* line;  ///< Of the last byte that was read.
  bool ends_line = false;

  char operator*() const { return *at; }
  bool operator!=(const CountingReader& other) const { return at != other.at; }
  CountingReader& operator++() {
    *line += static_cast<int>(std::exchange(ends_line, *at++ == '\n'));
    return *this;
  }
};

class JsonEvents {
 public:
  JsonEvents(std::string_view text, Arena& arena) : items(arena), text_(text) {}

  bool null() { return add(Kind::Null, ""); }
  bool boolean(bool value) { return add(Kind::Scalar, value ? "true" : "false"); }
  bool number_integer(int64_t value) { return add(Kind::Scalar, fmt::format_int(value).c_str()); }
  bool number_unsigned(uint64_t value) { return add(Kind::Scalar, fmt::format_int(value).c_str()); }
  bool number_float(double /*value*/, const std::string& text) { return add(Kind::Scalar, text); }
  bool string(std::string& text) { return add(Kind::Scalar, text); }
  bool key(std::string& text) { return add(Kind::Scalar, text); }
  static bool binary(Json::binary_t& /*bytes*/) { return false; }
  bool start_object(size_t /*size*/) { return open(Kind::Map); }
  bool start_array(size_t /*size*/) { return open(Kind::List); }
  bool end_object() { return end_array(); }

  bool end_array() {
    items.add(items.close());
    return true;
  }

  bool parse_error(size_t byte, const std::string& /*token*/, const Json::exception& error) {
    throw json_error(text_, byte, error.what());
  }

  ItemBuilder items;
  int line = 1;

 private:
  using Kind = DocumentItem::Kind;

  bool add(Kind kind, std::string_view text) {
    items.add(items.scalar(kind, line, text));
    return true;
  }

  bool open(Kind kind) {
    items.open(kind, line);
    return true;
  }

  std::string_view text_;
};

}  // namespace

DocumentItem parse_json_document(const std::string& text, Arena& arena) {
  JsonEvents events(text, arena);
  Json::sax_parse(CountingReader{.at = text.data(), .line = &events.line},
                  CountingReader{.at = text.data() + text.size()}, &events);
  return events.items.root;
}

}  // namespace planlint
