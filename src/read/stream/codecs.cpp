#include "read/stream/codecs.h"

#define ZLIB_CONST
#include <lz4.h>
#include <lzf.h>
#include <snappy.h>
#include <xxhash.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <cstdint>
#include <numeric>

#include "base/error.h"

namespace planlint {
namespace {

using namespace std::string_view_literals;
using Produced = std::optional<size_t>;

// lz4-java's largest block. Spark's default is 32 KiB.
constexpr size_t kMaxBlockBytes = size_t{32} << 20;

void require_intact(bool intact, const std::string& codec) {
  if (!intact) throw InputError("", 0, "the " + codec + " data is damaged", "copy the file again");
}

template <class Iterator>
size_t unsigned_from(Iterator first, Iterator last) {
  return std::accumulate(first, last, size_t{0}, [](size_t sum, char c) { return sum << 8 | uint8_t(c); });
}
size_t big_endian(std::string_view bytes) { return unsigned_from(bytes.begin(), bytes.end()); }
size_t little_endian(std::string_view bytes) { return unsigned_from(bytes.rbegin(), bytes.rend()); }

/// It must hold the window that the writer chose: 512 KiB at Spark's level, 128 MiB for `zstd --long`.
class ZstdDecoder {
 public:
  static constexpr auto kMagic = "\x28\xB5\x2F\xFD"sv;

  Produced read(ByteStream& in, char* buffer, size_t size) {
    ZSTD_outBuffer out{buffer, size, 0};
    while (out.pos == 0) {
      const std::string_view bytes = in.peek(1);
      if (bytes.empty() && between_frames_) return 0;
      ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
      const size_t wanted = ZSTD_decompressStream(context_.get(), &out, &input);
      if (ZSTD_getErrorCode(wanted) == ZSTD_error_frameParameter_windowTooLarge) {
        throw InputError("", 0, "the zstd data needs a window past the limit of 128 MiB",
                         "unpack it with `zstd -d --long=31`");
      }
      require_intact(ZSTD_isError(wanted) == 0, "zstd");
      between_frames_ = wanted == 0;
      in.skip(input.pos);
      if (bytes.empty() && out.pos == 0) return std::nullopt;
    }
    return out.pos;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool between_frames_ = true;
};

class GzipDecoder {
 public:
  static constexpr auto kMagic = "\x1F\x8B"sv;

