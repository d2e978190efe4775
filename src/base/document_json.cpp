#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <utf8.h>

#include <nlohmann/json.hpp>

#include "base/item_builder.h"
#include "base/json.h"
#include "base/text.h"

namespace planlint {
namespace {

/// Takes the events of RapidJSON, which decodes each string where it lies, and so allocates nothing.
class JsonEvents : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonEvents> {
 public:
  JsonEvents(const rapidjson::InsituStringStream& stream, ItemBuilder& items)
      : stream_(stream), items_(items) {}

  bool Null() { return add(Kind::Null, "", stream_.src_); }
  bool Bool(bool value) { return add(Kind::Scalar, value ? "true" : "false", stream_.src_); }
  bool String(const char* text, size_t size, bool /*copy*/) { return add(Kind::Scalar, {text, size}, text); }
  bool StartObject() { return open(Kind::Map); }
  bool StartArray() { return open(Kind::List); }
  bool EndObject(size_t size) { return EndArray(size); }

  bool EndArray(size_t /*size*/) {
    items_.close();
    return true;
  }

  bool Key(const char* text, size_t size, bool /*copy*/) {
    items_.key({text, size}, text - stream_.head_);
    return true;
  }

 private:
  using Kind = DocumentItem::Kind;

  bool add(Kind kind, std::string_view text, const char* place) {
    items_.add(kind, text, place - stream_.head_);
    return true;
  }

  bool open(Kind kind) {
    items_.open(kind, stream_.src_ - stream_.head_);
    return true;
  }

  const rapidjson::InsituStringStream& stream_;
  ItemBuilder& items_;
};

}  // namespace

std::vector<DocumentItem> json_document_items(const std::string& text, Arena& arena) {
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;
  ItemBuilder items(text.size());
  rapidjson::InsituStringStream stream(arena.adopt(text).data());
  JsonEvents events(stream, items);
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, events);
  // Throws with the wording that all other JSON gets, and also for what is not UTF-8.
  if (result.IsError() || !(is_ascii(text) || utf8::is_valid(text))) parse_json(text);
  if (result.IsError()) {
    throw DocumentFault{static_cast<uint32_t>(result.Offset()),
                        std::string("this is not valid JSON: ") + rapidjson::GetParseError_En(result.Code())};
  }
  return std::move(items).finish();
}

}  // namespace planlint
