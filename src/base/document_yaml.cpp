// yaml-cpp takes what people type and stricter readers refuse: `{rows:}`, an anchor with a dot, a Latin-1
// comment.
#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <sstream>

#include "base/document_item.h"
#include "base/error.h"
#include "base/text.h"

namespace planlint {
namespace {

class YamlEvents : public YAML::EventHandler {
 public:
  YamlEvents(size_t text_bytes, Arena& arena) : items(arena), budget_(1000 + 10 * text_bytes) {}

  void OnDocumentStart(const YAML::Mark& mark) override { first_line = mark.line + 1; }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({Kind::Null, mark.line + 1, "null"}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    add(items.scalar(Kind::Scalar, mark.line + 1, text), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchored_.contains(anchor))
      throw InputError("", mark.line + 1, "an alias stands inside its own anchor");
    pay_for_alias(anchored_[anchor], mark.line + 1);
    items.add(anchored_[anchor]);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    items.open(Kind::List, mark.line + 1);
    open_anchors_.push_back(anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    items.open(Kind::Map, mark.line + 1);
    open_anchors_.push_back(anchor);
  }

  void OnSequenceEnd() override { OnMapEnd(); }

  void OnMapEnd() override {
    add(items.close(), open_anchors_.back());
    open_anchors_.pop_back();
  }

  ItemBuilder items;
  int first_line = 1;

 private:
  using Kind = DocumentItem::Kind;

  void add(const DocumentItem& item, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = item;
    items.add(item);
  }

  /// The budget stops aliases that expand without end.
  void pay_for_alias(const DocumentItem& item, int line, size_t depth = 0) {
    const size_t cost = 1 + (item.key.size() + item.text.size()) / 64;
    if (cost > budget_ || depth > kMaxDocumentDepth)
      throw InputError("", line, "the YAML nests too deeply, or its aliases expand too far");
    budget_ -= cost;
    for (const DocumentItem& part : item.parts()) pay_for_alias(part, line, depth + 1);
  }

  size_t budget_;
  std::vector<YAML::anchor_t> open_anchors_;
  std::map<YAML::anchor_t, DocumentItem> anchored_;
};

std::string help_for_pasted(std::string_view text) {
  if (contains(text, "\n\t")) return "indent with spaces, not tabs";
  if (trim(text).starts_with("```")) return "take out the ``` lines of Markdown";
  if (!contains(text, kNoBreakSpace)) return "";
  return fmt::format("line {} has a no-break space, as web pages do; type a plain one",
                     line_at(text, text.find(kNoBreakSpace)));
}

}  // namespace

DocumentItem parse_yaml_document(const std::string& text, Arena& arena) {
  // Without the mark of a document's end, yaml-cpp lets a quote that is never closed swallow the rest.
  std::istringstream stream(text + "\n...\n");
  try {
    YAML::Parser parser(stream);
    YamlEvents first(text.size(), arena);
    parser.HandleNextDocument(first);
    // Empty documents may follow. A stray comma gives them without end, all on its line.
    for (int last_line = 0;;) {
      YamlEvents next(text.size(), arena);
      if (!parser.HandleNextDocument(next)) return first.items.root;
      if (next.items.root.kind != DocumentItem::Kind::Null || next.first_line == last_line)
        throw InputError("", next.first_line, "the file holds more than one YAML document");
      last_line = next.first_line;
    }
  } catch (const YAML::Exception& error) {
    throw InputError("", std::min(error.mark.line + 1, line_at(text, text.size())),
                     "this is not valid YAML: " + error.msg, help_for_pasted(text));
  }
}

}  // namespace planlint
