#pragma once

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <span>
#include <string_view>
#include <utility>

#include "execute/columns/take.h"

namespace planlint {

/// Numbers integers or texts in the order in which they are added. Open addressing, at most half full.
/// A large table misses the cache at every step, so it takes many keys at once and fetches ahead.
template <class Key>
class KeyTable {
 public:
  int32_t size() const { return keys_.size(); }

  /// Gives `numbers[i]` the number of `key_at(i)`. A key that is new gets the next.
  template <class KeyAt>
  void add(std::span<int32_t> numbers, const KeyAt& key_at) {
    resize(std::bit_ceil(2 * std::clamp(numbers.size(), kAhead, kMostPresumedKeys)));
    keys_.reserve(slots_.size() / 2);
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = tag_of(key_at(i));
    for (size_t i = 0; i < numbers.size(); ++i) {
      __builtin_prefetch(&slots_[home(numbers[std::min(i + kAhead, numbers.size() - 1)])]);
      const Key key = key_at(i);
      const uint32_t tag = numbers[i];
      const size_t place = place_of(tag, [&](int32_t number) { return keys_[number] == key; });
      if (slots_[place].number < 0) {
        fill(place, {tag, size()});
        keys_.push_back(key);
      }
      numbers[i] = slots_[place].number;
      if (2 * keys_.size() > slots_.size()) resize(4 * slots_.size());
    }
  }

  /// The same, with -1 for a key that was never added.
  template <class KeyAt>
  void find(std::span<int32_t> numbers, const KeyAt& key_at) const {
    Vec<uint32_t> tags(numbers.size());
    for (size_t i = 0; i < tags.size(); ++i) tags[i] = tag_of(key_at(i));
    std::ranges::fill(numbers, -1);
    // The marks fit in the cache where the slots do not, and rule out most keys that are absent.
    const Rows likely = rows_such_that(
        tags.size(), [&](int32_t i) { return (marks_[home(tags[i])] >> tags[i] % 8 & 1) != 0; });
    const auto ahead = [&](size_t at) { return likely[std::min(at, likely.size() - 1)]; };
    // Then by the hash alone, which is nearly always right and tells which keys to fetch.
    for (size_t at = 0; at < likely.size(); ++at) {
      __builtin_prefetch(&slots_[home(tags[ahead(at + kAhead)])]);
      numbers[likely[at]] = slots_[place_of(tags[likely[at]], [](int32_t) { return true; })].number;
    }
    const auto guess_at = [&](size_t at) { return &keys_[std::max(0, numbers[ahead(at)])]; };
    for (size_t at = 0; at < likely.size(); ++at) {
      __builtin_prefetch(guess_at(at + 2 * kAhead));
      if constexpr (std::is_same_v<Key, std::string_view>) __builtin_prefetch(guess_at(at + kAhead)->data());
      const int32_t i = likely[at];
      const auto is_key = [&, key = key_at(i)](int32_t number) { return keys_[number] == key; };
      if (numbers[i] >= 0 && !is_key(numbers[i])) numbers[i] = slots_[place_of(tags[i], is_key)].number;
    }
  }

 private:
  static constexpr size_t kAhead = 16;
  static constexpr size_t kMostPresumedKeys = 1 << 19;  ///< Up to here, there is room for each row to differ.

  struct Slot {
    uint32_t tag = 0;  ///< The top of the hash, which also gives the slot's home.
    int32_t number = -1;
  };

  static uint32_t tag_of(int64_t key) {
    const auto product = static_cast<unsigned __int128>(key) * 0x9E3779B97F4A7C15;
    return (static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product)) * 0x9E3779B97F4A7C15 >> 32;
  }
  static uint32_t tag_of(std::string_view key) { return XXH3_64bits(key.data(), key.size()) >> 32; }

  size_t home(uint32_t tag) const { return tag >> shift_; }

  /// The slot with the tag whose number `fits`, or else the empty one where it belongs.
  template <class Fits>
  size_t place_of(uint32_t tag, const Fits& fits) const {
    size_t at = home(tag);
    while (slots_[at].number >= 0 && (slots_[at].tag != tag || !fits(slots_[at].number)))
      at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  void fill(size_t place, Slot slot) {
    slots_[place] = slot;
    marks_[home(slot.tag)] |= 1 << (slot.tag % 8);
  }

  void resize(size_t slots) {
    slots = std::min(slots, size_t{1} << 32);
    const Vec<Slot> old = std::exchange(slots_, Vec<Slot>(slots));
    marks_.assign(slots, 0);
    shift_ = 32 - std::countr_zero(slots);
    for (const Slot& slot : old) {
      if (slot.number >= 0) fill(place_of(slot.tag, [](int32_t) { return false; }), slot);
    }
  }

  Vec<Slot> slots_;
  Vec<uint8_t> marks_;  ///< By home: a bit for each of the tags that belong there, as in a Bloom filter.
  int shift_ = 0;
  Vec<Key> keys_;
};

}  // namespace planlint
