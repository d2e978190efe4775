#include "read/run/plan_info.h"

#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/secrets.h"
#include "read/limits.h"
#include "read/positions.h"
#include "read/run/json_fields.h"

namespace planlint {
namespace {

struct LoggedNode : PlanInfo::Operator {
  std::string_view name;
  size_t children = 0;
};

/// Keeps what it needs of nlohmann's events. A tree of them all would take most of a long log's time.
class PlanInfoEvents {
 public:
  PlanInfoEvents(std::string_view json, int first_line, Arena& arena)
      : json_(json), unseen_(json), positions_(json, first_line), span_{first_line, 1}, arena_(arena) {}

  static bool null() { return true; }
  static bool boolean(bool /*value*/) { return true; }
  static bool number_float(double /*value*/, const std::string& /*text*/) { return true; }
  static bool binary(Json::binary_t& /*bytes*/) { return true; }
  bool number_unsigned(uint64_t value) { return number_integer(static_cast<int64_t>(value)); }

  bool number_integer(int64_t value) {
    if (key_ == "accumulatorId") accumulator_ = value;
    return true;
  }

  bool key(std::string& text) {
    key_.swap(text);
    return true;
  }

  bool string(std::string& text) {
    if (within(Part::Metric) && key_ == "name") metric_ = metric_named(text);
    if (within(Part::Node) && key_ == "nodeName") nodes[node_].name = kept(text);
    if (within(Part::Node) && key_ == "simpleString") nodes[node_].text = kept(text);
    if (within(Part::Metadata) && key_ == "Location") nodes[node_].location = kept(text);
    if (within(Part::Metadata) && key_ == "ReadSchema") nodes[node_].schema = kept(text);
    return true;
  }

  bool start_object(size_t /*size*/) {
    open_.push_back(open_.empty() || within(Part::Children)    ? Part::Node
                    : within(Part::Metrics)                    ? Part::Metric
                    : within(Part::Node) && key_ == "metadata" ? Part::Metadata
                                                               : Part::Other);
    if (within(Part::Node)) start_node();
    if (within(Part::Metric)) std::tie(metric_, accumulator_) = std::pair(Metric::Other, -1);
    return true;
  }

  bool end_object() {
    if (within(Part::Metric) && metric_ != Metric::Other)
      nodes[node_].accumulators[static_cast<int>(metric_)] = accumulator_;
    if (within(Part::Node)) node_ = nodes[node_].parent;
    return end_array();
  }

  bool start_array(size_t /*size*/) {
    open_.push_back(!within(Part::Node)  ? Part::Other
                    : key_ == "children" ? Part::Children
                    : key_ == "metrics"  ? Part::Metrics
                                         : Part::Other);
    return true;
  }

  bool end_array() {
    open_.pop_back();
    return true;
  }

  bool parse_error(size_t byte, const std::string& /*token*/, const Json::exception& error) {
    throw json_error(json_, byte + (tree().data() - json_.data()), error.what());
  }

  /// The text from the root operator on.
  std::string_view tree() const {
    const std::string_view member = json_from(json_, "sparkPlanInfo");
    return member.empty() ? json_ : member;
  }

  std::vector<LoggedNode> nodes;  ///< Parents first.

 private:
  enum class Part : uint8_t { Node, Children, Metadata, Metrics, Metric, Other };

  bool within(Part part) const { return !open_.empty() && open_.back() == part; }

  void start_node() {
    // The parser gives no positions, so we go from one simpleString of the text to the next.
    unseen_ = json_from(unseen_, "simpleString");
    if (!unseen_.empty()) span_ = positions_.of(unseen_.data() + 1);
    if (static_cast<int>(open_.size() + 1) / 2 > kMaxTreeDepth) throw too_deep(span_.line);
    if (node_ != kNoNode) ++nodes[node_].children;
    nodes.push_back({{.span = span_, .parent = node_}});
    node_ = static_cast<NodeId>(nodes.size()) - 1;
  }

  std::string_view kept(std::string& text) {
    mask_url_secrets(text);
    return arena_.copy_text(text);
  }

  std::string_view json_;
  std::string_view unseen_;
  Positions positions_;
  Span span_;
  Arena& arena_;
  std::vector<Part> open_;
  std::string key_;
  NodeId node_ = kNoNode;
  Metric metric_ = Metric::Other;
  int64_t accumulator_ = -1;
};

/// explain() prints no steps of code generation. A subquery is kept once, whichever of its copies comes
/// first.
bool only_wraps_its_child(const LoggedNode& node) {
  return node.children == 1 && (node.name.starts_with("WholeStageCodegen") || node.name == "InputAdapter" ||
                                node.name == "ReusedSubquery");
}

std::vector<PlanInfo::Operator> printed_operators(const std::vector<LoggedNode>& nodes) {
  std::vector<PlanInfo::Operator> printed;
  printed.reserve(nodes.size());
  // For each node, its children's parent. Below an EmptyRelation is the logical plan that it replaced.
  std::vector<std::optional<NodeId>> parents;
  parents.reserve(nodes.size());
  for (const LoggedNode& node : nodes) {
    std::optional<NodeId> parent = node.parent == kNoNode ? kNoNode : parents[node.parent];
    if (parent && !only_wraps_its_child(node)) {
      printed.push_back(node);
      printed.back().parent = std::exchange(*parent, static_cast<NodeId>(printed.size()) - 1);
      if (node.text.empty()) printed.back().text = node.name;
    }
    parents.push_back(node.name == "EmptyRelation" ? std::nullopt : parent);
  }
  return printed;
}

}  // namespace

PlanInfo read_plan_info(std::string_view json, int first_line, std::shared_ptr<Arena> arena) {
  PlanInfoEvents events(json, first_line, *arena);
  const std::string_view tree = events.tree();
  Json::sax_parse(tree.data(), tree.data() + tree.size(), &events, Json::input_format_t::json,
                  /*strict=*/tree.size() == json.size());
  if (events.nodes.empty() || json_from(tree, "nodeName").empty())
    throw InputError("", first_line, "the sparkPlanInfo holds no operator");
  return {std::move(arena), printed_operators(events.nodes)};
}

}  // namespace planlint
