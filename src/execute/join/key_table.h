#pragma once

#include <xxhash.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "execute/columns/arrow.h"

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
    for_each_tag(numbers, key_at, [&](size_t i, uint32_t tag) {
      const Key key = key_at(i);
      Slot& slot = slots_[place_of(tag, [&](int32_t number) { return keys_[number] == key; })];
      if (slot.number >= 0) return slot.number;
      slot = {tag, size()};
      keys_.push_back(key);
      if (2 * keys_.size() > slots_.size()) grow();
      return size() - 1;
    });
  }

  /// The same, with -1 for a key that was never added.
  template <class KeyAt>
  void find(std::span<int32_t> numbers, const KeyAt& key_at) const {
    // First by the hash alone, which is nearly always right and tells which keys to fetch.
    for_each_tag(numbers, key_at, [&](size_t, uint32_t tag) {
      return slots_[place_of(tag, [](int32_t) { return true; })].number;
    });
    const auto guess_at = [&](size_t i) {
      return &keys_[std::max(0, numbers[std::min(i, numbers.size() - 1)])];
    };
    for (size_t i = 0; i < numbers.size() && !keys_.empty(); ++i) {
      __builtin_prefetch(guess_at(i + 2 * kAhead));
      if constexpr (std::is_same_v<Key, std::string_view>) __builtin_prefetch(guess_at(i + kAhead)->data());
      const Key key = key_at(i);
      const auto is_key = [&](int32_t number) { return keys_[number] == key; };
      if (numbers[i] >= 0 && !is_key(numbers[i])) numbers[i] = slots_[place_of(tag_of(key), is_key)].number;
    }
  }

 private:
  static constexpr size_t kAhead = 16;

  struct Slot {
    uint32_t tag = 0;  ///< The top of the hash, which also gives the slot's home.
    int32_t number = -1;
  };

  static uint32_t tag_of(int64_t key) {
    const auto product = static_cast<unsigned __int128>(key) * 0x9E3779B97F4A7C15;
    return (static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product)) * 0x9E3779B97F4A7C15 >> 32;
  }
  static uint32_t tag_of(std::string_view key) { return XXH3_64bits(key.data(), key.size()) >> 32; }

  size_t home(uint32_t tag) const { return tag * slots_.size() >> 32; }

  /// Each place of `numbers` holds its key's tag until `number_of` replaces it.
  template <class KeyAt, class NumberOf>
  void for_each_tag(std::span<int32_t> numbers, const KeyAt& key_at, const NumberOf& number_of) const {
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = tag_of(key_at(i));
    for (size_t i = 0; i < numbers.size(); ++i) {
      __builtin_prefetch(&slots_[home(numbers[std::min(i + kAhead, numbers.size() - 1)])]);
      numbers[i] = number_of(i, numbers[i]);
    }
  }

  /// The slot with the tag whose number `fits`, or else the empty one where it belongs.
  template <class Fits>
  size_t place_of(uint32_t tag, const Fits& fits) const {
    size_t at = home(tag);
    while (slots_[at].number >= 0 && (slots_[at].tag != tag || !fits(slots_[at].number)))
      at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  void grow() {
    const Vec<Slot> old = std::exchange(slots_, Vec<Slot>(4 * slots_.size()));
    for (const Slot& slot : old) {
      if (slot.number >= 0) slots_[place_of(slot.tag, [](int32_t) { return false; })] = slot;
    }
  }

  Vec<Slot> slots_ = Vec<Slot>(256);
  Vec<Key> keys_;
};

}  // namespace planlint
