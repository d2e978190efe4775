#include "base/document_item.h"

#include "base/error.h"
#include "base/item_builder.h"
#include "base/text.h"

namespace planlint {
namespace {

bool starts_as_json(std::string_view text) {
  text = trim(text);
  return consume(text, "{") && trim(text).starts_with('"');
}

}  // namespace

DocumentItems::DocumentItems(std::string text) : text_(std::move(text)), is_json_(starts_as_json(text_)) {
  try {
    items_ = is_json_ ? json_document_items(text_, arena_) : yaml_document_items(text_, arena_);
  } catch (const DocumentFault& fault) {
    throw InputError("", line_of({.position = fault.position}), fault.cause, fault.help);
  }
}

int DocumentItems::line_of(const DocumentItem& item) const {
  return is_json_ ? line_at(text_, item.position) : static_cast<int>(item.position);
}

}  // namespace planlint
