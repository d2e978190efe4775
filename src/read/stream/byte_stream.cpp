#include "read/stream/byte_stream.h"

#include <algorithm>
#include <cstring>

#include "base/files.h"
#include "read/limits.h"

namespace planlint {
namespace {

// Small enough to stay in the processor's cache, and for malloc to serve without a system call.
constexpr size_t kReadStep = size_t{96} << 10;

}  // namespace

ByteStream ByteStream::open(const std::string& path) {
  return ByteStream([file = std::make_shared<InputFile>(path)](char* buffer, size_t size) mutable {
    const size_t count = file ? file->read(buffer, size) : 0;
    if (count < size) file.reset();
    return count;
  });
}

ByteStream ByteStream::over(std::string_view bytes) {
  return ByteStream([bytes](char* buffer, size_t size) mutable {
    const size_t count = bytes.copy(buffer, size);
    bytes.remove_prefix(count);
    return count;
  });
}

bool ByteStream::fill() {
  if (ended_) return false;
  const size_t kept = unread_.size();
  if (capacity_ < kept + kReadStep / 2) {
    capacity_ = 2 * kept + kReadStep;
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    unread_.copy(larger.get(), kept);
    buffer_ = std::move(larger);
  } else if (kept > 0 && unread_.data() != buffer_.get()) {
    std::memmove(buffer_.get(), unread_.data(), kept);
  }
  unread_ = {buffer_.get(), kept};
  const std::optional<size_t> count = source_(buffer_.get() + kept, std::min(kReadStep, capacity_ - kept));
  unread_ = {buffer_.get(), kept + count.value_or(0)};
  ended_ = unread_.size() == kept;
  cut_off_ = !count;
  return !ended_;
}

std::string_view ByteStream::peek(size_t size) {
  while (unread_.size() < size && fill()) {
  }
  return unread_;
}

bool ByteStream::is_binary() {
  return !is_utf16(head()) && head().substr(0, 512).find('\0') != std::string_view::npos;
}

std::string_view ByteStream::line(size_t limit) {
  size_t end = unread_.find('\n');
  while (end == std::string_view::npos) {
    const size_t searched = unread_.size();
    if (searched > limit || !fill()) break;
    end = unread_.find('\n', searched);
  }
  const std::string_view line = unread_.substr(0, end == std::string_view::npos ? end : end + 1);
  skip(line.size());
  return line;
}

std::string ByteStream::text() {
  std::string bytes;
  while (!peek(1).empty()) {
    if (bytes.size() + unread_.size() > kMaxTextBytes) {
      throw InputError("", 0, "the text is larger than the limit of " + format_bytes(kMaxTextBytes));
    }
    bytes += unread_;
    skip(unread_.size());
  }
  if (cut_off_) throw InputError("", 0, "the compressed data is cut off", "copy the file again");
  return decode_text(std::move(bytes));
}

}  // namespace planlint
