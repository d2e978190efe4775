#include "stats/synopsis/fit.h"

#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/threads.h"
#include "stats/synopsis/binning.h"
#include "stats/synopsis/cell_tree.h"
#include "stats/synopsis/degrees.h"
#include "stats/synopsis/dependence.h"
#include "stats/synopsis/stored_synopsis.h"

namespace planlint {
namespace {

/// Each share that a histogram adds must explain this many nats. Chance alone gives half of one.
constexpr double kLeastPenalty = 1;

/// What the tables that refer to a table need of it.
struct FittedTable {
  std::vector<double> importance;
  std::vector<uint16_t> cell_of_row;
  size_t cells = 0;
};

/// Adds `part`, scaled to add up to `share`.
void add_scaled(std::vector<double>& sum, const std::vector<double>& part, double share) {
  const double total = std::reduce(part.begin(), part.end());
  for (size_t i = 0; total > 0 && i < sum.size(); ++i) sum[i] += part[i] * share / total;
}

class TableFitter {
 public:
  TableFitter(const Samples& samples, size_t table, std::span<FittedTable> fitted)
      : samples_(samples), sample_(samples.tables[table]), fitted_(fitted), own_(fitted[table]) {
    for (const KeyDomain& domain : samples.domains) {
      if (domain.owner.table == table) owned_.push_back(&domain);
      for (const Reference& reference : domain.references) {
        if (reference.key.table == table)
          outgoing_.push_back({&domain, &reference, &samples.tables[domain.owner.table]});
        if (domain.owner.table == table) incoming_.push_back(&reference);
      }
    }
  }

  /// The tables that it refers to must be fitted. Gives the text of its synopsis, if it is a real table.
  std::string fit() {
    weigh_importance();
    add_features();
    const CellTree tree(features_, own_.importance);
    own_.cell_of_row = tree.cell_of_row();
    own_.cells = tree.cells();
    if (sample_.table == nullptr) return "";

    synopsis_.rows = *sample_.table->rows;
    synopsis_.cell_rows.resize(own_.cells + 1);
    for (size_t row = 0; row < rows(); ++row)
      synopsis_.cell_rows[own_.cell_of_row[row]] += sample_.weights[row];
    for (double& each : synopsis_.cell_rows) each = roughly(each);
    for (const Outgoing& key : outgoing_) add_key(*key.domain, key.reference);
    for (const KeyDomain* domain : owned_) add_key(*domain, nullptr);
    std::vector<std::vector<uint8_t>> freedom = column_freedom(sample_);
    for (size_t i = 0; i < freedom.size(); ++i) synopsis_.columns[i].freedom = std::move(freedom[i]);
    for (double penalty = kLeastPenalty;; penalty *= 2) {
      add_histograms(tree, penalty);
      std::string text = synopsis_text(synopsis_);
      if (text.size() <= kSynopsisBytes) return text;
      if (penalty > static_cast<double>(rows())) return "";
    }
  }

 private:
  struct Outgoing {
    const KeyDomain* domain;
    const Reference* reference;
    const TableSample* owner;

    bool finds_row(int32_t target) const { return target >= 0 && target < std::ssize(owner->weights); }
  };

  size_t rows() const { return sample_.weights.size(); }
  const FittedTable& owner_of(const Outgoing& key) const { return fitted_[key.domain->owner.table]; }

  /// A row matters as one of its table, for the rows that refer to it and for the pairs of those, and as far
  /// as the rows matter that it refers to.
  void weigh_importance() {
    const std::vector<double>& weights = sample_.weights;
    std::vector<double> sum(rows()), part(rows());
    add_scaled(sum, weights, 1);
    for (const Reference* reference : incoming_) {
      part = weights;
      for (int power = 1; power <= 2; ++power) {
        std::ranges::transform(part, reference->degrees, part.begin(), std::multiplies());
        add_scaled(sum, part, 1 / static_cast<double>(incoming_.size()));
      }
    }
    for (const Outgoing& key : outgoing_) {
      for (size_t row = 0; row < rows(); ++row) {
        const int32_t target = key.reference->targets[row];
        const double inherited = !key.finds_row(target) ? 0 : owner_of(key).importance[target];
        part[row] = inherited > 0 ? weights[row] * inherited / key.owner->weights[target] /
                                        key.reference->degrees[target]
                                  : 0;
      }
      add_scaled(sum, part, 1 / static_cast<double>(outgoing_.size()));
    }
    own_.importance.resize(rows());
    add_scaled(own_.importance, sum, static_cast<double>(rows() - std::ranges::count(weights, 0)));
  }

  bool is_key(size_t column) const {
    const std::vector<size_t> alone{column};
    return std::ranges::any_of(owned_,
                               [&](const KeyDomain* domain) { return domain->owner.columns == alone; }) ||
           std::ranges::any_of(outgoing_,
                               [&](const Outgoing& key) { return key.reference->key.columns == alone; });
  }