  GzipDecoder() {
    if (inflateInit2(&state_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  GzipDecoder(const GzipDecoder&) = delete;
  GzipDecoder& operator=(const GzipDecoder&) = delete;
  ~GzipDecoder() { inflateEnd(&state_); }

  Produced read(ByteStream& in, char* buffer, size_t size) {
    state_.next_out = reinterpret_cast<Bytef*>(buffer);
    state_.avail_out = size;
    while (state_.avail_out == size) {
      const std::string_view bytes = in.peek(1);
      if (bytes.empty() && between_members_) return 0;
      state_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
      state_.avail_in = bytes.size();
      const int status = inflate(&state_, Z_NO_FLUSH);
      if (status == Z_BUF_ERROR) return std::nullopt;
      require_intact(status == Z_OK || status == Z_STREAM_END, "gzip");
      in.skip(bytes.size() - state_.avail_in);
      between_members_ = status == Z_STREAM_END;
      if (between_members_) inflateReset(&state_);
    }
    return size - state_.avail_out;
  }

 private:
  z_stream state_{};
  bool between_members_ = true;
};

/// The next `size` bytes, if there are as many.
std::optional<std::string_view> take_bytes(ByteStream& in, size_t size) {
  const std::string_view bytes = in.peek(size).substr(0, size);
  if (bytes.size() < size) return std::nullopt;
  in.skip(size);
  return bytes;
}

// Each of the next three unpacks one block, and says whether it was whole.

/// lz4-java's LZ4BlockOutputStream: magic, method, packed size, size, checksum.
struct Lz4Blocks {
  static constexpr auto kMagic = "LZ4Block"sv;
  static constexpr int kStored = 0x10;
  static constexpr uint32_t kSeed = 0x9747B28C;
  static constexpr uint32_t kChecksumMask = 0xFFFFFFF;

  static bool unpack(ByteStream& in, std::string& block) {
    const auto header = take_bytes(in, 21);
    if (!header) return false;
    const bool stored = ((*header)[8] & 0xF0) == kStored;
    const size_t packed_size = little_endian(header->substr(9, 4));
    const size_t size = little_endian(header->substr(13, 4));
    const size_t checksum = little_endian(header->substr(17, 4));
    require_intact(header->starts_with(kMagic) && packed_size <= size && size <= kMaxBlockBytes, "lz4");
    const auto packed = take_bytes(in, packed_size);
    if (!packed) return false;
    if (stored) {
      block = *packed;
    } else {
      block.resize(size);
      require_intact(LZ4_decompress_safe(packed->data(), block.data(), int(packed_size), int(size)) >= 0,
                     "lz4");
    }
    require_intact(size == 0 || (XXH32(block.data(), block.size(), kSeed) & kChecksumMask) == checksum,
                   "lz4");
    return true;
  }
};

/// snappy-java's SnappyOutputStream: a header of 16 bytes, then blocks that each follow their packed size.
struct SnappyBlocks {
  static constexpr auto kMagic = "\x82SNAPPY\0"sv;

  static bool unpack(ByteStream& in, std::string& block) {
    if (in.peek(kMagic.size()).starts_with(kMagic)) {
      block.clear();
      return take_bytes(in, 16).has_value();
    }
    const auto header = take_bytes(in, 4);
    if (!header) return false;
    require_intact(big_endian(*header) <= kMaxBlockBytes, "snappy");
    const auto packed = take_bytes(in, big_endian(*header));
    if (!packed) return false;
    size_t size = 0;
    require_intact(snappy::GetUncompressedLength(packed->data(), packed->size(), &size) &&
                       size <= kMaxBlockBytes && snappy::Uncompress(packed->data(), packed->size(), &block),
                   "snappy");
    return true;
  }
};

/// compress-lzf's chunks: "ZV", 0 and the size, or "ZV", 1, the packed size and the size.
struct LzfBlocks {
  static constexpr auto kMagic = "ZV\1"sv;
  static constexpr auto kStoredMagic = "ZV\0"sv;

  static bool unpack(ByteStream& in, std::string& block) {
    const bool stored = in.peek(kStoredMagic.size()).starts_with(kStoredMagic);
    const auto header = take_bytes(in, stored ? 5 : 7);
    if (!header) return false;
    require_intact(stored || header->starts_with(kMagic), "lzf");
    const size_t size = big_endian(header->substr(header->size() - 2));
    const auto packed = take_bytes(in, big_endian(header->substr(3, 2)));
    if (!packed) return false;
    if (stored) {
      block = *packed;
    } else {
      block.resize(size);
      require_intact(
          !packed->empty() && lzf_decompress(packed->data(), packed->size(), block.data(), size) == size,
          "lzf");
    }
    return true;
  }
};

template <class Blocks>
class BlockDecoder {
 public:
  Produced read(ByteStream& in, char* buffer, size_t size) {
    while (unread_.empty()) {
      if (in.peek(1).empty()) return 0;
      if (!Blocks::unpack(in, block_)) return std::nullopt;
      unread_ = block_;
    }
    const size_t count = unread_.copy(buffer, size);
    unread_.remove_prefix(count);
    return count;
  }

 private:
  std::string block_;
  std::string_view unread_;
};

template <class Decoder>
ByteStream decoded_by(ByteStream stream) {
  return ByteStream(
      [decoder = std::make_shared<Decoder>(), in = std::make_shared<ByteStream>(std::move(stream))](
          char* buffer, size_t size) { return decoder->read(*in, buffer, size); });
}

}  // namespace

ByteStream decompressed(ByteStream stream) {
  const std::string_view head = stream.peek(8);
  if (head.starts_with(ZstdDecoder::kMagic)) return decoded_by<ZstdDecoder>(std::move(stream));
  if (head.starts_with(GzipDecoder::kMagic)) return decoded_by<GzipDecoder>(std::move(stream));
  if (head.starts_with(Lz4Blocks::kMagic)) return decoded_by<BlockDecoder<Lz4Blocks>>(std::move(stream));
  if (head.starts_with(SnappyBlocks::kMagic))
    return decoded_by<BlockDecoder<SnappyBlocks>>(std::move(stream));
  if (head.starts_with(LzfBlocks::kMagic) || head.starts_with(LzfBlocks::kStoredMagic)) {
    return decoded_by<BlockDecoder<LzfBlocks>>(std::move(stream));
  }
  return stream;
}

}  // namespace planlint
