#include "stats/synopsis/stored_synopsis.h"

#include <yaml-cpp/binary.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/json.h"

namespace planlint {

// A share takes a byte: 0 for none, and then steps down from 1 of which sixteen halve it.
constexpr double kStepsToHalve = 16;

void to_json(Json& json, const CellHistograms& histograms) {
  std::vector<uint8_t> steps;
  steps.reserve(histograms.shares.size());
  for (const float share : histograms.shares)
    steps.push_back(share > 0 ? std::clamp(std::round(1 - kStepsToHalve * std::log2(share)), 1.0, 255.0) : 0);
  json = {histograms.bins, histograms.run_lengths, Json::binary(std::move(steps))};
}

void from_json(const Json& json, CellHistograms& histograms) {
  static const std::array<float, 256> kShares = [] {
    std::array<float, 256> shares{};
    for (size_t step = 1; step < shares.size(); ++step)
      shares[step] = std::exp2((1.0 - step) / kStepsToHalve);
    return shares;
  }();
  const size_t bins = histograms.bins = json.at(0).get<uint16_t>();
  json.at(1).get_to(histograms.run_lengths);
  const std::vector<uint8_t>& steps = json.at(2).get_binary();
  if (steps.size() != bins * histograms.run_lengths.size()) throw std::length_error("histograms");
  histograms.shares.resize(steps.size());
  for (size_t first = 0; first < steps.size(); first += bins) {
    float total = 0;
    for (size_t i = first; i < first + bins; ++i) total += kShares[steps[i]];
    const float scale = total > 0 ? 1 / total : 0;
    for (size_t i = first; i < first + bins; ++i) histograms.shares[i] = kShares[steps[i]] * scale;
  }
}

/// Four floats for each cell would take longer to parse than all the rest.
void to_json(Json& json, const SynopsisKey& key) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(key.cells.data());
  json = {key.columns,
          key.domain,
          key.owned,
          key.histograms,
          Json::binary({bytes, bytes + key.cells.size() * sizeof(KeyCell)}),
          key.number,
          key.correlations};
}

void from_json(const Json& json, SynopsisKey& key) {
  key = {.columns = json.at(0),
         .domain = json.at(1),
         .owned = json.at(2),
         .number = json.at(5),
         .correlations = json.at(6),
         .histograms = json.at(3)};
  const std::vector<uint8_t>& bytes = json.at(4).get_binary();
  key.cells.resize(bytes.size() / sizeof(KeyCell));
  std::copy_n(bytes.data(), key.cells.size() * sizeof(KeyCell), reinterpret_cast<uint8_t*>(key.cells.data()));
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ColumnBins, edges, hashes, values, modes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SynopsisColumn, name, figures, distinct, is_whole, bins, histograms,
                                   freedom)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Synopsis, rows, cell_rows, columns, keys)

namespace {

constexpr size_t kMostUnpackedBytes = 64 << 20;

/// Whether its parts fit each other, so that the estimator may index one by another.
bool is_consistent(const Synopsis& synopsis) {
  const size_t cells = synopsis.cell_rows.size();
  const auto covers = [&](const CellHistograms& histograms, size_t bins) {
    return histograms.bins == bins &&
           std::reduce(histograms.run_lengths.begin(), histograms.run_lengths.end(), size_t{0}) == cells;
  };
  const auto column_fits = [&](const SynopsisColumn& column) {
    const ColumnBins& bins = column.bins;
    return column.freedom.size() == synopsis.columns.size() && covers(column.histograms, bins.size()) &&
           bins.values.size() == bins.size() && bins.modes.size() == bins.size() && bins.edges.size() != 1 &&
           (bins.edges.empty() || bins.hashes.empty());
  };
  const auto key_fits = [&](const SynopsisKey& key) {
    return !key.columns.empty() && !key.cells.empty() &&
           std::ranges::max(key.columns) < synopsis.columns.size() &&
           (key.owned ? key.cells.size() == cells : covers(key.histograms, key.cells.size()));
  };
  return synopsis.rows > 0 && cells > 0 && std::ranges::all_of(synopsis.columns, column_fits) &&
         std::ranges::all_of(synopsis.keys, key_fits);
}

std::optional<Synopsis> unpack(const std::string& text) {
  const std::vector<unsigned char> packed = YAML::DecodeBase64(text);
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > kMostUnpackedBytes) return std::nullopt;  // So are the codes of errors.
  std::vector<char> bytes(size);
  if (ZSTD_decompress(bytes.data(), size, packed.data(), packed.size()) != size) return std::nullopt;
  try {
    Synopsis synopsis = Json::from_msgpack(bytes);
    if (is_consistent(synopsis)) return synopsis;
  } catch (const std::exception&) {  // Its words would mean nothing to whoever damaged the line.
  }
  return std::nullopt;
}

}  // namespace

std::string synopsis_text(const Synopsis& synopsis) {
  constexpr int kLevel = 9;
  const std::vector<uint8_t> bytes = Json::to_msgpack(synopsis);
  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, kLevel);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::vector<unsigned char> packed(ZSTD_compressBound(bytes.size()));
  const size_t size = ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  return YAML::EncodeBase64(packed.data(), size);
}

const Synopsis& StoredSynopsis::get() const {
  const std::lock_guard lock(mutex_);
  if (!unpacked_) unpacked_ = unpack(text_);
  if (!unpacked_) throw InputError(damaged_);
  return *unpacked_;
}

}  // namespace planlint