  /// The columns, then the keys that refer to other tables, then the degrees.
  void add_features() {
    const size_t columns = sample_.figures.size();
    features_.resize(columns);
    synopsis_.columns.resize(columns);
    parallel_for(columns, [&](size_t i) {
      BinnedColumn binned = bin_column(sample_, i, own_.importance, is_key(i));
      const auto kind = binned.bins.hashes.empty() ? Feature::Kind::Range : Feature::Kind::Category;
      features_[i] = {kind, binned.bins.size(), std::move(binned.of_row)};
      const Coding coding = sample_.request.columns[i].coding;
      const ColumnStatistics& figures = *sample_.figures[i];
      synopsis_.columns[i] = {figures.name, digest_of(figures), *figures.distinct,
                              coding == Coding::Integer || coding == Coding::Days, std::move(binned.bins)};
    });
    for (const Outgoing& key : outgoing_) {
      const size_t cells = owner_of(key).cells;
      Feature& feature = features_.emplace_back(Feature{Feature::Kind::Target, cells + 1});
      for (const int32_t target : key.reference->targets)
        feature.of_row.push_back(!key.finds_row(target) ? cells : owner_of(key).cell_of_row[target]);
    }
    for (const Reference* reference : incoming_) {
      Feature& feature = features_.emplace_back(Feature{Feature::Kind::Degree, 1});
      for (const double degree : std::span(reference->degrees).first(rows())) {
        feature.of_row.push_back(degree == 0 ? 0 : 1 + static_cast<int>(1.5 * std::log2(degree)));
        feature.bins = std::max<size_t>(feature.bins, feature.of_row.back() + 1);
      }
    }
  }

  /// It changes with the cells, so that a synopsis of another day is not taken to fit.
  uint64_t stamp_of(const KeyDomain& domain) const {
    const TableSample& owner = samples_.tables[domain.owner.table];
    const std::vector<uint16_t>& cells = fitted_[domain.owner.table].cell_of_row;
    const uint64_t stamp = XXH64(cells.data(), cells.size() * sizeof cells[0],
                                 value_hash(owner.request.table) + domain.owner.table);
    return XXH64(domain.owner.columns.data(), domain.owner.columns.size() * sizeof(size_t), stamp);
  }

  /// With no reference, the key is the table's own.
  void add_key(const KeyDomain& domain, const Reference* reference) {
    const std::vector<size_t>& columns = (reference == nullptr ? domain.owner : reference->key).columns;
    SynopsisKey& key = synopsis_.keys.emplace_back(
        SynopsisKey{{columns.begin(), columns.end()}, stamp_of(domain), reference == nullptr});
    const FittedTable& owner = fitted_[domain.owner.table];
    const ValueCells values(domain, samples_.tables[domain.owner.table], owner.cell_of_row, owner.cells);
    for (const double keys : values.cell_values) key.cells.push_back({roughly(keys)});
    if (reference != nullptr) describe_degrees(domain, *reference, values, key);
  }

  void add_histograms(const CellTree& tree, double penalty) {
    const size_t columns = synopsis_.columns.size();
    parallel_for(columns + outgoing_.size(), [&](size_t i) {
      const Feature& feature = features_[i];
      const Reference* reference = i < columns ? nullptr : outgoing_[i - columns].reference;
      std::vector<double> weights(tree.cells() * feature.bins), importance(weights.size());
      for (size_t row = 0; row < rows(); ++row) {
        if (reference != nullptr && reference->targets[row] == Reference::kNull) continue;
        const size_t place = own_.cell_of_row[row] * feature.bins + feature.of_row[row];
        weights[place] += sample_.weights[row];
        importance[place] += own_.importance[row];
      }
      CellHistograms& histograms =
          i < columns ? synopsis_.columns[i].histograms : synopsis_.keys[i - columns].histograms;
      histograms = tree.histograms(feature.bins, weights, importance, penalty);
      ++histograms.run_lengths.back();  // For the cell that has no rows.
    });
  }

  const Samples& samples_;
  const TableSample& sample_;
  std::span<FittedTable> fitted_;
  FittedTable& own_;
  std::vector<const KeyDomain*> owned_;
  std::vector<const Reference*> incoming_;
  std::vector<Outgoing> outgoing_;
  std::vector<Feature> features_;
  Synopsis synopsis_;
};

}  // namespace

void add_synopses(std::span<TableStatistics> tables, RowSource& source,
                  std::span<const JoinedColumns> planned) {
  Samples samples = draw_samples(tables, source);
  find_keys(samples, planned);
  follow_references(samples, source);
  std::vector<FittedTable> fitted(samples.tables.size());
  std::vector<size_t> order = samples.referrers_first();
  std::ranges::reverse(order);
  for (const size_t table : order) {
    std::string text = TableFitter(samples, table, fitted).fit();
    if (!text.empty())
      tables[samples.tables[table].table - tables.data()].synopsis =
          std::make_shared<StoredSynopsis>(std::move(text));
  }
}

}  // namespace planlint
